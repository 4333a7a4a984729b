"""Fetch Apache Kafka and run it on loopback. The tests and benchmarks start their brokers here too."""

import argparse
import os
import random
import re
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Self

import platformdirs
from filelock import FileLock

ARTIFACTS = "org.apache.kafka:kafka_2.13:4.4.0+org.slf4j:slf4j-simple:1.7.36"
HOST = "127.0.0.1"

_CLUSTER_ID = "c2VjdG9yd2lyZS1kZXYtMQ"
_JAVA_OPTIONS = (
    "-Xmx512m",
    "-XX:+UseSerialGC",
    "-XX:TieredStopAtLevel=1",
    "-XX:-UsePerfData",
    "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn",
    "-Dorg.slf4j.simpleLogger.log.kafka.server.KafkaRaftServer=info",
    "-Dorg.slf4j.simpleLogger.showDateTime=true",
)
_START_SECONDS = 240


def missing_java() -> str | None:
    """Why Kafka cannot run here, if it cannot."""
    if not shutil.which("java"):
        return "Kafka needs Java 17 or later, and there is no `java` on the PATH"
    said = subprocess.run(["java", "-version"], capture_output=True, text=True).stderr
    if not (version := re.search(r'version "(\d+)', said)) or int(version[1]) < 17:
        return f"Kafka needs Java 17 or later, and `java -version` says: {said.partition(chr(10))[0]}"
    return None


def class_path() -> str:
    """Kafka's jars, fetched into the user's cache the first time."""
    import jgo

    cache = platformdirs.user_cache_path("sectorwire", ensure_exists=True)
    with FileLock(cache / "kafka.lock"):
        return os.pathsep.join(map(str, jgo.build(ARTIFACTS, cache_dir=cache / "kafka").all_jars))


def free_port() -> int:
    """One below the range that the system hands out, so that it is still free after a restart."""
    while not _is_free(port := random.SystemRandom().randrange(12000, 30000)):
        pass
    return port


def _is_free(port: int) -> bool:
    try:
        socket.create_server((HOST, port)).close()
    except OSError:
        return False
    return True


class Broker:
    """One process that is both broker and controller."""

    def __init__(self, folder: Path, properties: Mapping[str, object], format_options: Sequence[str]):
        folder.mkdir(parents=True, exist_ok=True)
        self.process: subprocess.Popen[bytes] | None = None
        self._log = folder / "broker.log"
        self._config = folder / "server.properties"
        properties = {**properties, "log.dirs": folder.resolve() / "data"}
        self._config.write_text("".join(f"{name}={value}\n" for name, value in properties.items()))
        self._java = ["java", *_JAVA_OPTIONS, "-cp", class_path()]
        if not (folder / "data" / "meta.properties").exists():
            tool = ["kafka.tools.StorageTool", "format", "-t", _CLUSTER_ID, "-c", str(self._config)]
            done = subprocess.run([*self._java, *tool, *format_options], capture_output=True, text=True)
            if done.returncode:
                raise RuntimeError(f"Kafka could not format {folder}: {done.stderr or done.stdout}")

    def start(self) -> None:
        with self._log.open("wb") as log:
            command = [*self._java, "kafka.Kafka", str(self._config)]
            self.process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log)

    def wait_until_up(self) -> None:
        deadline = time.monotonic() + _START_SECONDS
        while b"Kafka Server started" not in (said := self._log.read_bytes()):
            if not self.process or self.process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"Kafka did not start:\n{said[-3000:].decode(errors='replace')}")
            time.sleep(0.1)

    def kill(self) -> None:
        if self.process:
            self.process.kill()
            self.process.wait()


class Cluster:
    """Brokers on loopback. `listeners` maps further listeners' names to their security protocols."""

    def __init__(
        self,
        folder: Path,
        size: int = 1,
        port: int | None = None,
        listeners: Mapping[str, str] | None = None,
        properties: Mapping[str, object] | None = None,
        format_options: Sequence[str] = (),
    ) -> None:
        protocols = {"PLAINTEXT": "PLAINTEXT", "CONTROLLER": "PLAINTEXT", **(listeners or {})}
        self._ports = {name: [free_port() for _ in range(size)] for name in protocols}
        if port:
            self._ports["PLAINTEXT"] = list(range(port, port + size))
        replicas = min(size, 3)
        shared = {
            "process.roles": "broker,controller",
            "controller.listener.names": "CONTROLLER",
            "inter.broker.listener.name": "PLAINTEXT",
            "controller.quorum.voters": ",".join(
                f"{node}@{HOST}:{port}" for node, port in enumerate(self._ports["CONTROLLER"])
            ),
            "listener.security.protocol.map": ",".join(f"{name}:{kind}" for name, kind in protocols.items()),
            "offsets.topic.num.partitions": 3,
            "offsets.topic.replication.factor": replicas,
            "transaction.state.log.num.partitions": 3,
            "transaction.state.log.replication.factor": replicas,
            "transaction.state.log.min.isr": min(replicas, 2),
            "group.initial.rebalance.delay.ms": 0,
            "group.min.session.timeout.ms": 1000,
            "log.cleaner.dedupe.buffer.size": 8 * 2**20,
            "log.index.size.max.bytes": 2**20,
            "num.network.threads": 2,
            "num.io.threads": 4,
            **(properties or {}),
        }
        self.brokers = [
            Broker(folder / str(node), shared | self._own_properties(node), format_options)
            for node in range(size)
        ]

    def servers(self, listener: str = "PLAINTEXT") -> str:
        return ",".join(f"{HOST}:{port}" for port in self._ports[listener])

    def start(self) -> None:
        for broker in self.brokers:
            broker.start()
        for broker in self.brokers:
            broker.wait_until_up()

    def kill(self) -> None:
        for broker in self.brokers:
            broker.kill()

    def __enter__(self) -> Self:
        try:
            self.start()
        except BaseException:
            self.kill()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()

    def _own_properties(self, node: int) -> dict[str, object]:
        listeners = ",".join(f"{name}://{HOST}:{ports[node]}" for name, ports in self._ports.items())
        return {"node.id": node, "listeners": listeners, "advertised.listeners": listeners}


def main() -> None:
    parser = argparse.ArgumentParser(prog="dev-kafka", description="Run Apache Kafka on loopback.")
    parser.add_argument("--port", type=int, default=9092, help="the first broker's port (default 9092)")
    parser.add_argument("--brokers", type=int, default=1, help="how many (default 1)")
    parser.add_argument("--data", type=Path, help="keep the topics in this folder (default: forget them)")
    options = parser.parse_args()
    if problem := missing_java():
        sys.exit(f"dev-kafka: {problem}")
    if not all(_is_free(options.port + node) for node in range(options.brokers)):
        sys.exit(f"dev-kafka: port {options.port} cannot be used; choose another with --port")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with (
            tempfile.TemporaryDirectory(prefix="dev-kafka-") as scratch,
            Cluster(options.data or Path(scratch), options.brokers, options.port) as cluster,
        ):
            print(f"Kafka is up. Use --kafka {cluster.servers()}; Ctrl-C stops it.", flush=True)
            os.wait()
            sys.exit("dev-kafka: a broker has stopped")
    except RuntimeError as error:
        sys.exit(f"dev-kafka: {error}")
    except KeyboardInterrupt:
        pass


if __name__ == "__main__":
    main()
