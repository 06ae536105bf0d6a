"""Publishing events to an MQTT broker, where Home Assistant discovers them. See docs/events.md.

Events go out at QoS 0 and are never retained, so a broker keeps no name for a subscriber who comes later.
"""

import json
import os
import re
import ssl
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from queue import SimpleQueue
from threading import Event as Flag
from threading import Thread
from typing import Any, Self
from urllib.parse import unquote, urlsplit

from cuedid_game import __version__
from cuedid_game.app.events import Event
from cuedid_game.errors import CuedIdError

PASSWORD_VARIABLE = "CUEDID_MQTT_PASSWORD"
CA_VARIABLE = "CUEDID_MQTT_CA"
PORTS = {"mqtt": 1883, "mqtts": 8883}
DEFAULT_TOPIC = "cuedid"
FRESH_S = 10.0
"""How long an event waits for a broker. Later, it would switch on a light for someone who has left."""
CLOSING_S = 2.0
KEEPALIVE_S = 15
FIRST_RETRY_S = 1
LONGEST_RETRY_S = 4

EVENT_TYPES = {"arrival": "arrival", "verdict": "verdict", "run": "verdict", "score": "score", "departure": "departure"}
"""The events that are published, and what Home Assistant calls each."""
PUBLISHED = ("event", "time", "run", "source", "outcome", "probability", "closed_set", "score")
"""All that leaves the machine, apart from the name of someone who agreed."""


@dataclass(frozen=True)
class Broker:
    """Where to publish. ``topic`` is the start of every topic, and ``tls`` is None for a plain connection."""

    host: str
    port: int
    topic: str = DEFAULT_TOPIC
    user: str | None = None
    password: str | None = field(default=None, repr=False)
    tls: ssl.SSLContext | None = None

    @classmethod
    def at(cls, url: str) -> Self:
        """Read ``mqtt[s]://[USER@]HOST[:PORT][/TOPIC]``. No message repeats the URL, which might hold a password."""
        if re.search(r"://[^@]*:.*@|[?&]pass", url, re.IGNORECASE):
            raise CuedIdError(
                f"Other users of this computer can read a command line. Take the password out of --mqtt, and put it "
                f"in the environment variable {PASSWORD_VARIABLE}."
            )
        try:
            parts = urlsplit(url.strip())
            host, port = (parts.hostname or "").encode("idna").decode(), parts.port
        except ValueError:
            host = ""
        if not host or port == 0 or parts.scheme not in PORTS or parts.query or parts.fragment:
            raise CuedIdError("--mqtt takes mqtt://[USER@]HOST[:PORT][/TOPIC], or mqtts://... for TLS.")
        topic = parts.path.strip("/") or DEFAULT_TOPIC
        if not re.fullmatch(r"[\w-]+(/[\w-]+)*", topic, re.ASCII):
            raise CuedIdError("The topic in --mqtt may hold a-z, A-Z, 0-9, _, - and /, as in cuedid/hall.")
        user, password = unquote(parts.username or "") or None, os.environ.get(PASSWORD_VARIABLE) or None
        if password and not user:
            raise CuedIdError(f"{PASSWORD_VARIABLE} is set, so --mqtt needs a user, as in mqtts://USER@HOST.")
        tls = _tls() if parts.scheme == "mqtts" else None
        return cls(host, port or PORTS[parts.scheme], topic, user, password, tls)

    def __str__(self) -> str:
        return f"the MQTT broker at {self.host}:{self.port}"


def _tls() -> ssl.SSLContext:
    authority = os.environ.get(CA_VARIABLE) or None
    try:
        return ssl.create_default_context(cafile=authority)
    except OSError as error:
        raise CuedIdError(f"{CA_VARIABLE} must name a PEM certificate, and {authority} is none ({error}).") from error


def discovery(topic: str) -> tuple[str, dict[str, Any]]:
    """The topic and the message from which Home Assistant makes a device with an event entity."""
    unique = topic.replace("/", "_")
    name = "CuedId" if topic == DEFAULT_TOPIC else f"CuedId {topic.removeprefix(f'{DEFAULT_TOPIC}/')}"
    return f"homeassistant/event/{unique}/player/config", {
        "name": "Player",
        "unique_id": f"{unique}_player",
        "state_topic": f"{topic}/events",
        "availability_topic": f"{topic}/status",
        "event_types": list(dict.fromkeys(EVENT_TYPES.values())),
        "device": {"identifiers": [unique], "name": name, "model": "CuedId", "sw_version": __version__},
        "origin": {"name": "CuedId", "sw_version": __version__},
    }


class MqttSink:
    """Publishes from threads of its own, and connects again for as long as it is open."""

    def __init__(self, broker: Broker, may_name: Callable[[str], bool], tell: Callable[[str], None]) -> None:
        try:
            from paho.mqtt.client import Client
            from paho.mqtt.enums import CallbackAPIVersion
        except ImportError as error:
            raise CuedIdError('--mqtt needs its extra. In the folder of CuedId, run: pip install ".[mqtt]"') from error
        self._broker, self._may_name, self._tell = broker, may_name, tell
        self._status = f"{broker.topic}/status"
        self._waiting: SimpleQueue[tuple[float, Event] | None] = SimpleQueue()
        self._connected, self._closing = Flag(), Flag()
        self._trouble: str | None = None
        self._client = client = Client(CallbackAPIVersion.VERSION2)
        client.on_connect, client.on_disconnect = self._on_connect, self._on_disconnect
        client.on_connect_fail = self._on_connect_fail
        client.username_pw_set(broker.user, broker.password)
        if broker.tls:
            client.tls_set_context(broker.tls)
        client.will_set(self._status, "offline", retain=True)
        client.reconnect_delay_set(FIRST_RETRY_S, LONGEST_RETRY_S)
        client.connect_async(broker.host, broker.port, KEEPALIVE_S)
        client.loop_start()
        self._publisher = Thread(target=self._publish_all, name="mqtt", daemon=True)
        self._publisher.start()

    def send(self, event: Event) -> None:
        if event["event"] in EVENT_TYPES:
            self._waiting.put((time.monotonic() + FRESH_S, event))

    def close(self) -> None:
        """Give the last events a moment. Paho's own way to stop would wait for as long as a broker hangs."""
        self._waiting.put(None)
        self._publisher.join(CLOSING_S)
        if self._publisher.is_alive() and not self._trouble:
            self._tell(f"Warning: {self._broker} did not answer, so events were not delivered.")
        self._closing.set()
        self._client.disconnect()

    def _publish_all(self) -> None:
        while waiting := self._waiting.get():
            stale_s, event = waiting
            if self._connected.wait(stale_s - time.monotonic()) and time.monotonic() < stale_s:
                self._client.publish(f"{self._broker.topic}/events", json.dumps(self._public(event)))
        if self._connected.is_set():
            # The broker acknowledges this only when it has read all that came before.
            goodbye = self._client.publish(self._status, "offline", qos=1, retain=True)
            if not goodbye.rc:
                goodbye.wait_for_publish(2 * CLOSING_S)

    def _public(self, event: Event) -> Event:
        try:
            agreed = event.get("person_id") and self._may_name(event["person_id"])
        except CuedIdError:  # They have just been forgotten, or the store cannot be read.
            agreed = False
        public = {key: event[key] for key in PUBLISHED if key in event}
        return public | {"person": event["person"] if agreed else None, "event_type": EVENT_TYPES[event["event"]]}

    def _on_connect(self, client: Any, _data: None, _flags: Any, reason: Any, _properties: Any) -> None:
        if reason.is_failure:
            return self._report(f"refused the connection: {reason}. Check the user and {PASSWORD_VARIABLE}")
        topic, entity = discovery(self._broker.topic)
        client.publish(topic, json.dumps(entity), retain=True)
        client.publish(self._status, "online", retain=True)
        if self._trouble:
            self._tell(f"Connected to {self._broker}.")
        self._trouble = None
        return self._connected.set()

    def _on_connect_fail(self, *_: Any) -> None:
        cause = sys.exception()  # Paho calls this while it handles the error, and does not pass it on.
        hint = f". If it has its own certificate, set {CA_VARIABLE}" if isinstance(cause, ssl.SSLError) else ""
        self._report(f"cannot be reached: {cause}{hint}")

    def _on_disconnect(self, *_: Any) -> None:
        self._connected.clear()
        self._report("closed the connection")

    def _report(self, trouble: str) -> None:
        """Say what is wrong once, and not at every new attempt."""
        if not (self._trouble or self._closing.is_set()):
            self._trouble = trouble
            self._tell(f"Warning: {self._broker} {trouble}. The game goes on, and keeps trying.")
