"""Everything that is seen and heard. `window.run` draws any `View` and calls its callbacks."""

import os

# Set here, before any module imports pygame, whose greeting would spoil the JSON on standard output.
os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
