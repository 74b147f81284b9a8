"""Set design articles aside before adapting, so that the adapted model can be judged on new text.

python benchmarks/design_split.py DIR/design OUT    # OUT/design/, OUT/dev.jsonl, OUT/test.jsonl
"""

import random
from pathlib import Path

import srsly
import typer

from spacy_relval.corpus.raw_text.files import read_texts


def main(design: Path, output: Path, dev: int = 14, test: int = 28):
    """Only articles are held out: the books' chapters would leak into each other."""
    texts = [{"id": text.id, "text": text.text} for text in read_texts(design)]
    articles = [text for text in texts if not text["id"].startswith("gutenberg")]
    held = random.Random(0).sample(articles, dev + test)
    (output / "design").mkdir(parents=True, exist_ok=True)
    srsly.write_jsonl(output / "dev.jsonl", held[:dev])
    srsly.write_jsonl(output / "test.jsonl", held[dev:])
    srsly.write_jsonl(output / "design/train.jsonl", (text for text in texts if text not in held))


if __name__ == "__main__":
    typer.run(main)
