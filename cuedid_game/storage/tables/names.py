"""What the names of columns and joints mean, in any spelling."""

import re
import unicodedata
from collections.abc import Iterable
from enum import StrEnum
from functools import lru_cache
from typing import NamedTuple

from cuedid_game.skeleton import KINECT_V1, KINECT_V2, Joint, Layout


class Role(StrEnum):
    X = "x"
    Y = "y"
    Z = "z"
    STATE = "state"
    JOINT = "joint"
    TIME = "time"
    FRAME = "frame"
    BODY = "body"
    CUE = "cue"
    SESSION = "session"
    TAKE = "take"
    OTHER = "other"


class Meaning(NamedTuple):
    """A column's role and, in a wide table, the name or number of its joint."""

    role: Role
    joint: str = ""


AXES = (Role.X, Role.Y, Role.Z)

_V1_NAMES = {
    **{f"hip{centre}": Joint.SPINE_BASE for centre in ("center", "centre", "centro")},
    **{f"shoulder{centre}": Joint.NECK for centre in ("center", "centre", "centro")},
    "spine": Joint.SPINE_MID,
}
_NUMBERED = "(id|index|number|no|label|name)?"
_ROLES = {
    Role.JOINT: f"joint(type)?{_NUMBERED}|bodypart|keypoint",
    Role.BODY: f"(body)?track(ing)?id|(body|skeleton|subject|person|participant|player|user){_NUMBERED}|name",
    Role.CUE: f"(cue|gesture|action|exercise){_NUMBERED}|label",
    Role.SESSION: f"(session|recording){_NUMBERED}",
    Role.TAKE: f"(trial|repetition|take){_NUMBERED}",
    Role.FRAME: "frame(id|index|idx|number|num|no|count|counter)?|index",
    Role.TIME: r".*(time|stamp|tick|date|clock|elapsed|duration|second).*|t|t?(s|sec|ms|millis|us|ns)",
}
_FILLER = re.compile("joint(type|s)?|pos(ition)?|coord(inate)?|camera(space)?|world|body|skeleton")
_AXIS_LAST = re.compile("(?P<joint>.*?)(?P<axis>[xyz])(m|cm|mm|met(er|re)s)?")
_AXIS_FIRST = re.compile("(?P<axis>[xyz])(?P<joint>.+)")
_STATE = re.compile("(?P<joint>.*?)((track(ing)?)?(state|status)|tracking|tracked)")


def squash(name: object) -> str:
    """A name without its case, spaces or punctuation."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", str(name)).casefold())


def as_label(cell: object) -> str:
    """A cell as printable text with single spaces, without the ".0" that a spreadsheet may add to a number."""
    text = " ".join(unicodedata.normalize("NFC", str(cell)).split())
    return re.sub(r"^(\d+)[.,]0+$", r"\1", "".join(filter(str.isprintable, text)))


def _spellings() -> dict[str, Joint]:
    spellings = {"pelvis": Joint.SPINE_BASE, "midspine": Joint.SPINE_MID, **_V1_NAMES}
    for joint in Joint:
        spellings[squash(joint.name)] = joint
        part, _, side = joint.name.rpartition("_")
        if side in ("LEFT", "RIGHT"):
            spellings |= {squash(name): joint for name in (side + part, side[0] + part, part + side[0])}
    return spellings


JOINT_NAMES = _spellings()


def joint_name(cell: object) -> str:
    """The joint that a cell names, as a key of `JOINT_NAMES` or a number; empty if it names none."""
    name = _FILLER.sub("", squash(as_label(cell)))
    return name if name in JOINT_NAMES else "".join(re.findall("^j?([0-9]{1,2})$", name))


@lru_cache(maxsize=4096)
def meaning(column: str) -> Meaning:
    """What a column holds, going by its name."""
    name = squash(column)
    bare = _FILLER.sub("", name)
    for pattern in (_AXIS_LAST, _AXIS_FIRST, _STATE):
        found = pattern.fullmatch(bare)
        if found and (not found["joint"] or joint_name(found["joint"])):
            return Meaning(Role(found.groupdict().get("axis", Role.STATE)), joint_name(found["joint"]))
    return Meaning(next((role for role, pattern in _ROLES.items() if re.fullmatch(pattern, name)), Role.OTHER))


def place_joints(names: Iterable[str]) -> tuple[Layout, dict[str, int]]:
    """The layout that the results of `joint_name` belong to, and the place in it of each that has one.

    Numbers follow the SDK's order. They count from 1 only if they run from 1 to the size of a layout.
    """
    known = set(names) - {""}
    numbers = {int(name) for name in known if name.isdigit()}
    first = int(any(numbers == set(range(1, layout.n_joints + 1)) for layout in (KINECT_V1, KINECT_V2)))
    places = {name: int(name) - first if name.isdigit() else int(JOINT_NAMES[name]) for name in known}
    places = {name: place for name, place in places.items() if place < KINECT_V2.n_joints}
    fits_v1 = max(places.values(), default=0) < KINECT_V1.n_joints
    is_v1 = fits_v1 and (bool(known & _V1_NAMES.keys()) or len(numbers) == KINECT_V1.n_joints)
    return (KINECT_V1 if is_v1 else KINECT_V2), places
