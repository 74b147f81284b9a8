"""Unlabelled text to an encoder folder, by Matching the Blanks."""

import math
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tqdm import tqdm

from ...batching import by_size, first_within
from ...corpus.raw_text.files import read_texts
from ...errors import RelvalError
from ...files import replacing
from ...models.marker.blanks import MARKERS_FILE
from ...outputs import FolderKind, Output, guard
from ...sharding.shards import Shards
from ..labelling import SHARD_CHARACTERS
from ..ledger import scratch_database
from .statements import MAX_WORDS, MentionJob, Statements
from .trainer import BlanksSettings, BlanksTrainer

_FILES = {"config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json"}
_ENCODER = FolderKind(
    "a pretrained encoder of ours",
    lambda folder: {*_FILES, MARKERS_FILE} if (folder / MARKERS_FILE).exists() else None,
)


def pretrain_encoder(
    source: Path,
    output: Path,
    encoder: str,
    parser: str,
    settings: BlanksSettings,
    words: int,
    checkpoint_every: int,
) -> None:
    """Tagged text and the checkpoint are kept in OUTPUT.work."""
    work = output.resolve().with_name(f"{output.resolve().name}.work")
    guard([Output(output, _ENCODER), Output(work, None)], [source, encoder, parser])
    every = (text.text for text in read_texts(source))
    first = first_within(every, lambda text: len(text.split()), words or math.inf)
    texts = tqdm(first, unit="doc", disable=None)
    shards = Shards(work)
    results = shards.run(MentionJob(parser), by_size(texts, len, SHARD_CHARACTERS))
    counts: Counter[str] = Counter()

    def rows() -> Iterator[list[Any]]:
        for result in results:
            counts.update(result["counts"])
            yield from result["sentences"]

    with scratch_database(work) as database:
        statements = Statements(database, rows())
        shards.remove(keep_used=True)
        if statements.n_pairs < 2:
            raise RelvalError(
                f"{source} is too small to pretrain on: hardly a pair of nouns or names in it "
                "comes in two different sentences"
            )
        too_long = counts["sentences"] - counts["short"]
        print(
            f"Read {counts['short']:,} sentences; left out {too_long:,} of over {MAX_WORDS} words, "
            f"and {counts['unreadable']:,} paragraphs with an endless word"
        )
        print(f"{statements.n_pairs:,} pairs of mentions to match", flush=True)
        trainer = BlanksTrainer(encoder, statements, settings)
        checkpoint = work / "checkpoint.pt"
        if trainer.resume(checkpoint):
            print(f"Resuming after step {trainer.step:,}", flush=True)
        elif checkpoint.exists():
            print("Starting anew: the checkpoint is of other text or settings", flush=True)
        for matching, masked in trainer.train(checkpoint, checkpoint_every):
            print(
                f"step {trainer.step:>6,}  matching loss {matching:.3f}  word loss {masked:.3f}",
                flush=True,
            )
    with replacing(output) as new:
        trainer.save(new)
    checkpoint.unlink()
    print(f"Saved the encoder to {output}", flush=True)
