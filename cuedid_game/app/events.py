"""Telling other programs who arrived, who they are, what they scored and when they left. See docs/events.md."""

import json
import sys
from collections import Counter
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from datetime import UTC, datetime
from typing import Any, Protocol, Self, TextIO

from cuedid_game.recognition.verdict import Verdict
from cuedid_game.skeleton import SourceKind

Event = dict[str, Any]
"""One JSON object. Each has ``event`` and ``time``."""


class Sink(Protocol):
    """Somewhere that events go."""

    def send(self, event: Event) -> None:
        """Take an event and return at once: this is called between two frames."""

    def close(self) -> None:
        """Deliver what can still be delivered."""


class Events:
    """Gives every event its shape, and hands it to the sinks. A ``run`` numbers one body's stay in view.

    Each run gets one arrival before anything else and one departure, whatever order the calls come in.
    """

    def __init__(self, sinks: Iterable[Sink] = ()) -> None:
        self.counts = Counter[str]()  # of each event, and of verdicts by their outcome
        self._sinks = list(sinks)
        self._present: dict[int, Event] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def arrival(self, run: int, source: SourceKind) -> None:
        if run not in self._present:
            self._present[run] = {"run": run, "source": source, "person": None, "person_id": None}
            self.send("arrival", **self._present[run])

    def verdict(
        self, run: int, source: SourceKind, verdict: Verdict, name: str | None, event: str = "verdict", **more: Any
    ) -> None:
        """``name`` is that of the verdict's person. Walk-by's verdicts are the ``event`` "run"."""
        self.arrival(run, source)
        self._present[run] |= {"person": name if verdict.person else None, "person_id": verdict.person}
        self.send(event, **self._present[run], outcome=verdict.outcome, probability=verdict.probability, **more)

    def score(
        self,
        run: int,
        source: SourceKind,
        points: int,
        person_id: str | None = None,
        person: str | None = None,
        **more: Any,
    ) -> None:
        """A finished game. Whoever it is credited to replaces the verdict's person, whom the player may have denied."""
        self.arrival(run, source)
        self._present[run] |= {"person": person, "person_id": person_id}
        self.send("score", **self._present[run], score=points, **more)

    def departure(self, run: int) -> None:
        if run in self._present:
            self.send("departure", **self._present.pop(run))

    def send(self, event: str, **fields: Any) -> None:
        self.counts[fields.get("outcome", event)] += 1
        record = {"event": event, "time": datetime.now(UTC).isoformat(timespec="milliseconds"), **fields}
        for sink in self._sinks:
            sink.send(record)

    def close(self) -> None:
        try:
            for run in list(self._present):
                self.departure(run)
        finally:
            while self._sinks:
                self._sinks.pop().close()


class JsonLines:
    """Writes one object a line. A reader that falls behind holds up a thread of its own, and never a frame."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        self._writer = ThreadPoolExecutor(1, "json-lines")
        self._fault: BaseException | None = None

    def send(self, event: Event) -> None:
        """Raises what an earlier write raised, so that a command ends when its reader has gone."""
        if self._fault:
            raise self._fault
        self._writer.submit(self._write, json.dumps(event, allow_nan=False)).add_done_callback(self._note)

    def close(self) -> None:
        self._writer.shutdown()

    def _write(self, line: str) -> None:
        self._stream.write(line + "\n")
        self._stream.flush()

    def _note(self, write: Future) -> None:
        self._fault = self._fault or write.exception()


def open_events(
    json_lines: bool, mqtt_url: str | None, may_name: Callable[[str], bool], tell: Callable[[str], None]
) -> Events:
    """The events that ``--json-lines`` and ``--mqtt`` ask for.

    ``may_name`` says whether the person with an id agreed to be named to other programs, and ``tell`` reports trouble
    with the broker. Neither is called on the game's thread.
    """
    sinks: list[Sink] = [JsonLines(sys.stdout)] if json_lines else []
    if mqtt_url is not None:
        from cuedid_game.app.mqtt import Broker, MqttSink

        sinks.append(MqttSink(Broker.at(mqtt_url), may_name, tell))
    return Events(sinks)
