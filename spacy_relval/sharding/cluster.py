"""A job's shards on Ray Data. They are read from the driver's disk and their results come back
to it, so the nodes need no shared folder; each needs this package and the model."""

import logging
import os
import secrets
import site
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch

from ..errors import RelvalError
from .shards import Cluster, Job, Work, pack, unpack

RETRIES = 3
"""How often a shard is tried again after its worker has died."""


def run_on_ray(job: Job, files: Sequence[str], cluster: Cluster) -> Iterator[tuple[str, bytes]]:
    """Yield each file's name and its packed result, as they finish."""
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
        rows = (
            ray.data.from_items([{"file": file} for file in files], override_num_blocks=len(files))
            .map(_read, compute=ray.data.TaskPoolStrategy(size=1), num_cpus=0, label_selector=here)
            .map(
                _Worker,
                fn_constructor_args=(job,),
                compute=ray.data.ActorPoolStrategy(size=size),
                num_cpus=1,
                num_gpus=int(cluster.gpu),
                max_task_retries=RETRIES,
            )
        )
        try:
            for batch in rows.iter_batches(
                batch_size=None, batch_format="pyarrow", prefetch_batches=0
            ):
                for row in batch.to_pylist():
                    if row["error"]:
                        raise RelvalError(row["error"])
                    yield row["file"], row["result"]
        except ray.exceptions.RayError as error:
            cause = str(error).strip().splitlines()[-1]
            raise RelvalError(
                f"Ray failed ({cause}); a rerun goes on from the finished shards"
            ) from None


def _read(row: dict[str, Any]) -> dict[str, Any]:
    return {**row, "shard": Path(row["file"]).read_bytes()}


class _Worker:
    def __init__(self, job: Job) -> None:
        torch.set_num_threads(1)
        self.job = job
        self.work: Work | None = None

    def __call__(self, row: dict[str, Any]) -> dict[str, Any]:
        """What the user can mend goes back as a message, and not as Ray's traceback."""
        try:
            self.work = self.work or self.job.start()
            return {
                "file": row["file"],
                "result": pack(self.work(unpack(row["shard"]))),
                "error": "",
            }
        except RelvalError as error:
            return {"file": row["file"], "result": b"", "error": str(error)}


@contextmanager
def private_ray() -> Iterator[dict[str, str]]:
    """The environment for a Ray that listens on loopback, asks for a token and calls nobody.

    With its usage reports off, Ray's head still asks the clouds' metadata addresses where it runs,
    unless its home folder has a cluster's config. So it gets a home with an empty one.
    """
    with tempfile.TemporaryDirectory() as home:
        Path(home, "ray_bootstrap_config.yaml").write_text("{}")
        yield {
            "HOME": home,
            "PYTHONUSERBASE": site.getuserbase(),
            "RAY_AUTH_MODE": "token",
            "RAY_AUTH_TOKEN": secrets.token_hex(32),
            "RAY_USAGE_STATS_ENABLED": "0",
            "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # on any system, 0 means loopback
        }


@contextmanager
def _connected(address: str | None) -> Iterator[Any]:
    with private_ray() as private:
        own = {} if address else private
        with _environment({"RAY_USAGE_STATS_ENABLED": "0", **own}, restore=["HOME"]) as home:
            try:
                import ray
                import ray.data
            except ImportError:
                raise RelvalError("Ray is not installed: pip install 'ray[data]'") from None
            local: dict[str, Any] = {"include_dashboard": False, "runtime_env": {"env_vars": home}}
            try:
                ray.init(address or "local", logging_level=logging.ERROR, **(local if own else {}))
            except (ConnectionError, ValueError) as error:
                cause = " ".join(str(error).split()[:30])
                raise RelvalError(
                    f"Can't reach Ray at {address or 'this machine'}: {cause}"
                ) from None
        try:
            yield ray
        finally:
            ray.shutdown()


@contextmanager
def _environment(values: dict[str, str], restore: Sequence[str]) -> Iterator[dict[str, str]]:
    """Set these variables. Those to `restore` get back the values that are yielded."""
    before = {key: os.environ[key] for key in restore if key in os.environ}
    os.environ.update(values)
    try:
        yield before
    finally:
        os.environ.update(before)
