import json
import shutil
import signal
import subprocess
from threading import Event

import pytest

from cuedid_game.app import mqtt
from cuedid_game.app.events import open_events
from cuedid_game.app.mqtt import CA_VARIABLE, PASSWORD_VARIABLE, Broker
from cuedid_game.errors import CuedIdError
from cuedid_game.recognition.verdict import Outcome, Verdict
from cuedid_game.skeleton import SourceKind
from tests.broker import Mosquitto, eventually

pytest.importorskip("paho.mqtt")
KINECT = SourceKind.KINECT


@pytest.fixture
def broker(tmp_path):
    with Mosquitto(tmp_path) as broker:
        yield broker


@pytest.fixture
def told():
    return []


@pytest.fixture
def connect(told):
    return lambda url, may_name="id-Ada".__eq__: open_events(False, url, may_name, told.append)


def recognise(events, name, run=1, **more):
    events.verdict(run, KINECT, Verdict(Outcome.KNOWN, f"id-{name}", 0.995), name, **more)


def heard(hear, n_events, topic="cuedid/events"):
    return [json.loads(hear(topic).payload) for _ in range(n_events)]


def test_only_those_who_agreed_are_named_and_no_name_stays(broker, connect, told):
    hear = broker.listen()
    with connect(broker.url) as events:
        recognise(events, "Ada", session="abc", cues=["arch"])
        events.score(1, KINECT, 120, "id-Ada", "Ada")
        events.send("label", run=2, person="Bob")
        recognise(events, "Bob", 2, event="run", file="/home/Bob.csv")
    messages = heard(hear, 7)
    assert [(one["event_type"], one["person"]) for one in messages] == [
        *[("arrival", None), ("verdict", "Ada"), ("score", "Ada")],
        *[("arrival", None), ("verdict", None), ("departure", "Ada"), ("departure", None)],
    ]
    assert set(messages[1]) == {"event", "event_type", "time", "run", "source", "outcome", "person", "probability"}
    assert (messages[2]["score"], messages[4]["outcome"]) == (120, "known")
    assert "Bob" not in json.dumps(messages) and "id-" not in json.dumps(messages)
    retained = broker.retained()
    assert set(retained) == {"cuedid/status", "homeassistant/event/cuedid/player/config"}
    assert retained["cuedid/status"] == "offline" and "Ada" not in str(retained)
    assert told == []


def test_home_assistant_is_told_where_the_events_are(broker, connect):
    hear = broker.listen()
    with connect(f"{broker.url}/cuedid/hall") as events:
        entity = json.loads(hear("homeassistant/event/cuedid_hall/player/config").payload)
        assert hear(entity["availability_topic"]).payload == b"online"
        recognise(events, "Ada", event="run")
        events.score(1, KINECT, 5)
    assert [one["event_type"] for one in heard(hear, 4, entity["state_topic"])] == entity["event_types"]
    assert (entity["unique_id"], entity["device"]["name"]) == ("cuedid_hall_player", "CuedId hall")


def test_a_broker_that_hangs_holds_up_neither_a_frame_nor_the_end(broker, connect, told, monkeypatch):
    monkeypatch.setattr(mqtt, "CLOSING_S", 0.1)
    hear, answered = broker.listen(), Event()
    with connect(broker.url, lambda _: answered.wait(30)) as events:
        hear("cuedid/status")
        broker.process.send_signal(signal.SIGSTOP)
        for run in range(2000):
            recognise(events, "Ada" * 1000, run)  # far more than the socket holds
        answered.set()
    assert len(told) == 1 and "did not answer" in told[0]


def test_a_broker_that_is_down_and_then_restarted_is_found_again(broker, connect, told, monkeypatch):
    monkeypatch.setattr(mqtt, "FIRST_RETRY_S", 0.05)
    monkeypatch.setattr(mqtt, "LONGEST_RETRY_S", 0.05)
    broker.stop()
    with connect(broker.url) as events:
        for run, trouble in ((1, "cannot be reached"), (2, "closed the connection")):
            eventually(lambda trouble=trouble: told and trouble in told[-1])
            with monkeypatch.context() as hurried:
                hurried.setattr(mqtt, "FRESH_S", 0)
                events.arrival(-run, KINECT)
            broker.start()
            hear = broker.listen()
            hear("homeassistant/event/cuedid/player/config")
            events.arrival(run, KINECT)
            assert heard(hear, 1)[0]["run"] == run
            assert told[-1].startswith("Connected")
            if run == 1:
                broker.stop()
    assert len(told) == 4


def test_tls_checks_the_certificate_and_the_broker_checks_the_password(tmp_path, connect, told, monkeypatch):
    if not (shutil.which("openssl") and shutil.which("mosquitto_passwd")):
        pytest.skip("needs openssl and mosquitto_passwd")
    make_files = (
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -keyout key -out cert "
        "-subj /CN=broker -addext subjectAltName=IP:127.0.0.1",
        "mosquitto_passwd -c -b users hall sesame",
    )
    for command in make_files:
        subprocess.run(command.split(), cwd=tmp_path, check=True, capture_output=True)
    cert = str(tmp_path / "cert")
    with Mosquitto(
        tmp_path, f"certfile {cert}", f"keyfile {tmp_path}/key", f"password_file {tmp_path}/users"
    ) as broker:
        url, hear = f"mqtts://hall@127.0.0.1:{broker.port}", broker.listen("hall", "sesame", cert)
        monkeypatch.setenv(PASSWORD_VARIABLE, "wrong")
        with connect(url):
            eventually(lambda: told)
        monkeypatch.setenv(CA_VARIABLE, cert)
        with connect(url):
            eventually(lambda: told[1:])
        monkeypatch.setenv(PASSWORD_VARIABLE, "sesame")
        with connect(url) as events:
            recognise(events, "Ada")
        assert heard(hear, 2)[1]["person"] == "Ada"
    untrusted, refused = told
    assert "certificate verify failed" in untrusted and CA_VARIABLE in untrusted and "Not authorized" in refused


@pytest.mark.parametrize(
    ("url", "message"),
    [
        ("mqtt://hall:sesame@127.0.0.1", PASSWORD_VARIABLE),
        ("mqtt://hall:sesame/#@127.0.0.1", PASSWORD_VARIABLE),
        ("mqtt://127.0.0.1?password=sesame", PASSWORD_VARIABLE),
        ("hall:sesame@127.0.0.1", "takes mqtt://"),
        ("http://127.0.0.1", "takes mqtt://"),
        ("mqtt://127.0.0.1:port", "takes mqtt://"),
        ("", "takes mqtt://"),
        ("mqtt://127.0.0.1/a/+", "The topic"),
    ],
)
def test_a_bad_address_is_refused_without_repeating_it(url, message):
    with pytest.raises(CuedIdError, match=message) as refusal:
        Broker.at(url)
    assert "sesame" not in str(refusal.value)


def test_the_scheme_gives_the_port():
    assert [Broker.at(f"{scheme}://127.0.0.1/").port for scheme in ("mqtt", "MQTTS")] == [1883, 8883]
