from pathlib import Path

import typer

from spacy_relval_plugin.settings import Settings

from ..corpus.preparation import find_text
from ..distant.blanks.pretraining import pretrain_encoder
from ..distant.blanks.trainer import BlanksSettings
from ..distant.parser import DEFAULT_PARSER
from ..pipeline.loading import use_gpu
from ._options import ASSETS, GPU_ID, TEXT

_DEFAULT = BlanksSettings()


def pretrain(
    text: str = TEXT,
    output: Path = typer.Argument(help="The encoder's folder."),
    encoder: str = typer.Option("", help=f"The one to start from, if not {Settings.encoder}."),
    steps: int = typer.Option(_DEFAULT.steps, min=0, help="0 only makes the folder."),
    batch: int = typer.Option(_DEFAULT.batch, help="Statements a step."),
    learn_rate: float = typer.Option(_DEFAULT.learn_rate),
    blank: float = typer.Option(_DEFAULT.blank, help="The chance that a mention is hidden."),
    word_loss: float = typer.Option(_DEFAULT.word_loss, help="The masked-word loss's weight."),
    words: int = typer.Option(0, min=0, help="Read only this many words; 0 reads all."),
    checkpoint_every: int = typer.Option(100, min=1, help="Steps between two checkpoints."),
    parser: str = typer.Option(DEFAULT_PARSER, help="The pipeline that tags."),
    assets: Path | None = ASSETS,
    seed: int = typer.Option(_DEFAULT.seed),
    gpu_id: int = GPU_ID,
) -> None:
    """Pretrain an encoder on raw text, by Matching the Blanks. A rerun resumes."""
    if not steps:
        print("No steps are asked for, so nothing is pretrained.")
        output.mkdir(parents=True, exist_ok=True)
        return
    settings = BlanksSettings(steps, batch, learn_rate, blank, word_loss, seed)
    use_gpu(gpu_id)
    source, encoder = find_text(text, assets), encoder or Settings.encoder
    pretrain_encoder(source, output, encoder, parser, settings, words, checkpoint_every)
