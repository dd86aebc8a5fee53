"""Brokers and client libraries that are older, or more particular, than the environment's."""

import os
import shlex
import socket
import socketserver
import threading
from contextlib import suppress
from pathlib import Path

import pytest
from support.brokers import Mosquitto
from support.cli import VIDETTE, command, parse_records, refusal, vidette
from support.media import moving
from support.processes import free_port, wait_until

CONNECT, PUBLISH = 1, 3


def packet_from(stream):
    """Its first byte, its length as it was written, and its body. None at the end."""
    first, length = stream.read(1), b""
    while first and (not length or length[-1] > 127):
        length += stream.read(1)
    size = sum((byte & 127) << 7 * place for place, byte in enumerate(length))
    return (first, length, stream.read(size)) if first else None


@pytest.fixture
def before_broker():
    """Starts a relay to a real broker. `answer` may give a reply in the broker's place."""
    broker, servers = Mosquitto().start(), []

    def start(answer):
        class Relay(socketserver.StreamRequestHandler):
            def pass_back(self, onward):
                with suppress(OSError):  # The relay may close either side at any moment.
                    while data := onward.recv(4096):
                        self.wfile.write(data)

            def handle(self):
                with socket.create_connection(("127.0.0.1", broker.port)) as onward:
                    threading.Thread(target=self.pass_back, args=(onward,), daemon=True).start()
                    while packet := packet_from(self.rfile):
                        reply = answer(packet[0][0] >> 4, packet[2])
                        if reply == "close":
                            return
                        if reply is None:
                            onward.sendall(b"".join(packet))
                        else:
                            self.wfile.write(reply)

        server = socketserver.ThreadingTCPServer(("127.0.0.1", 0), Relay)
        server.daemon_threads = True
        servers.append(server)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        return broker, f"mqtt://127.0.0.1:{server.server_address[1]}/site"

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


def refusal_of(body, reason):
    packet_id = body[2 + int.from_bytes(body[:2]) :][:2]
    return b"\x40\x03" + packet_id + bytes([reason])


def publish_all(broker, url, model):
    done = vidette("run", moving("in.mkv"), *model, "--publish", url, "--json", "-")
    assert "20 delivered, 0 dropped" in done.stderr
    wait_until(lambda: len(broker.records()) >= 20)
    assert sorted(broker.records(), key=lambda one: one["sequence"]) == parse_records(done.stdout)
    return done.stderr


@pytest.mark.parametrize("reason", [0x97, 0x83])
def test_a_passing_refusal_loses_no_record(before_broker, model, reason):
    refusals = [reason] * 7

    def answer(kind, body):
        is_record = kind == PUBLISH and b"sequence" in body
        return refusal_of(body, refusals.pop()) if is_record and refusals else None

    assert "refused for now" in publish_all(*before_broker(answer), model)
    assert not refusals


@pytest.mark.parametrize("reply", ["close", b"\x20\x02\x00\x01", b""])
def test_a_broker_that_does_not_take_version_5_gets_3_1_1(before_broker, model, reply):
    broker, url = before_broker(
        lambda kind, body: reply if (kind, body[6:7]) == (1, b"\5") else None
    )
    publish_all(broker, url, model)


def test_the_version_can_be_chosen(before_broker, model):
    versions = []
    broker, url = before_broker(
        lambda kind, body: versions.append(body[6]) if kind == CONNECT else None
    )
    publish_all(broker, url + "?version=3.1.1", model)
    assert set(versions) == {4}
    wrong = ("run", "in.mkv", *model, "--publish", url + "?version=4")
    assert "expected 5 or 3.1.1" in refusal(*wrong, status=2)


def test_mqtt_works_on_a_descriptor_that_select_cannot_take(model):
    broker = Mosquitto().start()
    arguments = (VIDETTE, "run", moving("in.mkv"), *model, "--publish", broker.url)
    take = 'ulimit -Sn 2048; for i in {3..1100}; do eval "exec $i</dev/null"; done; exec "$@"'
    assert "20 delivered" in command("bash", "-c", take, "-", *arguments).stderr


def test_kafka_needs_no_setting_that_came_with_librdkafka_2_5(model):
    Path("older.c").write_text("""
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>
int rd_kafka_conf_set(void* all, const char* key, const char* value, char* why, size_t size) {
  if (!strcmp(key, "enable.metrics.push")) return snprintf(why, size, "No such property"), -2;
  __typeof__(&rd_kafka_conf_set) real = dlsym(dlopen("librdkafka.so.1", RTLD_LAZY), __func__);
  return real(all, key, value, why, size);
}""")
    command(*shlex.split("gcc -shared -fPIC older.c -o older.so -ldl"))
    # The library's own cluster for tests takes the place of the address.
    url = f"kafka://127.0.0.1:{free_port()}/site?test.mock.num.brokers=1"
    older = {**os.environ, "LD_PRELOAD": "./older.so"}
    done = vidette("run", moving("in.mkv"), *model, "--publish", url, env=older)
    assert "20 delivered, 0 dropped" in done.stderr
