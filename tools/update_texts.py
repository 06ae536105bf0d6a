"""Collect the screen texts from the source, bring each catalogue up to date with them, and compile it.

python -m tools.update_texts [NEW_LANGUAGE ...]
"""

import sys
from io import BytesIO
from pathlib import Path

from babel.messages import Catalog
from babel.messages.extract import extract_from_dir
from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po, write_po

from cuedid_game import texts
from cuedid_game.game.protocol import CONSENT

SOURCE = Path(texts.__file__).parent


def screen_texts() -> Catalog:
    template = Catalog()
    template.add(CONSENT)  # It is joined from parts, so it cannot carry a mark.
    for _, _, text, notes, _ in extract_from_dir(SOURCE, comment_tags=["Translators:"], strip_comment_tags=True):
        if text:
            template.add(text, auto_comments=notes)
    return template


def path_of(code: str) -> Path:
    return texts.CATALOGUES / code / "LC_MESSAGES" / f"{texts.DOMAIN}.po"


def read(code: str) -> Catalog:
    if not path_of(code).exists():
        return Catalog(locale=code, project="CuedId", version="", fuzzy=False)
    return read_po(BytesIO(path_of(code).read_bytes()))


def compiled(catalogue: Catalog) -> bytes:
    write_mo(file := BytesIO(), catalogue)
    return file.getvalue()


def untranslated(catalogue: Catalog) -> list[str]:
    forms = [(text, text.string if text.pluralizable else [text.string]) for text in catalogue if text.id]
    return [text.id for text, strings in forms if text.fuzzy or not all(strings)]


def main(new_codes: list[str]) -> None:
    template = screen_texts()
    for code in sorted({*new_codes, *texts.languages()} - {texts.ENGLISH}):
        catalogue, path = read(code), path_of(code)
        catalogue.update(template, no_fuzzy_matching=True, update_creation_date=False)
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("wb") as file:
            write_po(file, catalogue, width=120, sort_output=True, ignore_obsolete=True)
        path.with_suffix(".mo").write_bytes(compiled(catalogue))
        print(f"{path}: {len(catalogue)} texts, {len(untranslated(catalogue))} to translate")


if __name__ == "__main__":
    main(sys.argv[1:])
