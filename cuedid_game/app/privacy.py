"""What is kept of whom. Every flow asks here, and decides none of it itself.

                                        At a kiosk                      Under an operator's command
    An enrolment, a labelled walk       kept, with consent              kept, with consent
    A consent given earlier             is asked for again              holds
    A taken name that is not settled    is held                         the name is the operator's approval
    A game that names someone           kept after "That's me"          kept, and learnt from after "That's me"
    A game that names nobody            not kept                        not kept
    A claim that passes the check       kept and learnt from            kept and learnt from
    A round for the score               only a known person's best      only a known person's best
    A passer-by                         not kept                        not kept

A game is also kept if the operator says which enrolled person played it, and a study with ``keep_unattributed`` keeps
every game of those who consent to that. Simulated players have no privacy.
"""

from dataclasses import dataclass

from cuedid_game.recognition.verdict import STRANGER, Verdict
from cuedid_game.skeleton import SourceKind


@dataclass(frozen=True)
class Privacy:
    """The policy for a station that an operator has ``attended`` to, or else for a kiosk."""

    attended: bool
    keep_unattributed: bool = False

    @property
    def trusts_names(self) -> bool:
        """Whether a name is the operator's word. At a kiosk, anyone can type any name."""
        return self.attended

    @property
    def identifies_newcomers(self) -> bool:
        """Whether someone who takes over a game is identified. At a kiosk, they have not asked to be."""
        return self.attended

    def asks_to_keep_every_game(self, kind: SourceKind) -> bool:
        return self.keep_unattributed and kind != SourceKind.SIMULATED

    def keeps_every_game(self, kind: SourceKind, consented: bool) -> bool:
        """Whether an identification is stored from its first frame, whoever turns out to be playing."""
        return kind == SourceKind.SIMULATED or (self.keep_unattributed and consented)

    def keeps_game(self, verdict: Verdict | None, truth: str | None) -> bool:
        """Whether any other is stored. ``verdict`` is None once it is denied; ``truth`` is the operator's word."""
        if truth is not None:
            return truth != STRANGER
        return self.attended and verdict is not None and verdict.person is not None
