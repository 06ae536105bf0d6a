"""The language of the screen. Every screen text is written in English and passes through a gettext catalogue.

The language changes while the game runs, so translate a text when it is shown, never at import. Fill in names and
numbers afterwards, by name: ``_("Hello, {name}!").format(name=name)``. ``python -m tools.update_texts`` collects them.
"""

import gettext
import os
from functools import cache

from cuedid_game.errors import CuedIdError
from cuedid_game.paths import ASSETS

DOMAIN = "cuedid"
CATALOGUES = ASSETS / "locale"
ENGLISH = "en"

_language = ENGLISH


def _(text: str) -> str:
    """``text`` in the language of the screen. Never pass it a user's words."""
    return _catalogue(_language).gettext(text) if text else ""


def ngettext(singular: str, plural: str, n: int) -> str:
    """The form of a text that suits the count ``n``."""
    return _catalogue(_language).ngettext(singular, plural, n)


def N_(text: str) -> str:
    """Mark a constant for the catalogues. It stays English until `_` is called on it."""
    return text


def number(value: int) -> str:
    """A whole number, with its thousands set apart as the language does."""
    # Translators: only the mark between the thousands is used.
    return f"{value:,}".replace(",", _("1,000")[1:-3])


def language() -> str:
    """The code of the screen's language."""
    return _language


@cache
def languages() -> dict[str, str]:
    """Each language's own name, by its code."""
    codes = sorted(path.parts[-3] for path in CATALOGUES.glob(f"*/LC_MESSAGES/{DOMAIN}.mo"))
    # Translators: the name of your own language.
    return {code: _catalogue(code).gettext("English") for code in (ENGLISH, *codes)}


def is_machine_translated() -> bool:
    """Whether the catalogue in use says that no person has checked it."""
    return _catalogue(_language).info().get("language-team", "").startswith("machine-translated")


def system_language() -> str:
    """The first language of gettext's environment variables that there is a catalogue for, or else English."""
    wishes = next(filter(None, map(os.environ.get, ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"))), "")
    return next((wish[:2] for wish in wishes.split(":") if wish[:2] in languages()), ENGLISH)


def set_language(code: str) -> None:
    global _language
    if code not in languages():
        raise CuedIdError(f"There is no language {code!r}. Choose one of: {', '.join(languages())}.")
    _language = code


@cache
def _catalogue(code: str) -> gettext.NullTranslations:
    return gettext.NullTranslations() if code == ENGLISH else gettext.translation(DOMAIN, CATALOGUES, [code])
