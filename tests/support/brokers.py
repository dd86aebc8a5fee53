"""Real brokers, each with a plain port and one with TLS and a login, read by their own clients."""

import getpass
import json
import os
import shutil
import signal
from pathlib import Path

from support.cli import ROOT, command, unavailable
from support.processes import Process, free_port

USER, PASSWORD = "site", "p@ss#1%/x"


def certificate(name="server"):
    """Self-signed, so it is its own authority."""
    file, key = Path(f"{name}.pem").resolve(), Path(f"{name}.key").resolve()
    if not file.exists():
        subject = ("-subj", "/CN=127.0.0.1", "-addext", "subjectAltName=IP:127.0.0.1")
        kind = ("-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-noenc")
        command("openssl", "req", "-x509", *kind, *subject, "-keyout", key, "-out", file)
    return file, key


class Broker:
    scheme = ""

    def __init__(self):
        self.port, self.tls_port = free_port(), free_port()
        self.url = f"{self.scheme}://127.0.0.1:{self.port}/site"
        self.server = self.configure()

    def secure_url(self, password=PASSWORD, ca="server.pem"):
        return f"{self.scheme}s://{USER}:{password}@127.0.0.1:{self.tls_port}/site?ca={ca}"

    def start(self):
        self.server.start()
        return self

    def stop(self):
        self.server.stop(signal.SIGTERM)


class Mosquitto(Broker):
    scheme = "mqtt"

    def configure(self):
        file, key = certificate()
        command("mosquitto_passwd", "-c", "-b", "passwords", USER, PASSWORD)
        Path("rights").write_text(f"user {USER}\ntopic readwrite site/#\n")
        Path("mosquitto.conf").write_text(f"""
per_listener_settings true
user {getpass.getuser()}
persistence true
max_queued_messages 1000000
listener {self.tls_port} 127.0.0.1
certfile {file}
keyfile {key}
password_file passwords
acl_file rights
listener {self.port} 127.0.0.1
allow_anonymous true
""")
        program = shutil.which("mosquitto") or Path(os.environ["CONDA_PREFIX"], "sbin/mosquitto")
        self.reader = None
        return Process(program, "-c", "mosquitto.conf", port=self.port)

    def start(self):
        super().start()
        if not self.reader:
            # The broker keeps this session's messages, also over a restart.
            session = ("-h", "127.0.0.1", "-p", self.port, "-i", "reader", "-c", "-q", 1, "-t", "#")
            command("mosquitto_sub", *session, "-E")
            self.reader = Process("mosquitto_sub", *session, "-F", "%q %t %p").start()
        return self

    def messages(self):
        rows = [line.split(" ", 2) for line in self.reader.lines()]
        assert all(quality == "1" for quality, _, _ in rows)
        return [(topic, json.loads(payload)) for _, topic, payload in rows]

    def records(self):
        return [record for topic, record in self.messages() if not topic.endswith("/status")]


class Redis(Broker):
    scheme = "redis"

    def configure(self):
        file, key = certificate()
        Path("redis.conf").write_text(f"""
bind 127.0.0.1
port {self.port}
tls-port {self.tls_port}
tls-cert-file "{file}"
tls-key-file "{key}"
tls-auth-clients no
appendonly yes
user {USER} on >{PASSWORD} ~site +xadd
""")
        return Process("redis-server", "redis.conf", port=self.port)

    def records(self):
        reply = command("redis-cli", "-p", self.port, "--json", "XRANGE", "site", "-", "+").stdout
        return [json.loads(fields[3]) for _, fields in json.loads(reply)]


class Kafka(Broker):
    scheme = "kafka"

    def configure(self):
        if not shutil.which("java") or not shutil.which("mvn"):
            unavailable("a Kafka broker needs java and mvn")
        jars = ROOT / "build/kafka"
        if not jars.exists():
            partial = f"{jars}.{os.getpid()}"
            pom = ROOT / "tests/e2e/live/kafka.pom.xml"
            goal = ("dependency:copy-dependencies", f"-DoutputDirectory={partial}")
            command("mvn", "--quiet", "--batch-mode", "--file", pom, *goal, timeout=600)
            os.rename(partial, jars)
        quick = ("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xmx512m")
        self.java = ("java", *quick, "-cp", f"{jars}/*")
        file, key = certificate()
        Path("kafka.pem").write_text(key.read_text() + file.read_text())
        control = free_port()
        listeners = f"PLAINTEXT://127.0.0.1:{self.port},SASL_SSL://127.0.0.1:{self.tls_port}"
        login = "org.apache.kafka.common.security.plain.PlainLoginModule required"
        Path("kafka.properties").write_text(f"""
process.roles=broker,controller
node.id=1
controller.quorum.voters=1@127.0.0.1:{control}
controller.listener.names=CONTROLLER
listeners={listeners},CONTROLLER://127.0.0.1:{control}
listener.security.protocol.map=PLAINTEXT:PLAINTEXT,SASL_SSL:SASL_SSL,CONTROLLER:PLAINTEXT
log.dirs=kafka
sasl.enabled.mechanisms=PLAIN
listener.name.sasl_ssl.plain.sasl.jaas.config={login} user_{USER}="{PASSWORD}";
ssl.keystore.type=PEM
ssl.keystore.location=kafka.pem
offsets.topic.replication.factor=1
offsets.topic.num.partitions=1
log.cleaner.dedupe.buffer.size=2097152
""")
        storage = ("format", "-t", "dmlkZXR0ZS10ZXN0LWlkIQ", "-c", "kafka.properties")
        command(*self.java, "kafka.tools.StorageTool", *storage)
        self.reader = None
        return Process(*self.java, "kafka.Kafka", "kafka.properties", port=self.port)

    def records(self):
        if not self.reader:
            where = ("--bootstrap-server", f"127.0.0.1:{self.port}", "--topic", "site")
            start = ("--partition", 0, "--offset", "earliest")
            consumer = "org.apache.kafka.tools.consumer.ConsoleConsumer"
            self.reader = Process(*self.java, consumer, *where, *start).start()
        return [json.loads(line) for line in self.reader.lines()]
