"""Synthesise the game's sounds into assets/sounds.

python -m tools.make_sounds
"""

import numpy as np
from scipy.io import wavfile
from scipy.signal import butter, sosfilt

from cuedid_game.paths import ASSETS
from cuedid_game.ui.sound import N_CHIMES

RATE = 22050
PENTATONIC = (0, 2, 4, 7, 9, 12, 14, 16)


def seconds(duration_s):
    return np.arange(int(duration_s * RATE)) / RATE


def bell(semitones, duration_s):
    """A struck note, ``semitones`` above the C over middle C."""
    t = seconds(duration_s)
    phase = 2 * np.pi * 523.25 * 2 ** (semitones / 12) * t
    return np.sin(phase + 1.2 * np.exp(-t * 14) * np.sin(2 * phase)) * np.exp(-5 * t / duration_s)


def glide(from_hz, to_hz, duration_s):
    t = seconds(duration_s)
    return np.sin(2 * np.pi * np.cumsum(np.geomspace(from_hz, to_hz, len(t))) / RATE) * np.exp(-4 * t / duration_s)


def hiss(low_hz, high_hz, duration_s):
    noise = np.random.default_rng(0).normal(size=len(seconds(duration_s)))
    band = sosfilt(butter(2, (low_hz, high_hz), "bandpass", fs=RATE, output="sos"), noise)
    return band / np.abs(band).max()


def in_turn(notes, gap_s):
    """Notes that start ``gap_s`` apart and ring on together."""
    gap = int(gap_s * RATE)
    mix = np.zeros(gap * len(notes) + max(map(len, notes)))
    for index, note in enumerate(notes):
        mix[index * gap : index * gap + len(note)] += note
    return mix


def sounds():
    """Each sound's samples and peak level."""
    crunch = hiss(200, 5000, 0.45) * np.exp(-seconds(0.45) * 13) + 0.8 * glide(150, 45, 0.45)
    return {
        "warning": (in_turn([bell(-5, 0.14), bell(-5, 0.14)], 0.13), 0.22),
        "launch": (hiss(350, 1500, 0.5) * np.hanning(len(seconds(0.5))) ** 2, 0.25),
        "hit": (crunch, 0.6),
        "miss": (glide(260, 130, 0.4), 0.3),
        "press": (in_turn([bell(7, 0.16), bell(12, 0.2)], 0.06), 0.35),
        "greeting": (in_turn([bell(note, 1.1) for note in (-12, -5, 0, 4, 7, 12)], 0.09), 0.6),
        **{f"chime-{step}": (bell(PENTATONIC[step], 0.4), 0.3) for step in range(N_CHIMES)},
    }


def main():
    for name, (samples, peak) in sounds().items():
        index = np.arange(len(samples))
        without_clicks = samples * np.minimum(1, np.minimum(index / 60, index[::-1] / 400))
        scaled = without_clicks / np.abs(without_clicks).max() * peak * 32767
        wavfile.write(ASSETS / "sounds" / f"{name}.wav", RATE, scaled.astype(np.int16))


if __name__ == "__main__":
    main()
