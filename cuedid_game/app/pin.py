"""The operator's PIN. Only a salted hash is stored, and wrong tries bar it for a while, restart or not."""

import hashlib
import hmac
import re
import secrets
import time
import unicodedata
from collections.abc import Callable

from pydantic import BaseModel, ValidationError

from cuedid_game.errors import CuedIdError
from cuedid_game.storage.store import Store
from cuedid_game.texts import _

SETTING = "operator pin"
LEAST_DIGITS, MOST_DIGITS = 4, 12
N_FREE_TRIES = 5
FIRST_BAR_S, LONGEST_BAR_S = 60, 3600


class _PinRecord(BaseModel):
    salt: str
    digest: str
    n_wrong: int = 0
    tried_s: float = 0.0


class Pin:
    """The PIN of one store. ``clock`` gives the time in seconds since 1970."""

    def __init__(self, store: Store, clock: Callable[[], float] = time.time) -> None:
        self._store, self._clock = store, clock

    def is_set(self) -> bool:
        return self._read() is not None

    def set(self, digits: str) -> None:
        salt = secrets.token_hex(16)
        self._write(_PinRecord(salt=salt, digest=_digest(clean_pin(digits), salt)))

    def clear(self) -> None:
        if self.is_set():
            self._store.set_setting(SETTING, "")

    def barred_s(self) -> float:
        """For how long no try is heard. Each wrong one after the free ones doubles the wait."""
        record = self._read()
        if record is None or record.n_wrong < N_FREE_TRIES:
            return 0.0
        bar_s = min(FIRST_BAR_S * 2 ** (record.n_wrong - N_FREE_TRIES), LONGEST_BAR_S)
        # A clock that was set back must not shut the operator out for years.
        return max(0.0, bar_s - abs(self._clock() - record.tried_s))

    def check(self, digits: str) -> bool:
        """Count a try, and say whether it is right. A try that cannot be counted raises, so it tells nothing."""
        with self._store.db.writing():
            record = self._read()
            if record is None or self.barred_s():
                return False
            is_right = hmac.compare_digest(_digest(_plain(digits), record.salt), record.digest)
            record.n_wrong, record.tried_s = 0 if is_right else record.n_wrong + 1, self._clock()
            self._write(record)
        return is_right

    def _read(self) -> _PinRecord | None:
        text = self._store.setting(SETTING)
        try:
            return _PinRecord.model_validate_json(text) if text else None
        except ValidationError:  # A damaged PIN opens nothing until `cuedid pin` replaces it.
            return _PinRecord(salt="", digest="")

    def _write(self, record: _PinRecord) -> None:
        self._store.set_setting(SETTING, record.model_dump_json())


def clean_pin(typed: str) -> str:
    """The digits of a new PIN. It can hold nothing that the keys on the screen lack."""
    if not re.fullmatch(f"[0-9]{{{LEAST_DIGITS},{MOST_DIGITS}}}", digits := _plain(typed)):
        raise CuedIdError(_("A PIN is {least} to {most} digits.").format(least=LEAST_DIGITS, most=MOST_DIGITS))
    return digits


def _plain(typed: str) -> str:
    """An input method may give full-width digits."""
    return unicodedata.normalize("NFKC", typed).strip()


def _digest(digits: str, salt: str) -> str:
    return hashlib.scrypt(digits.encode(errors="replace"), salt=salt.encode(), n=2**14, r=8, p=1).hex()
