"""Running a station without a window: it speaks, and asks its questions, on the terminal."""

import sys
import time

from cuedid_game.app.station import LONGEST_STEP_S, Station
from cuedid_game.app.view import Page, View
from cuedid_game.cli.common import tell
from cuedid_game.game.records import Trial

POLL_S = 0.005


def run_headless(station: Station, quiet: bool = False) -> None:
    """Run to the end: at the sensor's pace, or as fast as a source that is not live can go."""
    now_s, last = 0.0, View()
    while not station.done:
        frame = station.feed and station.feed.latest
        view = station.update(now_s)
        if not quiet and view.last_trial and view.last_trial is not last.last_trial:
            tell(describe(view.last_trial))
        if view.notice and view.notice.guide and (not last.notice or view.notice.guide != last.notice.guide):
            tell(view.notice.text)
        if view.page and view.page != last.page:
            _present(station, view.page)
        last = view
        feed = station.feed
        if feed and (feed.source.live or (feed.latest is frame and not feed.source.exhausted)):
            began_s = time.monotonic()
            time.sleep(POLL_S)
            now_s += time.monotonic() - began_s
        else:
            now_s += LONGEST_STEP_S


def describe(trial: Trial) -> str:
    fate = f"hit with the {trial.hit.limb.replace('-', ' ')}" if trial.hit else trial.result
    notes = filter(None, (fate, trial.flaw and f"not used ({trial.flaw})", "skipped" if trial.skipped else None))
    return f"  {trial.cue}: {', '.join(notes)}"


def _present(station: Station, page: Page) -> None:
    """Print a page and read the answer, a number, or "yes" for the first. Anything else leaves it unanswered."""
    tell(f"{page.title}\n{page.text}" if page.choices else f"{page.title}: {page.text}")
    if not page.choices:
        return
    for number, choice in enumerate(page.choices, 1):
        tell(f"  {number}  {choice.label}")
    tell("Type a number and press Enter.")
    typed = sys.stdin.readline().strip().lower()
    by_text = {str(number): choice for number, choice in enumerate(page.choices, 1)}
    by_text |= dict.fromkeys(("y", "yes"), page.choices[0])
    if typed in by_text:
        by_text[typed].act()
    else:
        station.dismiss()
