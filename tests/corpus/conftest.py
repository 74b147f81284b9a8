import json

import pytest
from corpus_samples import TEXT

from spacy_relval.corpus.formats.choice import find_format
from spacy_relval.corpus.load import load


@pytest.fixture
def read(tmp_path):
    def read(format, content, *args, **kwargs):
        path = tmp_path / ("corpus.ann" if format == "brat" else "corpus.data")
        if format == "brat":
            text, content = content if isinstance(content, tuple) else (TEXT, content)
            path.with_suffix(".txt").write_bytes(text.encode())
        path.write_bytes((content if isinstance(content, str) else json.dumps(content)).encode())
        return load(path, find_format(format), *args, **kwargs)

    return read
