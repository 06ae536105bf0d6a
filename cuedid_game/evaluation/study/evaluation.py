"""A finished evaluation, and its files."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cuedid_game import __version__
from cuedid_game.evaluation.datasets.dataset import Dataset
from cuedid_game.evaluation.report.document import Plot, write_report
from cuedid_game.evaluation.report.output import FIGURES, REPORT, plain
from cuedid_game.evaluation.report.style import mark_simulated
from cuedid_game.evaluation.study import files, sections, tables
from cuedid_game.evaluation.study.design import Design
from cuedid_game.evaluation.study.scores import Scores
from cuedid_game.evaluation.study.settings import Settings
from cuedid_game.evaluation.study.summary import Summary
from cuedid_game.recognition.verdict import STRANGER
from cuedid_game.storage.store import Store

SIMULATED = "These players are simulated. The figures test the software and support no claim about real people."


@dataclass(frozen=True, repr=False)
class Evaluation:
    """``scores`` and ``summaries`` are keyed by the kind of evidence. ``store`` is where the data came from, if one."""

    dataset: Dataset
    settings: Settings
    design: Design
    scores: dict[str, Scores]
    summaries: dict[str, Summary]
    store: Store | None = None

    @property
    def notes(self) -> list[str]:
        """What the reader must know of the data's limits."""
        notes = [*[SIMULATED] * self.dataset.simulated, *self.design.notes, *self.dataset.notes]
        first = next(iter(self.scores.values()))
        games = first.games("open", self.settings.strategies[0])
        if not any(game.stranger_probability.any() for game in games):
            notes.append("This method is closed set: it gives every player a name, strangers included.")
        if n_short := sum(game.n_available < self.settings.max_cues for game in games):
            notes.append(
                f"In {n_short} of {len(games)} games the player had fewer than {self.settings.max_cues} recorded "
                "responses. Such a game ends when they run out, so it may stay undecided where a live one would not."
            )
        return notes

    @property
    def headline(self) -> str:
        people = set(self.dataset.people) - {STRANGER}
        return (
            f"{self.dataset.origin.capitalize()} data. People: {len(people)}. Cues: {len(set(self.dataset.cues))}. "
            f"Responses: {len(self.dataset):,}. Method: {self.settings.method_name}"
            f"{'' if self.settings.action_known else ', action unknown'}. "
            f"Splits: {self.settings.n_splits}, from seed {self.settings.seed}."
        )

    def __str__(self) -> str:
        """The main results, for a terminal."""
        evidence, first = next(iter(self.summaries.items()))
        shown = [tables.overview(self.summaries, self.settings.strategies[0])]
        shown += [tables.after_each_cue(first, evidence)] if first.after_each_cue else []
        opening = f"{self.dataset.name}. {self.headline}\n{self.design.description}"
        notes = "\n".join(f"Note: {note}" for note in self.notes)
        return "\n\n".join([opening, *(table.text() for table in shown), notes]).strip()

    def as_json(self) -> dict[str, Any]:
        """Everything but the raw scores, as plain values. What was not measured is None."""
        dataset, design = self.dataset, self.design
        return plain(
            {
                "version": __version__,
                "data": {"name": dataset.name, "origin": dataset.origin, "credit": dataset.credit},
                "counts": {"clips": len(dataset), "people": design.n_people, "strangers": design.n_strangers},
                "settings": vars(self.settings) | {"method": self.settings.method_name, "split": design.split},
                "protocol": design.description,
                "notes": self.notes,
                "results": self.summaries,
            }
        )

    def save(self, folder: Path | str) -> Path:
        """Write the report, its plots and the scores into ``folder``, in place of any earlier evaluation.

        Returns the report's path.
        """
        folder = files.check_destination(folder)
        if self.store:  # So that forgetting a person can point to these files.
            self.store.log_export(folder, self.store.people.names(), holding=(*files.SCORE_FILES, REPORT, FIGURES))
        files.write_scores(folder, self.as_json(), self.scores)
        content = sections.report(self.summaries, self.scores, self.design, self.settings, self.notes)
        for block in (block for section in content for block in section.blocks):
            if self.dataset.simulated and isinstance(block, Plot):
                mark_simulated(block.figure)
        credit = f" Data by {self.dataset.credit}" if self.dataset.credit else ""
        return write_report(folder, f"Evaluation: {self.dataset.name}", self.headline + credit, content)
