"""A real Mosquitto on loopback, and a subscriber to everything on it."""

import getpass
import os
import shutil
import socket
import subprocess
import time
from queue import SimpleQueue

import pytest

MOSQUITTO = shutil.which("mosquitto", path=f"{os.environ['PATH']}{os.pathsep}/usr/sbin")
PATIENCE_S = 30


class Mosquitto:
    """``lines`` are more lines of mosquitto.conf. It keeps its port when it is started again."""

    def __init__(self, folder, *lines):
        if not MOSQUITTO:
            pytest.skip("needs the Mosquitto broker")
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self.url = f"mqtt://127.0.0.1:{self.port}"
        self._settings, self._listeners, self.process = folder / "mosquitto.conf", [], None
        lines = [f"user {getpass.getuser()}", f"listener {self.port} 127.0.0.1", *(lines or ["allow_anonymous true"])]
        self._settings.write_text("\n".join(lines) + "\n")

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()

    def start(self):
        self.process = subprocess.Popen([MOSQUITTO, "-c", self._settings], stderr=subprocess.DEVNULL)
        eventually(self._is_up)

    def stop(self):
        self.process.kill()
        self.process.wait()
        while self._listeners:
            self._listeners.pop().disconnect()

    def listen(self, user=None, password=None, authority=None):
        """A function that gives the next message, or the next on one topic."""
        from paho.mqtt.client import Client
        from paho.mqtt.enums import CallbackAPIVersion

        client, heard, ready = Client(CallbackAPIVersion.VERSION2), SimpleQueue(), SimpleQueue()
        client.on_message = lambda _client, _data, message: heard.put(message)
        client.on_subscribe = lambda *_: ready.put(True)
        client.username_pw_set(user, password)
        if authority:
            client.tls_set(authority)
        client.connect("127.0.0.1", self.port)
        client.subscribe("#")
        client.loop_start()
        self._listeners.append(client)
        ready.get(timeout=PATIENCE_S)
        client.publish("retained/ends", "here")

        def hear(topic=None):
            while topic not in (None, (message := heard.get(timeout=PATIENCE_S)).topic):
                pass
            return message

        return hear

    def retained(self):
        """What a subscriber who comes now is told, by topic."""
        hear, messages = self.listen(), {}
        while (message := hear()).topic != "retained/ends":
            messages[message.topic] = message.payload.decode()
        return messages

    def _is_up(self):
        assert self.process.poll() is None, "Mosquitto did not start"
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0


def eventually(is_so):
    deadline = time.monotonic() + PATIENCE_S
    while not is_so():
        assert time.monotonic() < deadline
        time.sleep(0.01)
