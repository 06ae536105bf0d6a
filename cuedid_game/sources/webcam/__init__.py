"""A webcam or a video, through mediapipe. No picture is ever stored."""
