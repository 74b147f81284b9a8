"""Letter case for `ner`, which an uncased encoder throws away."""

from spacy.ml.featureextractor import FeatureExtractor
from spacy.tokens import Doc
from spacy.util import registry
from thinc.api import Model
from thinc.layers import HashEmbed, LayerNorm, Maxout, chain, concatenate, expand_window, with_array
from thinc.types import Floats2d

from .long_docs import in_chunks


@registry.architectures("spacy_relval.WithWordShape.v1")
def with_word_shape(
    tok2vec: Model[list[Doc], list[Floats2d]], width: int = 48
) -> Model[list[Doc], list[Floats2d]]:
    """Join to the vectors of `tok2vec` the shapes (`Xxxx`, `dd`) of each token and its neighbours.

    `ner` doesn't look ahead, so it needs the next token's shape to end a mention. The vectors are
    normalised, since at a transformer's learning rate small ones would stay too small to count.
    """
    from .encoder import take_over  # it imports transformers, which takes seconds

    take_over(tok2vec)
    embed: Model = with_array(HashEmbed(width, 1000, column=0, seed=1))
    mix: Model = chain(expand_window(1), Maxout(width, 3 * width, nP=2, normalize=True))
    shapes: Model = chain(FeatureExtractor(["SHAPE"]), embed, with_array(mix, pad=1))
    return concatenate(in_chunks(tok2vec, with_array(LayerNorm())), shapes)
