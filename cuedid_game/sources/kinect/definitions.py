"""Loading pykinect2's interface definitions on today's Python, with no change to any installed file.

Only the definitions are used. The package's runtime class cannot run on Python 3.8 or later, hides its errors, and
reports an unplugged sensor's last frame as new for ever.
"""

import ctypes
import sys
import sysconfig
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType

from cuedid_game.sources.source import SourceError

WRONG_PLATFORM = "A Kinect works only on Windows. On this computer, use the webcam or the mouse."
WRONG_PYTHON = "The Kinect needs 64-bit Python for x86. Install that from python.org, then install CuedId in it."
NO_SDK = (
    "The Kinect's driver (Kinect20.dll) is missing. Install Microsoft's Kinect for Windows SDK 2.0 and restart "
    "the computer, or use the webcam."
)
NO_PACKAGE = "The Kinect needs pykinect2 0.1.0 as published: pip install --force-reinstall pykinect2==0.1.0 comtypes"

_OBSTACLES = (
    "assert sizeof(tagSTATSTG) == 72, sizeof(tagSTATSTG)",  # true in 32 bits only, of a structure that is never used
    "from comtypes import _check_version; _check_version('')",  # fails on every recent comtypes
)


@cache
def load_definitions() -> ModuleType:
    """The module ``pykinect2.PyKinectV2``, or a `SourceError` that says what this computer lacks."""
    _check_platform()
    spec = find_spec("pykinect2") and find_spec("comtypes") and find_spec("pykinect2.PyKinectV2")
    if spec is None or spec.origin is None:
        raise SourceError(NO_PACKAGE)
    text = without_obstacles(Path(spec.origin).read_text(encoding="latin-1"))
    module = ModuleType(spec.name)
    exec(compile(text, spec.origin, "exec"), vars(module))
    return module


def without_obstacles(text: str) -> str:
    """The definitions' source without the two checks that fail. People have often edited these out already."""
    for statement in _OBSTACLES:
        text = text.replace(statement, "pass")
    return text


def _check_platform() -> None:
    if sys.platform != "win32":
        raise SourceError(WRONG_PLATFORM)
    if sysconfig.get_platform() != "win-amd64":
        raise SourceError(WRONG_PYTHON)
    try:
        ctypes.WinDLL("Kinect20")
    except OSError as error:
        raise SourceError(NO_SDK) from error
