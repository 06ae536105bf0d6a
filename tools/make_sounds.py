"""Synthesise the game's sounds and music into assets/sounds.

python -m tools.make_sounds
"""

import numpy as np
import soundfile
from scipy.signal import butter, sosfilt

from cuedid_game.game.arcade.waves import ROUND_S, WAVE_S, WAVES
from cuedid_game.paths import ASSETS
from cuedid_game.ui.sound import MUSIC, N_CHIMES

RATE = 22050
PENTATONIC = (0, 2, 4, 7, 9, 12, 14, 16)

# The round's piece, in semitones above the C over middle C. It is in A minor, where the chimes of the hits belong too.
CHORDS = ((-3, 0, 4), (-7, -3, 0), (-5, 0, 4), (-5, -1, 2))  # Am, F, C, G: a bar each
BASS = (-27, -31, -24, -29)
ARPEGGIO = (0, 1, 2, 3, 2, 1, 2, 1)
TUNE = (  # eight bars of (note, beats)
    ((4, 1.5), (2, 0.5), (0, 1), (-3, 1)),
    ((0, 1.5), (2, 0.5), (0, 0.5), (-3, 1.5)),
    ((4, 1), (7, 1), (4, 0.5), (2, 0.5), (0, 1)),
    ((2, 3), (-1, 1)),
    ((4, 1.5), (7, 0.5), (9, 2)),
    ((12, 1), (9, 0.5), (7, 0.5), (9, 2)),
    ((7, 1.5), (4, 0.5), (7, 1), (12, 1)),
    ((11, 1), (7, 1), (2, 2)),
)


def seconds(duration_s):
    return np.arange(int(duration_s * RATE)) / RATE


def hertz(semitones):
    return 523.25 * 2 ** (semitones / 12)


def bell(semitones, duration_s):
    """A struck note, ``semitones`` above the C over middle C."""
    t = seconds(duration_s)
    phase = 2 * np.pi * hertz(semitones) * t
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
        "shatter": (in_turn([0.6 * crunch, *(bell(note, 0.25) for note in (31, 24, 28, 21))], 0.03), 0.5),
        "struck": (hiss(40, 900, 0.8) * np.exp(-seconds(0.8) * 5) + glide(110, 30, 0.8), 0.75),
        "mend": (in_turn([bell(note, 0.5) for note in (9, 12, 16, 21)], 0.07), 0.4),
        "combo": (in_turn([bell(note, 0.45) for note in (7, 12, 16, 19)], 0.045), 0.45),
        "wave": (in_turn([bell(note, 0.7) for note in (-3, 4, 9)], 0.14), 0.4),
        "lost": (in_turn([bell(note, 0.9) for note in (-8, -10, -12, -15)], 0.26), 0.5),
        **{f"chime-{step}": (bell(PENTATONIC[step], 0.4), 0.3) for step in range(N_CHIMES)},
    }


def synth(semitones, duration_s, brightness, attack_s=0.005, decay=0.0):
    """Two saw waves, a little out of tune with each other. The higher a partial, the sooner it dies."""
    t, pitch = seconds(duration_s), hertz(semitones)
    partials = np.arange(1, min(int(0.45 * RATE / pitch), 14) + 1)[:, None]
    levels = np.exp(-(partials - 1) * (1 + decay * t) / brightness) / partials
    wave = sum((levels * np.sin(2 * np.pi * pitch * detune * partials * t)).sum(axis=0) for detune in (0.998, 1.002))
    return wave * np.exp(-decay * t / 2) * np.minimum(1, np.minimum(t / attack_s, t[::-1] / max(attack_s, 0.03)))


def bar_of(energy, bar, n_bars, beat_s):
    """The notes of one bar as (part, beat, samples). Each step of ``energy``, from 0 to 4, adds something."""
    chord, is_last = CHORDS[bar % 4], bar == n_bars - 1
    snare = (hiss(900, 7000, 0.2) + 0.5 * glide(220, 160, 0.2)) * np.exp(-seconds(0.2) * 22)
    for note in chord:
        yield "wide", 0, 0.05 * synth(note - 12, 4.1 * beat_s, 3, attack_s=0.25)
    n_steps = 16 if energy >= 2 else 8
    for step in range(n_steps):
        note = (*chord, chord[0] + 12)[ARPEGGIO[step % 8]]
        yield "wide", 4 * step / n_steps, 0.075 * synth(note, 0.6 * beat_s, 2 + energy / 2, decay=18)
    if bar == 0:  # the wave's title shows, and the drums rest
        yield "drums", 0, 0.22 * hiss(2500, 9000, 1.6) * np.exp(-seconds(1.6) * 3)
        return
    for eighth in range(8):
        octave = 12 * (energy >= 3 and eighth % 2)
        yield "bass", eighth / 2, 0.16 * synth(BASS[bar % 4] + octave, 0.48 * beat_s, 5, decay=7)
        if eighth % 2 or energy >= 2:
            yield (
                "drums",
                eighth / 2,
                (0.05 + 0.06 * (eighth % 2)) * hiss(6000, 10000, 0.07) * np.exp(-seconds(0.07) * 55),
            )
    for beat in range(4):
        if energy or beat % 2 == 0:
            yield "drums", beat, 0.5 * glide(130, 42, 0.2) * np.linspace(1, 0, len(seconds(0.2))) ** 0.5
        if beat % 2:
            yield "drums", beat, 0.26 * snare
    if is_last:
        yield from (("drums", 2 + step / 4, (0.08 + 0.025 * step) * snare) for step in range(8))
    if bar >= (4, 4, 4, 1, 1)[energy]:
        beat = 0
        for note, n_beats in TUNE[(bar - 4 * (energy < 3)) % 8]:
            for octave in (0, -12)[: 1 + (energy >= 3)]:
                yield "wide", beat, 0.11 * synth(note + octave, n_beats * beat_s, 1.5 + energy / 2, 0.02, decay=1.5)
            beat += n_beats


def music():
    """The round's piece in stereo: a section for each wave, at that wave's tempo."""
    piece = np.zeros((int((ROUND_S + 3) * RATE), 2))
    for energy, wave in enumerate(WAVES):
        for bar in range(wave.n_bars):
            for part, beat, samples in bar_of(energy, bar, wave.n_bars, wave.beat_s):
                echoes = [(0.75, (0.4, 0.05)), (1.5, (0.03, 0.25))] if part == "wide" else []
                for delay, levels in [(0, (1, 1)), *echoes]:
                    start = round((energy * WAVE_S + (4 * bar + beat + delay) * wave.beat_s) * RATE)
                    piece[start : start + len(samples)] += np.outer(samples, levels)
    return 0.8 * np.tanh(1.2 * piece / np.abs(piece).max())


def main():
    for name, (samples, peak) in sounds().items():
        index = np.arange(len(samples))
        without_clicks = samples * np.minimum(1, np.minimum(index / 60, index[::-1] / 400))
        scaled = without_clicks / np.abs(without_clicks).max() * peak * 32767
        soundfile.write(ASSETS / "sounds" / f"{name}.wav", scaled.astype(np.int16), RATE)
    with soundfile.SoundFile(MUSIC, "w", RATE, 2, compression_level=0.8) as file:
        for block in np.array_split(music(), 100):  # libsndfile's Vorbis encoder overflows its stack on a long one
            file.write(block)


if __name__ == "__main__":
    main()
