import pytest
from typer.testing import CliRunner

from cuedid_game.app.pin import Pin
from cuedid_game.cli.pin import commands
from cuedid_game.errors import CuedIdError
from cuedid_game.storage.store import Store


def test_only_a_salted_hash_is_stored(tmp_path):
    store = Store(tmp_path)
    pin = Pin(store)
    assert not pin.is_set()
    pin.set("90817263")
    first = store.setting("operator pin")
    pin.set("90817263")
    assert store.setting("operator pin") != first
    assert b"90817263" not in store.path.read_bytes()
    assert (pin.check("9081726"), pin.check("９0817263 ")) == (False, True)
    pin.clear()
    assert not pin.is_set() and not pin.check("90817263")


@pytest.mark.parametrize("typed", ["", "123", "12a4", "1" * 13, "12 34"])
def test_a_pin_is_a_few_digits(tmp_path, typed):
    with pytest.raises(CuedIdError, match="4 to 12 digits"):
        Pin(Store(tmp_path)).set(typed)


def test_wrong_tries_bar_even_the_right_pin_for_longer_and_longer_across_restarts(tmp_path):
    def at(time_s):
        return Pin(Store(tmp_path), lambda: 1e9 + time_s)

    at(0).set("2468")
    assert [at(0).check("1111") for _ in range(5)] == [False] * 5
    assert (at(59).check("2468"), at(59).barred_s()) == (False, 1)
    assert (at(60).check("1111"), at(60).barred_s()) == (False, 120)
    assert at(-1e8).barred_s() == 0
    assert at(180).check("2468")
    assert (at(180).check("1111"), at(180).barred_s()) == (False, 0)


def test_the_command_replaces_a_damaged_or_barred_pin_and_clears_it(tmp_path):
    store = Store(tmp_path)
    store.set_setting("operator pin", '{"salt"')
    assert Pin(store).is_set() and not any(Pin(store).check("") for _ in range(5))
    assert CliRunner().invoke(commands, ["--data", str(tmp_path)], input="1357\r\n").exit_code == 0
    assert Pin(store).check("1357")
    CliRunner().invoke(commands, ["--clear", "--data", str(tmp_path)])
    assert not Pin(store).is_set()
