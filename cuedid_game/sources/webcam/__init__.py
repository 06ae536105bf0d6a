"""A webcam or a video, through mediapipe. Pictures never leave the process that reads them."""
