"""What lies over the stage: scores, headlines, notices and labels; and the cards of results and scoreboards."""

import math
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import pygame
from pygame import FRect, Surface, Vector2

from cuedid_game.app.view import ArcadeView, Card, Figure, Headline, Hud, Notice, ResultsCard, ScoreboardCard
from cuedid_game.game.arcade.round import COMBO_HITS, FULL_SHIELD, MOST_MULTIPLIER, N_STARS, RoundScore
from cuedid_game.game.arcade.waves import ROUND_S, WAVE_S, WAVES
from cuedid_game.texts import N_, _, ngettext, number
from cuedid_game.ui.asteroids import draw_fireworks, draw_kind
from cuedid_game.ui.body import apparent_height
from cuedid_game.ui.canvas import Canvas
from cuedid_game.ui.pictures import GUIDE_SIZE, draw_guide
from cuedid_game.ui.stage import Viewport
from cuedid_game.ui.theme import (
    AMBER,
    BLUE,
    CYAN,
    EMBER,
    GOLD,
    MINT,
    MIST,
    NAVY,
    NIGHT,
    RED,
    SLATE,
    VIOLET,
    WHITE,
    Colour,
    mix,
    pop,
    ramp,
)

HEIGHT = 240
COMBO_COLOURS = (CYAN, MINT, VIOLET, AMBER, GOLD)
"""By multiplier. The player's figure takes them too."""
RANKS = (N_("Cadet"), N_("Scout"), N_("Pilot"), N_("Ace"), N_("Captain"), N_("Legend"))

_MARGIN = 48
_MOST_PIPS = 20
_COUNTING_S = 0.5
_NOTE_S = 2.2
_LOW_SHIELD = 3
_PADDING = 34
_LABEL_HEIGHT = 76
_LABEL_GAP = 10
_UNDER_NOTICE = GUIDE_SIZE + 64  # Labels stay below any notice.
_CARD = (1100, 400)  # the units that a card is laid out in


def corner_width(screen: FRect) -> float:
    return min(450.0, screen.width * (0.25 if screen.width > screen.height else 0.42))


def draw_hud(canvas: Canvas, hud: Hud, since_trial_s: float) -> None:
    """The cued game's title, progress and score."""
    width = corner_width(canvas.rect)
    title = canvas.place(canvas.typeset(hud.title, 48, WHITE, (width, 134), True, centred=False), topleft=(_MARGIN, 30))
    if hud.total:
        _draw_progress(canvas, hud, FRect(_MARGIN, title.bottom + 12, width - 30, 20))
        canvas.text(_out_of(hud.done, hud.total), 42, MIST, topleft=(_MARGIN, title.bottom + 42))
    line = _draw_points(canvas, hud.score - _uncounted(hud.gained, since_trial_s), best=None)
    if hud.streak >= 2:
        canvas.text(_in_a_row(hud.streak), 48, AMBER, width=width, bold=True, topright=line.bottomright)


def draw_round_hud(canvas: Canvas, arcade: ArcadeView, time_s: float) -> None:
    """The player, their shield and the waves on the left; the score and the combo on the right."""
    width = corner_width(canvas.rect)
    canvas.text(arcade.name, 48, width=width, bold=True, midleft=(_MARGIN, 62))
    _draw_shield(canvas, arcade.shield, FRect(_MARGIN, 102, min(width - 30, 380), 70), time_s)
    _draw_waves(canvas, arcade, FRect(_MARGIN, 192, min(width - 30, 380), 14))
    uncounted = sum(_uncounted(fate.points, time_s - fate.time_s) for fate in arcade.fates)
    line = _draw_points(canvas, arcade.score.points - uncounted, arcade.best)
    if arcade.score.streak >= 2:
        since_s = time_s - arcade.fates[-1].time_s if arcade.fates else math.inf
        _draw_combo(canvas, arcade.score, Vector2(line.right - 56, line.bottom + 66), since_s)
    if arcade.headline and arcade.clock_s >= ROUND_S and arcade.shield:
        draw_fireworks(canvas, arcade.headline.age_s)
    if arcade.headline:
        _draw_headline(canvas, arcade.headline, time_s)


def draw_card(canvas: Canvas, area: FRect, card: Card, age_s: float) -> None:
    """Fill ``area`` with results or a scoreboard, whose parts arrive one after another."""
    pixels = FRect([length * canvas.scale for length in area]).clip(canvas.surface.get_rect())
    if min(pixels.size) < 8:
        return
    inner = Canvas(canvas.surface.subsurface(pixels), _CARD)
    frame = FRect((0, 0), _CARD).move_to(center=inner.rect.center)
    if isinstance(card, ResultsCard):
        _draw_results(inner, frame, card, age_s)
    else:
        _draw_scoreboard(inner, frame, card, age_s)


def draw_banner(canvas: Canvas, banner: str, at_top: bool) -> None:
    if banner:
        words = canvas.typeset(banner, 28, WHITE, (canvas.rect.width * 0.3, 76))
        size = (words.width / canvas.scale + 40, words.height / canvas.scale + 10)
        tag = FRect((24, 24 if at_top else canvas.rect.bottom - 24 - size[1]), size)
        canvas.card(tag, NAVY, SLATE, 24)
        canvas.place(words, center=tag.center)


def _draw_progress(canvas: Canvas, hud: Hud, bar: FRect) -> None:
    """A pip for each cue, filled once it is settled; a bar where there are too many."""
    if hud.total > _MOST_PIPS:
        canvas.line([bar.midleft, bar.midright], SLATE, 6)
        canvas.line([bar.midleft, (bar.x + bar.width * min(hud.done / hud.total, 1), bar.centery)], CYAN, bar.height)
        return
    pitch = min(bar.width / hud.total, 50)
    for index in range(hud.total):
        centre = (bar.x + (index + 0.4) * pitch, bar.centery)
        if index < hud.done:
            canvas.glow(centre, pitch, BLUE)
            canvas.disc(centre, pitch * 0.36, CYAN)
        else:
            canvas.ring(centre, pitch * 0.36, MIST if index == hud.done else SLATE, 3)


def _out_of(done: int, total: int) -> str:
    return _("{done} of {total}").format(done=done, total=total)


def _in_a_row(streak: int) -> str:
    return ngettext("{n} in a row", "{n} in a row", streak).format(n=streak)


def _uncounted(points: int, since_s: float) -> int:
    """The score counts up to its value in the moment after a hit."""
    return round(points * (1 - ramp(since_s / _COUNTING_S)))


def _draw_points(canvas: Canvas, points: int, best: int | None) -> FRect:
    """The score, and the best below it. Gives the room that they took."""
    right, width = canvas.rect.right - _MARGIN, corner_width(canvas.rect)
    line = canvas.digits(number(points), min(104, width / 4), GOLD, (right, 8)).move(0, -22)
    if not best:
        return line
    is_beaten = points > best
    words, colour = (_("New best!"), GOLD) if is_beaten else (_("Best {points}").format(points=number(best)), MIST)
    return canvas.text(words, 42, colour, width=width, bold=is_beaten, topright=line.bottomright).move(0, -6)


def _draw_shield(canvas: Canvas, shield: int, row: FRect, time_s: float) -> None:
    """Hearts, each of two halves. The last ones throb."""
    pitch = row.width / (FULL_SHIELD // 2)
    for index in range(FULL_SHIELD // 2):
        centre, share = (row.x + (index + 0.45) * pitch, row.centery), min(shield / 2 - index, 1)
        if share > 0 and shield <= _LOW_SHIELD:
            canvas.glow(centre, pitch * 1.2, RED, 0.6 + 0.4 * math.sin(8 * time_s))
        if share < 1:
            canvas.badge("no-heart", centre, pitch * 0.88)
        if share > 0:
            canvas.badge("heart", centre, pitch * 0.88, share=share)


def _draw_waves(canvas: Canvas, arcade: ArcadeView, row: FRect) -> None:
    pitch = row.width / len(WAVES)
    for index in range(len(WAVES)):
        bar = FRect(row.x + index * pitch, row.y, pitch * 0.9, row.height)
        canvas.bar(bar, mix(NAVY, SLATE, 0.6))
        if (share := min(arcade.clock_s / WAVE_S - index, 1)) > 0:
            canvas.bar(FRect(bar.topleft, (bar.width * share, bar.height)), CYAN)


def _draw_combo(canvas: Canvas, score: RoundScore, centre: Vector2, since_s: float) -> None:
    """The multiplier, in a ring that fills towards the next and sends out a ripple when it gets there."""
    colour = COMBO_COLOURS[score.multiplier - 1]
    share = 1 if score.multiplier == MOST_MULTIPLIER else score.streak % COMBO_HITS / COMBO_HITS
    canvas.glow(centre, 120, colour, 0.15 * score.multiplier)
    canvas.place(_dial(canvas.pixels(116), share, colour), center=centre)
    canvas.text(f"×{score.multiplier}", 54, colour, bold=True, center=centre)
    if score.streak == COMBO_HITS * (score.multiplier - 1) and 0 <= since_s < 0.6:
        canvas.ripple(centre, 56 + 90 * ramp(since_s / 0.6), colour, 10 * (1 - since_s / 0.6))
    room = corner_width(canvas.rect) - 130
    canvas.text(_in_a_row(score.streak), 40, colour, width=room, bold=True, midright=centre - (74, 0))


@lru_cache(maxsize=8)
def _dial(size_px: int, share: float, colour: Colour) -> Surface:
    dial = Canvas(Surface((size_px, size_px), pygame.SRCALPHA), (116, 116))
    dial.disc(dial.rect.center, 56, mix(NAVY, SLATE, 0.6))
    dial.disc(dial.rect.center, 45, NIGHT)
    if share:
        dial.arc(dial.rect.center, 51, share, colour, 11)
    return dial.surface


def _draw_headline(canvas: Canvas, headline: Headline, time_s: float) -> None:
    """Between the corners if there is room, and otherwise below them."""
    screen, shown = canvas.rect, min(ramp(headline.age_s / 0.35), ramp(headline.left_s / 0.5))
    between = screen.width - 2 * (corner_width(screen) + _MARGIN)
    width, top = (between, 0) if between > 700 else (screen.width - 2 * _MARGIN, HEIGHT + 40)
    centre = Vector2(screen.centerx, top + 96 - 50 * (1 - pop(headline.age_s / 0.45)))
    canvas.shout(headline.title, 116, GOLD if headline.is_good else WHITE, shown, centre, width)
    if headline.text and headline.age_s > 0.1:
        indent = 55 if headline.kind else 0
        line = canvas.shout(headline.text, 52, WHITE, shown, (centre.x + indent, top + 204), width - 2 * indent)
        if headline.kind and shown > 0.2:
            draw_kind(canvas, Vector2(line.left - 60, line.centery), 38 * shown, headline.kind, time_s)
    if headline.note and headline.age_s < _NOTE_S:
        place = (centre.x, screen.height * 0.86 - 40 * ramp(headline.age_s / _NOTE_S))
        canvas.shout(headline.note, 64, GOLD, min(shown, ramp(2 * (_NOTE_S - headline.age_s))), place, width)


def _draw_results(canvas: Canvas, frame: FRect, card: ResultsCard, age_s: float) -> None:
    for index in range(N_STARS):
        centre, size = Vector2(frame.centerx + (index - 1) * 190, frame.top + 108 - 14 * (index == 1)), 160
        landed = (age_s - 0.7 - 0.4 * index) / 0.35
        canvas.badge("no-star", centre, size)
        if index < card.stars and landed > 0:
            canvas.glow(centre, 100, AMBER, 0.9)
            canvas.badge("star", centre, size * round(pop(landed), 1) + 1)
    score = card.score
    rank = "–" if card.rank is None else _(RANKS[card.rank])
    tiles = (
        (_("Hits"), _out_of(score.n_hits, score.n_thrown), score.n_hits / max(score.n_thrown, 1), MINT),
        (_("Best streak"), str(score.best_streak), score.best_streak / max(score.n_thrown, 1), AMBER),
        (_("New rank!") if card.is_promoted else _("Rank"), rank, card.progress, GOLD if card.is_promoted else CYAN),
    )
    for index, (caption, value, share, colour) in enumerate(tiles):
        if (shown := ramp((age_s - 0.35 - 0.1 * index) / 0.5)) > 0:
            tile = FRect(frame.x + 10 + index * 366, frame.top + 212, 348, 176)
            canvas.card(tile, NAVY, SLATE, opacity=0.9 * shown)
            canvas.text(caption, 38, MIST, width=320, opacity=shown, center=(tile.centerx, tile.top + 38))
            ink = colour if score.n_hits else MIST
            canvas.text(value, 64, ink, width=320, bold=True, opacity=shown, center=(tile.centerx, tile.top + 98))
            track = FRect(tile.x + 30, tile.bottom - 32, tile.width - 60, 12)
            canvas.bar(track, mix(NIGHT, RED, 0.7) if index == 0 else NIGHT)
            if share:
                canvas.bar(FRect(track.topleft, (track.width * share * shown, track.height)), colour)


def _draw_scoreboard(canvas: Canvas, frame: FRect, card: ScoreboardCard, age_s: float) -> None:
    pitch = min(frame.width / max(len(card.columns), 1), 260)
    left = frame.centerx - pitch * len(card.columns) / 2
    most = max((column.points for column in card.columns), default=0)
    for index, column in enumerate(card.columns):
        if (shown := ramp((age_s - 0.3 - 0.08 * index) / 0.7)) <= 0:
            continue
        leads, x = column.points == most > 0, left + (index + 0.5) * pitch
        colour = GOLD if leads else CYAN if column.is_latest else mix(BLUE, WHITE, 0.4)
        height = 6 + 215 * shown * column.points / max(most, 1)
        bar = FRect(0, 0, pitch * 0.66, height).move_to(midbottom=(x, frame.bottom - 66))
        canvas.column(bar, colour, EMBER if leads else mix(NAVY, BLUE, 0.5))
        points = canvas.text(number(column.points), 46, colour, width=pitch - 12, bold=True, midbottom=bar.midtop)
        if leads:
            canvas.badge("star", (x, points.top - 20), 56, shown)
        ink = WHITE if column.is_latest else MIST
        canvas.text(column.label, 42, ink, width=pitch - 12, bold=column.is_latest, center=(x, frame.bottom - 32))


def draw_notice(canvas: Canvas, notice: Notice, with_hud: bool, shown: float, now_s: float) -> None:
    """Draw a notice above the player's head. It slides down from the top as ``shown`` rises to 1.

    It goes between the corners of the HUD, or under them on a tall screen, or else in their place.
    """
    screen, picture = canvas.rect, GUIDE_SIZE if notice.guide else 0
    width, top, least = min(screen.width - 64, 1300), 24.0, (0.0, 0.0)
    between = screen.width - 2 * corner_width(screen) - 120
    if with_hud and between >= 510 + picture:
        width = min(width, between)
    elif with_hud and screen.height > 1.3 * screen.width:
        top = HEIGHT + 40
    elif with_hud:
        least = (screen.width - 48, HEIGHT)
    words = canvas.typeset(notice.text, 58, WHITE, (width - picture - 2 * _PADDING, 200), True, centred=not picture)
    size = (words.width / canvas.scale + picture + 2 * _PADDING, max(words.height / canvas.scale, picture) + 30)
    outer = FRect(0, 0, *map(max, size, least))
    outer.midtop = (screen.centerx, top - (1 - shown) * (top + outer.height))
    card = FRect((0, 0), size).move_to(center=outer.center)
    canvas.card(outer, NAVY, SLATE, 32, opacity=1.0)
    canvas.place(words, midright=(card.right - _PADDING, card.centery))
    if notice.guide:
        draw_guide(canvas, notice.guide, (card.x + 18 + picture / 2, card.centery), now_s)


def draw_labels(canvas: Canvas, viewport: Viewport, figures: Sequence[Figure]) -> None:
    """Label the figures that have a label. One that had to make way is tied to its figure by a line."""
    seen = [figure for figure in figures if figure.label and np.isfinite(figure.points).any()]
    words = [canvas.typeset(figure.label, 46, WHITE, (480, 64), bold=True) for figure in seen]
    crowns = [_crown(viewport.to_canvas(figure.points)) for figure in seen]
    wishes = [
        FRect(0, 0, picture.width / canvas.scale + 48, _LABEL_HEIGHT).move_to(midbottom=crown)
        for picture, crown in zip(words, crowns, strict=True)
    ]
    tags = keep_apart(wishes, FRect(0, _UNDER_NOTICE, canvas.rect.width, canvas.rect.height - _UNDER_NOTICE))
    for tag, crown in zip(tags, crowns, strict=True):
        canvas.line([tag.center, FRect(crown, (0, 0)).clamp(canvas.rect).topleft], CYAN, 3)
    for tag, picture in zip(tags, words, strict=True):
        canvas.card(tag, NAVY, CYAN, _LABEL_HEIGHT / 2, opacity=1.0)
        canvas.place(picture, center=tag.center)


def keep_apart(wishes: Sequence[FRect], area: FRect) -> list[FRect]:
    """Places in ``area`` that do not overlap. Each is the nearest free one above its wish, or else below it."""
    placed: list[FRect] = []
    for wish in (wish.clamp(area) for wish in wishes):
        above = sorted((other.top - _LABEL_GAP - wish.height for other in placed), reverse=True)
        below = sorted(other.bottom + _LABEL_GAP for other in placed)
        tops = [wish.top, *(top for top in above if area.top <= top < wish.top), *(y for y in below if y > wish.top)]
        places = (wish.move_to(top=top) for top in tops)
        placed.append(next(place for place in places if place.collidelist(placed) < 0))
    return placed


def _crown(points: np.ndarray) -> Vector2:
    """The point just above a figure's highest joint."""
    x, y = points[np.nanargmin(points[:, 1])].tolist()
    return Vector2(x, y - 0.1 * apparent_height(points))
