import ast
import re
from string import Formatter

import pytest

from cuedid_game import texts
from cuedid_game.app.admission import consent_wording
from cuedid_game.errors import CuedIdError
from cuedid_game.game.protocol import CONSENT
from cuedid_game.texts import _, ngettext, number
from tests.venue import speaking
from tools import update_texts

CURE = "run `python -m tools.update_texts`, translate what is new, and run it again"


@pytest.fixture(scope="module")
def screen_texts():
    return {text.id for text in update_texts.screen_texts() if text.id}


def placeholders(text):
    return {name for _literal, name, _spec, _conversion in Formatter().parse(text) if name is not None}


@pytest.mark.parametrize("code", ["de", "es"])
def test_every_screen_text_is_translated_with_its_placeholders(screen_texts, code):
    catalogue = update_texts.read(code)
    assert {text.id for text in catalogue if text.id} == screen_texts, CURE
    assert update_texts.untranslated(catalogue) == [], CURE
    with speaking(code):
        assert texts.is_machine_translated()
        for text in filter(lambda text: text.id, catalogue):
            if text.pluralizable:
                english, stored, shown = text.id, text.string[:2], tuple(ngettext(*text.id, n) for n in (1, 2))
            else:
                english, stored, shown = (text.id,), (text.string,), (_(text.id),)
            assert shown == tuple(stored), CURE
            assert list(map(placeholders, shown)) == list(map(placeholders, english)), text.id


def test_no_words_reach_a_page_a_notice_or_a_button_without_passing_the_catalogue():
    unmarked = []
    for path in [*update_texts.SOURCE.glob("app/**/*.py"), *update_texts.SOURCE.glob("ui/*.py")]:
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            called = isinstance(node, ast.Call) and ast.unparse(node.func).rpartition(".")[2]
            if called in {"Page", "Notice", "Choice", "choice", "Hud", "Headline", "text", "typeset", "shout"}:
                if " --" in ast.unparse(node):  # advice on a command's options, for the terminal
                    continue
                for argument in node.args[: 2 if called in {"Page", "Headline"} else 1]:
                    parts = argument.values if isinstance(argument, ast.JoinedStr) else [argument]
                    words = "".join(str(part.value) for part in parts if isinstance(part, ast.Constant))
                    unmarked += [f"{path.name}: {words}"] * (sum(map(str.isalpha, words)) > 2)
            if isinstance(node, ast.FormattedValue) and re.search(r"\b(_|ngettext)\('", ast.unparse(node.value)):
                unmarked.append(f"{path.name}: Babel does not look inside an f-string")
    assert unmarked == []


def test_only_the_built_in_consent_is_translated():
    with speaking("de"):
        assert consent_wording(CONSENT).startswith("Dieses Spiel")
        assert consent_wording("I agree") == "I agree" != _("I agree")
        assert (number(1234567), _("")) == ("1.234.567", "")
    assert (consent_wording(CONSENT), number(1234567)) == (CONSENT, "1,234,567")


@pytest.mark.parametrize(
    ("wishes", "code"), [("es_MX.UTF-8", "es"), ("fr:de:en", "de"), ("en_GB:de", "en"), ("C", "en")]
)
def test_the_systems_language_is_used_where_there_is_a_catalogue(monkeypatch, wishes, code):
    monkeypatch.setenv("LANGUAGE", wishes)
    assert texts.system_language() == code


def test_an_unknown_language_is_refused_with_the_choices():
    with pytest.raises(CuedIdError, match="en, de, es"):
        texts.set_language("xx")
