"""A job's shards on Ray Data. They are read from the driver's disk and their results come back
to it, so the nodes need no shared folder; each needs this package and the model."""

import logging
import os
import secrets
import site
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from unittest.mock import patch

import torch

from ..errors import RelvalError
from .shards import Cluster, Job, Work, pack, unpack

RETRIES = 3
"""How often a shard is tried again after its worker has died."""
CLAIM_SECONDS = 15
"""How long a killed run's claim on the cluster lasts; a live run renews it every 10 seconds. Under
Ray Data's own 180, the next run gets no share of the cluster, and crawls."""
_HOMES = ("HOME", "USERPROFILE")
_TOKEN = secrets.token_hex(32)
"""One for the whole process, since Ray goes on using the first token that it has read."""


def run_on_ray(job: Job, files: Sequence[str], cluster: Cluster) -> Iterator[tuple[str, bytes]]:
    """Yield each file's name and its packed result, as they finish."""

    # Defined here, these two are pickled whole, so that their processes needn't import torch.
    def read(row: dict[str, Any]) -> dict[str, Any]:
        return {**row, "shard": Path(os.fsdecode(row["file"])).read_bytes()}

    class Attempts:
        """Ray Data tries a shard again for ever, and from 2.64 on takes no limit."""

        def __init__(self) -> None:
            self.counts: Counter[bytes] = Counter()

        def add(self, file: bytes) -> int:
            self.counts[file] += 1
            return self.counts[file]

    with _connected(cluster.address) as ray:
        resource = "GPU" if cluster.gpu else "CPU"
        available = int(ray.cluster_resources().get(resource, 0))
        if not available:
            raise RelvalError(f"Ray has no {resource} to work on")
        context = ray.data.DataContext.get_current()
        context.enable_progress_bars = context.print_on_execution_start = False
        context.enable_auto_log_stats = False
        logging.getLogger("ray.data").setLevel(logging.ERROR)
        here = {"ray.io/node-id": ray.get_runtime_context().get_node_id()}
        size = min(cluster.workers or available, available, len(files))
        attempts = ray.remote(Attempts).options(num_cpus=0, label_selector=here).remote()
        items = [{"file": os.fsencode(file)} for file in files]  # Arrow's strings must be UTF-8
        rows = (
            ray.data.from_items(items, override_num_blocks=len(files))
            .map(read, compute=ray.data.TaskPoolStrategy(size=1), num_cpus=0, label_selector=here)
            .map(
                _Worker,
                fn_constructor_args=(job, attempts),
                compute=ray.data.ActorPoolStrategy(size=size),
                num_cpus=1,
                num_gpus=int(cluster.gpu),
            )
        )
        try:
            for batch in rows.iter_batches(
                batch_size=None, batch_format="pyarrow", prefetch_batches=0
            ):
                for row in batch.to_pylist():
                    if row["failed"]:
                        raise RelvalError(unpack(row["result"]))
                    yield os.fsdecode(row["file"]), row["result"]
        except ray.exceptions.RayError as error:
            cause = str(error).strip().splitlines()[-1]
            raise RelvalError(
                f"Ray failed ({cause}); a rerun goes on from the finished shards"
            ) from None


class _Worker:
    def __init__(self, job: Job, attempts: Any) -> None:
        torch.set_num_threads(1)
        self.job, self.attempts = job, attempts
        self.work: Work | None = None

    def __call__(self, row: dict[str, Any]) -> dict[str, Any]:
        """What the user can mend goes back as a message, and not as Ray's traceback."""
        import ray

        try:
            if ray.get(self.attempts.add.remote(row["file"])) > 1 + RETRIES:
                raise RelvalError(
                    f"{1 + RETRIES} workers died on the same shard, perhaps for lack of memory: "
                    "try fewer --workers; a rerun goes on from the finished shards"
                )
            self.work = self.work or self.job.start()
            result, failed = self.work(unpack(row["shard"])), False
        except RelvalError as error:
            result, failed = str(error), True
        return {"file": row["file"], "result": pack(result), "failed": failed}


@contextmanager
def private_ray() -> Iterator[dict[str, str]]:
    """The environment for a Ray that listens on loopback, asks for a token and calls nobody.

    With its usage reports off, Ray's head still asks the clouds' metadata addresses where it runs,
    unless its home folder has a cluster's config. So it gets a home with an empty one.
    """
    with tempfile.TemporaryDirectory() as home:
        Path(home, "ray_bootstrap_config.yaml").write_text("{}")
        yield {
            **dict.fromkeys(_HOMES, home),
            "PYTHONUSERBASE": site.getuserbase(),
            "RAY_AUTH_MODE": "token",
            "RAY_AUTH_TOKEN": _TOKEN,
            "RAY_USAGE_STATS_ENABLED": "0",
            "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # on any system, 0 means loopback
        }


@contextmanager
def _connected(address: str | None) -> Iterator[Any]:
    """Afterwards the environment is as it was."""
    homes = {key: os.environ.get(key, os.path.expanduser("~")) for key in _HOMES}
    with private_ray() as private, patch.dict(os.environ, RAY_USAGE_STATS_ENABLED="0"):
        os.environ.setdefault("RAY_DATA_AUTOSCALING_REQUEST_EXPIRE_TIME_S", str(CLAIM_SECONDS))
        local: dict[str, Any] = {}
        if not address:
            os.environ.update(private)
            local = {"include_dashboard": False, "runtime_env": {"env_vars": homes}}
        try:
            import ray
            import ray.data
        except ImportError:
            raise RelvalError("Ray is not installed: pip install 'ray[data]'") from None
        try:
            ray.init(address or "local", logging_level=logging.ERROR, **local)
        except (ConnectionError, ValueError) as error:
            cause = " ".join(str(error).split()[:30])
            raise RelvalError(f"Can't reach Ray at {address or 'this machine'}: {cause}") from None
        try:
            os.environ.update(homes)  # only Ray's own processes keep the private one
            yield ray
        finally:
            ray.shutdown()
