"""Cut the two weights that the game ships from the variable font Exo 2 (SIL Open Font License 1.1).

python -m tools.make_fonts "Exo2[wght].ttf"
"""

import sys

from fontTools.ttLib import TTFont
from fontTools.varLib.instancer import instantiateVariableFont

from cuedid_game.paths import ASSETS

WEIGHTS = {"Medium": 500, "Bold": 700}


def main(variable_font: str) -> None:
    for name, weight in WEIGHTS.items():
        font = instantiateVariableFont(TTFont(variable_font), {"wght": weight}, updateFontNames=True)
        font.save(ASSETS / "fonts" / f"Exo2-{name}.ttf")


if __name__ == "__main__":
    main(sys.argv[1])
