"""Throw-away OpenSearch nodes on loopback, for the demo, the tests and the benchmark.

    python deploy/node.py COMMAND...    run a command with GABARI_OPENSEARCH set to a new node
    python deploy/node.py               keep a node up until Ctrl-C

It uses Docker if an engine answers, else conda-forge's build, which micromamba installs once.
"""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple
from urllib.request import ProxyHandler, build_opener

VERSION = "3.5.0"
HEAP = "-Xms1g -Xmx1g"
SHORT_LIVED = "-XX:TieredStopAtLevel=1"
"""For Java: on a node that runs for minutes, its optimising compiler takes more time than it saves."""
SETTINGS = {
    "indices.query.bool.max_clause_count": "1000000",
    # A laptop's disk is often over 90% full, at which a node would take no index.
    "cluster.routing.allocation.disk.threshold_enabled": "false",
}
NO_INSIGHTS = {f"search.insights.top_queries.{by}.enabled": "false" for by in ("latency", "cpu", "memory")}
"""The image has a plugin that would keep the text of queries. conda-forge's build has none."""
IMAGE = f"opensearchproject/opensearch:{VERSION}"
START_SECONDS = 300
AS_ROOT = hasattr(os, "geteuid") and os.geteuid() == 0


class Unavailable(Exception):
    """There is no way to run OpenSearch on this machine."""


class NotStarted(Exception):
    """A node ended or hung before it answered."""


class Node(NamedTuple):
    url: str
    process: subprocess.Popen[bytes]
    log: Path


def free_ports(count: int) -> list[int]:
    with ExitStack() as stack:
        return [
            stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(count)
        ]


def _docker(*words: str) -> bool:
    """Whether Docker is there and this command of it succeeds."""
    if not shutil.which("docker"):
        return False
    return subprocess.run(["docker", *words], capture_output=True).returncode == 0


def _download(what: str, command: list[Any]) -> None:
    if subprocess.run(command, stdout=sys.stderr).returncode:
        raise Unavailable(f"{what} could not be downloaded. The first start needs a connection")


def installed() -> Path:
    """The conda environment that holds OpenSearch. Root's lies where the nodes' user can read it."""
    usual = Path("/opt/gabari-opensearch") if AS_ROOT else Path.home() / ".cache/gabari/opensearch"
    prefix = Path(os.environ.get("GABARI_OPENSEARCH_PREFIX", usual))
    if not (prefix / "bin/opensearch").exists():
        conda = shutil.which("micromamba") or shutil.which("mamba") or shutil.which("conda")
        if not conda:
            raise Unavailable("OpenSearch needs a running Docker engine, or micromamba on the PATH")
        print(f"Installing OpenSearch {VERSION} into {prefix}.", file=sys.stderr)
        channel = ["--override-channels", "-c", "conda-forge"]
        _download("OpenSearch", [conda, "create", "-qy", "-p", prefix, *channel, f"opensearch={VERSION}"])
    (prefix / "libexec/opensearch/plugins").mkdir(exist_ok=True)  # a node needs it, and may not write here
    return prefix


@contextmanager
def _running(command: list[Any], url: str, folder: Path, **options: Any) -> Iterator[Node]:
    """Start a node, with its output in the folder, and stop it after the block."""
    with (folder / "output").open("wb") as log:
        process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, **options)
    try:
        yield Node(url, process, folder / "output")
    finally:
        process.terminate()
        with suppress(subprocess.TimeoutExpired):
            process.wait(30)
        process.kill()


def _wait_until_ready(nodes: list[Node]) -> None:
    health = f"{nodes[0].url}/_cluster/health?wait_for_status=green&wait_for_nodes={len(nodes)}&timeout=2s"
    deadline = time.monotonic() + START_SECONDS
    while True:
        with suppress(OSError), build_opener(ProxyHandler({})).open(health, timeout=10):
            return
        for node in nodes:
            if node.process.poll() is not None or time.monotonic() > deadline:
                raise NotStarted(f"OpenSearch did not start:\n{node.log.read_text()[-3000:]}")
        time.sleep(0.3)


def _configure(folder: Path, home: Path, settings: dict[str, Any]) -> None:
    shutil.copytree(home / "config", folder)
    options = (folder / "jvm.options").read_text()
    (folder / "jvm.options").write_text(options.replace("logs/", f"{folder}/"))
    paths = {"path.data": str(folder / "data"), "path.logs": str(folder / "logs")}
    (folder / "opensearch.yml").write_text(json.dumps(SETTINGS | paths | settings))


@contextmanager
def native(count: int = 1, java: str = HEAP) -> Iterator[list[Node]]:
    """A cluster of conda-forge's build. OpenSearch refuses to run as root, so root starts it as nobody."""
    prefix, ports = installed(), free_ports(2 * count)
    seeds = [f"127.0.0.1:{port}" for port in ports[count:]]
    names = [f"127.0.0.1:{port}" for port in ports[:count]]
    with ExitStack() as stack:
        nodes = []
        for n in range(count):
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="gabari-node-")))
            settings = {
                "network.host": "127.0.0.1",
                "http.port": ports[n],
                "transport.port": ports[count + n],
                "node.name": names[n],
                "discovery.seed_hosts": seeds,
                "cluster.initial_cluster_manager_nodes": names,
            }
            _configure(folder / "config", prefix / "libexec/opensearch", settings)
            if AS_ROOT:
                for path in [folder, *folder.rglob("*")]:
                    shutil.chown(path, "nobody")
            env = {
                "PATH": os.defpath,
                "OPENSEARCH_JAVA_HOME": str(prefix / "lib/jvm"),
                "OPENSEARCH_JAVA_OPTS": java,
                "OPENSEARCH_PATH_CONF": str(folder / "config"),
                "OPENSEARCH_TMPDIR": str(folder),
            }
            user = {"user": "nobody", "group": 65534, "extra_groups": []} if AS_ROOT else {}
            url = f"http://{names[n]}"
            running = _running([prefix / "bin/opensearch"], url, folder, cwd=folder, env=env, **user)
            nodes.append(stack.enter_context(running))
        _wait_until_ready(nodes)
        yield nodes


@contextmanager
def _container(java: str) -> Iterator[list[Node]]:
    (port,) = free_ports(1)
    env = {
        **SETTINGS,
        **NO_INSIGHTS,
        "discovery.type": "single-node",
        "DISABLE_SECURITY_PLUGIN": "true",
        "DISABLE_INSTALL_DEMO_CONFIG": "true",
        "OPENSEARCH_JAVA_OPTS": java,
    }
    if not _docker("image", "inspect", IMAGE):
        _download(IMAGE, ["docker", "pull", IMAGE])
    command = ["docker", "run", "--rm", "--init", f"--publish=127.0.0.1:{port}:9200"]
    command += [*(f"--env={name}={value}" for name, value in env.items()), IMAGE]
    with (
        tempfile.TemporaryDirectory() as folder,
        _running(command, f"http://127.0.0.1:{port}", Path(folder)) as node,
    ):
        _wait_until_ready([node])
        yield [node]


@contextmanager
def single(java: str = HEAP) -> Iterator[str]:
    """The URL of one new node, which runs with these options for Java."""
    with _container(java) if _docker("info") else native(1, java) as (node,):
        yield node.url


def main(command: list[str]) -> int | str:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    print("Starting an OpenSearch node.", file=sys.stderr)
    try:
        with single() as url:
            if command:
                return subprocess.run(command, env=os.environ | {"GABARI_OPENSEARCH": url}).returncode
            print(f"export GABARI_OPENSEARCH={url}", flush=True)
            signal.pause()
    except (Unavailable, NotStarted, FileNotFoundError) as error:
        return f"error: {error}"
    except KeyboardInterrupt:
        pass
    return 130


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
