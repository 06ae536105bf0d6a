"""Cut the two weights that the game ships from the variable font Exo 2 (SIL Open Font License 1.1).

python -m tools.make_fonts "Exo2[wght].ttf"
"""

import sys

from fontTools.ttLib import TTFont, newTable
from fontTools.ttLib.tables.ttProgram import Program
from fontTools.varLib.instancer import instantiateVariableFont

from cuedid_game.paths import ASSETS

WEIGHTS = {"Medium": 500, "Bold": 700}
# FreeType hints a font itself if its own hinting is seven bytes or less, which makes each new size slow to draw.
IDLE_HINTING = "PUSHB[] 0 POP[] " * 3


def main(variable_font: str) -> None:
    for name, weight in WEIGHTS.items():
        font = instantiateVariableFont(TTFont(variable_font), {"wght": weight}, updateFontNames=True)
        font["prep"] = newTable("prep")
        font["prep"].program = Program()
        font["prep"].program.fromAssembly(IDLE_HINTING)
        font.save(ASSETS / "fonts" / f"Exo2-{name}.ttf")


if __name__ == "__main__":
    main(sys.argv[1])
