"""On a Ray of two nodes that listen on loopback, with its usage reports off."""

import os
import signal
import subprocess
import sys
import time

import prose
import psutil
import pytest
import srsly
import toy

from spacy_relval.sharding.cluster import private_ray

CLUSTER = """
import sys
from ray.cluster_utils import Cluster
cluster = Cluster()
for _ in range(2):
    cluster.add_node(num_cpus=1, include_dashboard=False, object_store_memory=200_000_000)
print("ADDRESS", cluster.address, flush=True)
sys.stdin.read()
cluster.shutdown()
"""
SMALL_SHARDS = """
import sys
from spacy_relval import cli
from spacy_relval.distant import corpus
from spacy_relval.inference import extraction
extraction.SHARD_CHARACTERS = corpus.SHARD_CHARACTERS = 2000
cli.main(sys.argv[1:])
"""
TOY_JOB = """
import os, pathlib, sys
from spacy_relval import RelvalError
from spacy_relval.sharding.shards import Cluster, Shards

folder = pathlib.Path(sys.argv[1])

class Job:
    def fingerprint(self):
        return ""

    def start(self):
        def work(items):
            if items == ["die"]:
                with (folder / "deaths").open("a") as deaths:
                    deaths.write("x")
                os._exit(1)
            return [os.path.isdir(os.environ["HOME"]) and os.environ["HOME"] for _ in items]
        return work

def run(*shards):
    return list(Shards(folder / "caf\\udce9", Cluster(*sys.argv[2:], workers=1)).run(Job(), shards))
"""
PATIENCE = 1200
"""In seconds. It only ends a hang: a busy machine may take any time."""
# At Ray's own low priority, its workers would starve beside the other tests.
os.environ.update(RAY_worker_niceness="0")


@pytest.fixture(scope="module")
def env():
    with private_ray() as private:
        yield os.environ | private | {"RAY_raylet_start_wait_time_s": str(PATIENCE)}


@pytest.fixture(scope="module")
def cluster(env):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", CLUSTER], env=env, text=True, **pipes) as nodes:
        address = next(line for line in nodes.stdout if line.startswith("ADDRESS")).split()[1]
        yield address, psutil.Process(nodes.pid)


@pytest.fixture
def start(env, monkeypatch, tmp_path_factory):
    """Starts a command in a process of its own. This process cuts its shards as small, and has one
    thread as a worker does: more would round a score's last digits differently."""
    for module in ("inference.extraction", "distant.corpus"):
        monkeypatch.setattr(f"spacy_relval.{module}.SHARD_CHARACTERS", 2000)

    def run(*args, env=env, script=SMALL_SHARDS):
        log = tmp_path_factory.mktemp("driver") / "stderr"  # a pipe that nobody reads fills up
        with log.open("wb") as errors:
            command = [sys.executable, "-c", script, *map(str, args)]
            started.append(subprocess.Popen(command, env=env, stderr=errors))
        started[-1].log = log
        return started[-1]

    started = []
    yield run
    for process in started:
        process.terminate()


def finish(process):
    process.wait(PATIENCE)
    errors = process.log.read_text()
    assert process.returncode == 0, errors
    return errors


def wait_for(condition, process, pause=0.02):
    deadline = time.monotonic() + PATIENCE
    while not (found := condition()):
        assert process.poll() is None and time.monotonic() < deadline
        time.sleep(pause)
    return found


def workers(nodes):
    found = []
    for process in nodes.children(recursive=True):
        try:
            found += [process] if "_Worker" in " ".join(process.cmdline()[:1]) else []
        except psutil.Error:
            continue
    return found


def test_a_killed_worker_and_driver_lose_and_repeat_nothing(
    relval, start, cluster, pipeline_folder, tmp_path
):
    address, nodes = cluster
    srsly.write_jsonl(tmp_path / "in.jsonl", [{"text": row["text"]} for row in toy.rows(2400)])
    command = "extract", pipeline_folder, tmp_path / "in.jsonl", "-o"
    relval(*command, tmp_path / "alone.jsonl")
    command = *command, tmp_path / "out.jsonl", "--ray-address", address

    def done():
        return set((tmp_path / "out.jsonl.shards").glob("*.out.gz"))

    driver = start(*command)
    running = wait_for(lambda: len(found := workers(nodes)) == 2 and found, driver, pause=0.3)
    wait_for(done, driver)
    assert len({worker.ppid() for worker in running}) == 2
    running[0].kill()
    before = len(done())
    wait_for(lambda: len(done()) > before + 3, driver)
    driver.send_signal(signal.SIGKILL)
    driver.wait()
    finished = len(done())
    assert not (tmp_path / "out.jsonl").exists()

    assert f"Took {finished} finished shards" in finish(start(*command))
    assert (tmp_path / "out.jsonl").read_text() == (tmp_path / "alone.jsonl").read_text()
    assert not (tmp_path / "out.jsonl.shards").exists()


def test_distant_on_the_cluster(relval, start, cluster, parser, wordnet, tmp_path):
    tree = prose.save_gigaword(tmp_path / "gigaword", 30)
    options = "--seeds", f"{wordnet},attributes", "--parser", parser
    relval("distant", tree, tmp_path / "alone", *options)
    finish(start("distant", tree, tmp_path / "out", *options, "--ray-address", cluster[0]))
    for name in ("train.spacy", "test.spacy", "distant.json"):
        assert (tmp_path / "out" / name).read_bytes() == (tmp_path / "alone" / name).read_bytes()


def test_a_shard_that_kills_every_worker_ends_the_run(start, cluster, tmp_path):
    script = (
        TOY_JOB + "try: run(['die'])\nexcept RelvalError as error: print(error, file=sys.stderr)"
    )
    errors = finish(start(tmp_path, cluster[0], script=script))
    assert "4 workers died on the same shard" in errors and "deprecated" not in errors
    assert (tmp_path / "deaths").read_text() == "xxxx"


def test_a_local_ray_takes_empty_shards_and_leaves_the_environment_as_it_was(start, tmp_path):
    checks = """
before, home = dict(os.environ), os.path.expanduser("~")
assert run() == []
assert run([], [1]) == [[], [home]]
assert run([2]) == [[home]]
assert dict(os.environ) == before, dict(os.environ).items() ^ before.items()
"""
    env = {key: value for key, value in os.environ.items() if key != "HOME"}
    finish(start(tmp_path, env=env | {"RAY_AUTH_TOKEN": "mine"}, script=TOY_JOB + checks))


def test_a_private_ray_has_its_own_home_on_any_system():
    with private_ray() as private:
        for key in ("HOME", "USERPROFILE"):
            assert os.listdir(private[key]) == ["ray_bootstrap_config.yaml"]


def test_validate_on_a_local_ray_that_listens_on_loopback(relval, start, pipeline_folder, tmp_path):
    srsly.write_jsonl(tmp_path / "in.jsonl", toy.rows(200))
    command = "validate", tmp_path / "in.jsonl", "--model", pipeline_folder, "-o"
    relval(*command, tmp_path / "alone.jsonl")
    driver = start(*command, tmp_path / "out.jsonl", "--ray", "--workers", 1, env=os.environ)
    family = psutil.Process(driver.pid)
    wait_for(lambda: workers(family), driver, pause=0.3)
    pids = {family.pid, *(child.pid for child in family.children(recursive=True))}
    listening = {
        each.laddr.ip.removeprefix("::ffff:")
        for each in psutil.net_connections("tcp")
        if each.pid in pids and each.status == psutil.CONN_LISTEN
    }
    finish(driver)
    assert listening == {"127.0.0.1"}
    assert (tmp_path / "out.jsonl").read_text() == (tmp_path / "alone.jsonl").read_text()
