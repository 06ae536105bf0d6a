"""How ``identify`` and ``replay`` report a session."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from cuedid_game.cli.records import counted
from cuedid_game.recognition.verdict import as_percent

if TYPE_CHECKING:
    from cuedid_game.game.records import Session
    from cuedid_game.recognition.verdict import Verdict


def verdict_facts(verdict: "Verdict | None", names: Mapping[str, str]) -> dict[str, Any]:
    return {
        "outcome": verdict and verdict.outcome,
        "person": verdict and verdict.person and names.get(verdict.person, verdict.person),
        "probability": verdict and verdict.probability,
    }


def session_facts(session: "Session", names: Mapping[str, str], stored: bool = True) -> dict[str, Any]:
    return {
        "session": session.header.id if stored else None,
        **verdict_facts(session.verdict, names),
        "cues": session.cues_shown(),
        "hits": sum(trial.usable for trial in session.trials),
        "source": session.header.source,
    }


def describe(facts: Mapping[str, Any]) -> str:
    cues = counted(len(facts["cues"]), "cue")
    label = " (simulated)" if facts.get("source") == "simulated" else ""
    match facts["outcome"]:
        case "known":
            return f"This is {facts['person']}: {as_percent(facts['probability'])} sure after {cues}{label}."
        case "stranger":
            return f"This is a stranger: {as_percent(facts['probability'])} sure after {cues}{label}."
        case "undecided":
            return f"Undecided after {cues}{label}."
    return f"{facts['hits']} of {cues} hit{label}."
