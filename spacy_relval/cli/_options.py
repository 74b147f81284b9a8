"""Arguments that several commands share."""

from typing import Any

import typer

from ..errors import RelvalError
from ..sharding.shards import Cluster

MODEL = typer.Argument(help="An installed pipeline's name, or a pipeline's folder.")
GPU_ID = typer.Option(-1, help="The GPU to use; -1 is the CPU.")
THRESHOLD = typer.Option(None, help="The validity from which a triplet is valid.")
PRECISION = typer.Option(None, help="Take the threshold that gave this on development data.")
OUTPUT = typer.Option(None, "--output", "-o", help="JSONL file, or -. Without it: a table.")
TEXT = typer.Argument(help="A .txt, JSONL or Gigaword file, a folder of them, or -.")
ASSETS = typer.Option(None, help="A project's folder in which to look names up.")
RAY = typer.Option(False, "--ray", help="Share the work out on Ray, started on this machine.")
RAY_ADDRESS = typer.Option(None, help="Use the running cluster at this address, or auto.")
WORKERS = typer.Option(0, min=0, help="Ray's workers; 0: one for each CPU, or each GPU.")
NEGATIVE_LABEL = typer.Option([], help="A label that means no relation. Repeat it, or use commas.")
AIMED_PRECISION = typer.Option(0.0, help="The precision to aim for; 0 aims for the best F1.")


def cluster(
    ray: bool, address: str | None, workers: int, gpu_id: int
) -> tuple[Cluster | None, int]:
    """With the GPU for the job to use: a worker of Ray's sees only its own."""
    needs("--workers", workers, "--ray or --ray-address", ray or address)
    if address and "://" in address:
        raise RelvalError("--ray-address is HOST:PORT or auto: run this on a node of the cluster")
    if not (ray or address):
        return None, gpu_id
    return Cluster(address, workers, gpu_id >= 0), min(gpu_id, 0)


def needs(option: str, value: Any, other: str, other_value: Any) -> None:
    if value and not other_value:
        raise RelvalError(f"{option} has no effect without {other}")
