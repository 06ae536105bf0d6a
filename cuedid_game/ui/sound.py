"""Sounds and music. Each sound repeats something on the screen, so the game is whole without them."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress

import pygame
from pygame._sdl2 import audio, sdl2

from cuedid_game.app.view import ArcadeView, Mood, View
from cuedid_game.game.arcade.round import COMBO_HITS, Ending, Fate
from cuedid_game.game.arcade.waves import AsteroidKind
from cuedid_game.game.records import Result
from cuedid_game.paths import ASSETS

N_CHIMES = 8
MUSIC = ASSETS / "sounds" / "round.ogg"
_MUSIC_LEVEL = 0.55
_N_CHANNELS = 16
_HITS = {AsteroidKind.ICE: "shatter", AsteroidKind.SHARD: "shatter", AsteroidKind.HEART: "mend"}
_ENDINGS = {Ending.MISSED: "miss", Ending.STRUCK: "struck", Ending.DODGED: "launch"}
_FRESH_S = 0.25  # Whatever is older than this was reached by a seek, and stays silent.


class Sounds:
    """Plays what happens between one view and the next. Without an audio device it does nothing."""

    def __init__(self, muted: bool) -> None:
        self.muted = muted
        self.volume = 1.0
        self._has_music = False
        self._before = View()
        self._sounds: dict[str, pygame.Sound] = {}
        with suppress(pygame.error, sdl2.error), _quiet_stderr() if sys.platform == "linux" else nullcontext():
            # With no device, Windows's driver waits eight seconds for one, and holds up every thread.
            if sys.platform != "win32" or has_speakers():
                pygame.mixer.init(buffer=512)
                pygame.mixer.set_num_channels(_N_CHANNELS)
                pygame.mixer.music.load(MUSIC)
                self._sounds = {path.stem: pygame.Sound(path) for path in (ASSETS / "sounds").glob("*.wav")}

    def play(self, name: str) -> None:
        if self._sounds and not self.muted:
            self._sounds[name].set_volume(self.volume)
            self._sounds[name].play()

    def follow(self, view: View) -> None:
        for name in heard(self._before, view):
            self.play(name)
        self._before = view
        if self._sounds:
            self._follow_music(view.arcade if view.arcade and view.arcade.is_running and not view.page else None)

    def _follow_music(self, arcade: ArcadeView | None) -> None:
        """The piece is as long as a round, and goes on from the round's clock, so asteroids arrive on its beat."""
        pygame.mixer.music.set_volume(0 if self.muted else _MUSIC_LEVEL * self.volume)
        if arcade and not self._has_music:
            pygame.mixer.music.play(start=arcade.clock_s, fade_ms=200)
        elif self._has_music and not arcade:
            pygame.mixer.music.stop()  # A fade would make the next start wait for its end.
        self._has_music = arcade is not None


def heard(before: View, view: View) -> Iterator[str]:
    """The names of the sounds of what has just happened."""
    if view.page and view.page.mood == Mood.GREETING and not (before.page and before.page.title == view.page.title):
        yield "greeting"
    if view.arcade and not view.page:
        yield from _heard_in_round(before.arcade, view.arcade)
    if not 0 <= view.time_s - before.time_s < _FRESH_S:
        return
    if view.flight and view.flight != before.flight and view.time_s < view.flight.start_s:
        yield "warning"
    if view.flight and before.time_s < view.flight.start_s <= view.time_s:
        yield "launch"
    trial = view.last_trial
    if trial and trial is not before.last_trial and view.time_s - trial.end_s < _FRESH_S:
        if trial.result != Result.VOID:
            yield trial.result.value
        if trial.usable and view.hud:
            yield f"chime-{min(max(view.hud.streak, 1), N_CHIMES) - 1}"


def _heard_in_round(before: ArcadeView | None, arcade: ArcadeView) -> Iterator[str]:
    headline = arcade.headline
    if headline and not (before and before.headline and before.headline.title == headline.title):
        yield "greeting" if headline.is_good else "wave" if arcade.shield else "lost"
    if before is None:
        return
    if any(asteroid.kind == AsteroidKind.MINE and asteroid not in before.asteroids for asteroid in arcade.asteroids):
        yield "warning"
    yield from dict.fromkeys(name for fate in arcade.fates if fate not in before.fates and (name := _sound_of(fate)))
    if arcade.score.multiplier > before.score.multiplier:
        yield "combo"
    elif arcade.score.streak > before.score.streak:
        yield f"chime-{arcade.score.streak % COMBO_HITS + min(arcade.score.multiplier, N_CHIMES - COMBO_HITS + 1) - 1}"


def _sound_of(fate: Fate) -> str | None:
    return _HITS.get(fate.asteroid.kind, "hit") if fate.ending == Ending.HIT else _ENDINGS.get(fate.ending)


def has_speakers() -> bool:
    sdl2.init_subsystem(sdl2.INIT_AUDIO)
    try:
        return bool(audio.get_audio_device_names())
    finally:
        pygame.mixer.quit()  # The mixer will not start on a subsystem that is running already.


@contextmanager
def _quiet_stderr() -> Iterator[None]:
    """ALSA prints a screenful, from C, when there is no sound card."""
    kept, nowhere = os.dup(2), os.open(os.devnull, os.O_WRONLY)
    os.dup2(nowhere, 2)
    try:
        yield
    finally:
        os.dup2(kept, 2)
        os.close(kept)
        os.close(nowhere)
