import pytest

from cuedid_game.ui.text import covers, face_for, fit, render, spans
from cuedid_game.ui.theme import WHITE

WIDE = (2000, 200)


def in_order(line):
    """The words of a line as they stand from left to right."""
    return [word for span in spans(line, bold=False) for word in span.text.split()[:: -1 if span.level % 2 else 1]]


def needs_font_for(text):
    if not all(covers(face_for(character, False), character) for character in text):
        pytest.skip(f"this system has no font for {text}")


def test_a_right_to_left_name_keeps_its_order_inside_a_sentence():
    assert in_order("Hello, שרה כהן!") == ["Hello,", "כהן", "שרה", "!"]


def test_a_right_to_left_sentence_keeps_its_numbers_and_latin_words_readable():
    assert in_order("שלום 12 דני Ada Lovelace") == ["Ada", "Lovelace", "דני", "12", "שלום"]


@pytest.mark.parametrize("letters", ["ДЖЩ", "山田太", "한국어", "بحص", "कखग"])
def test_letters_are_drawn_as_themselves_and_not_as_boxes(letters):
    needs_font_for(letters)
    pictures = {render(letter, 40, WHITE, False, WIDE, True).get_buffer().raw for letter in letters}
    assert len(pictures) == 3


@pytest.mark.parametrize("word", ["نبيل", "क्षितिज"])
def test_letters_join(word):
    needs_font_for(word)
    apart = sum(span.font(60).size(letter)[0] for letter in word for span in spans(letter, False))
    assert render(word, 60, WHITE, False, WIDE, True).width < 0.9 * apart


@pytest.mark.parametrize("text", ["May I record you? " * 60, "W" * 200, "山田" * 90, "one\r\ntwo\0\u200d\ud800"])
def test_any_text_fits_its_box_and_loses_nothing(text):
    picture = render(text, 50, WHITE, True, (600, 300), False)
    assert picture.width <= 604 and picture.height <= 300 + 50 // 3
    kept = "".join(fit(text, 50, True, (600, 300))[0])
    assert [c for c in kept if c.isalpha()] == [c for c in text if c.isalpha()]


def test_text_that_cannot_fit_shows_that_it_was_cut():
    assert fit("word " * 500, 50, False, (100, 30))[0][-1].endswith("…")


def test_joiners_are_kept_and_a_name_cannot_turn_its_sentence_round():
    assert "".join(span.text for span in spans("می\u200cخواهم", False)) == "می\u200cخواهم"
    (line,), _ = fit("Hello, \u202eAda\u2067 and \U0001ffff Bo", 40, False, WIDE)
    assert [word for word in in_order(line) if word.isascii()] == ["Hello,", "Ada", "and", "Bo"]
