"""Letter case for `ner`, which an uncased encoder throws away."""

from spacy.ml.featureextractor import FeatureExtractor
from spacy.tokens import Doc
from spacy.util import registry
from thinc.api import HashEmbed, Model, chain, concatenate, with_array
from thinc.types import Floats2d


@registry.architectures("spacy_relval.WithWordShape.v1")
def with_word_shape(
    tok2vec: Model[list[Doc], list[Floats2d]], width: int = 64
) -> Model[list[Doc], list[Floats2d]]:
    """Join an embedding of each token's shape (`Xxxx`, `dd`) to the vectors of `tok2vec`."""
    embed: Model = with_array(HashEmbed(width, 1000, column=0, seed=1))
    return concatenate(tok2vec, chain(FeatureExtractor(["SHAPE"]), embed))
