"""The Kinect v2, through pykinect2."""
