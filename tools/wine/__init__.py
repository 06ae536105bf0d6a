"""The Kinect source on Windows Python under Wine, with the real pykinect2 and a fake Kinect20.dll."""
