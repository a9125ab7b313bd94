import json
import os
import subprocess
import sys
import threading
from importlib.util import find_spec

import pytest

from tests.arena.actors import OWN_SUITE, every_role
from tests.models.server import serve
from toprope.arena.pools import LocalPool

needs_ray = pytest.mark.skipif(find_spec("ray") is None, reason="needs the ray extra")

CLUSTER = """
import ray, sys
print(ray.init("local", num_cpus=2, include_dashboard=False, object_store_memory=80_000_000)["gcs_address"], flush=True)
sys.stdin.read()
"""


def test_the_local_pool_keeps_the_order_and_its_bound():
    pair, threads = threading.Barrier(2, timeout=60), set()

    def work(number):
        threads.add(threading.get_ident())
        pair.wait()
        return -number

    assert list(LocalPool(2).map(work, range(8))) == [-number for number in range(8)]
    assert len(threads) == 2


@pytest.fixture
def cluster(home, monkeypatch):
    """A real Ray cluster that stays on the loopback interface."""
    monkeypatch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")
    monkeypatch.setenv("RAY_USAGE_STATS_ENABLED", "0")
    # Without this file, Ray asks the cloud's metadata service where it is running.
    (home / "ray_bootstrap_config.yaml").write_text("{}")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", CLUSTER], **pipes) as head:
        yield head.stdout.readline().strip()


@needs_ray
def test_ray_gives_the_local_pools_results_though_a_worker_is_killed(cluster, toprope, tmp_path):
    toprope("init", tmp_path / "h")

    def scored(name, *options):
        models = ["--agent", "mock", "--judge", "mock", "--judge-all", "--base-url", server.url]
        files = ["--harness", tmp_path / "h", "--cache", tmp_path / name, "--save-runs", tmp_path / f"{name}.jsonl"]
        command = [sys.executable, "-m", "toprope", "eval", OWN_SUITE, "--json", "--workers", "2", *options]
        return subprocess.run([*command, *models, *files], capture_output=True, text=True)

    with serve(every_role) as server:
        here = scored("local")
        there = scored("ray", "--ray", cluster, "-o", f"fuse={tmp_path / 'killed'}")
        broke = scored("broke", "--ray", cluster, "--budget-tokens", "1", "--conditions", "clean")

    assert there.returncode == 0, there.stderr
    with pytest.raises(ProcessLookupError):
        os.kill(int((tmp_path / "killed").read_text()), 0)
    timed = {"latency": None, "usage": None}
    assert json.loads(there.stdout) | timed == json.loads(here.stdout) | timed
    assert json.loads(there.stdout)["episodes"] == 6
    assert (tmp_path / "ray.jsonl").read_text() == (tmp_path / "local.jsonl").read_text()
    assert (broke.returncode, broke.stderr.splitlines()[-1][:35]) == (2, "Error: The budget of 1 tokens is sp")


@needs_ray
def test_no_cluster_is_started_unasked(toprope):
    result = toprope("eval", OWN_SUITE, "--agent", "scripted", "--ray", "local")
    assert (result.exit_code, "ray start --head" in result.stderr) == (2, True)
