"""Raw text from files, folders, standard input and Gigaword."""

import gzip
import io
from pathlib import Path

import pytest

from spacy_relval import RelvalError
from spacy_relval.corpus.raw_text.files import read_texts
from spacy_relval.corpus.record import Mention

STORY = """<DOC id="NEWS.{}" type="story" >
<HEADLINE>
Town opens
library
</HEADLINE>
<TEXT>
<P>
Smith &AMP; Jones built a well-
lit library &amp;lt; R&D
hall.
</P>
<P>
It has a roof.
</P>
</TEXT>
</DOC>
"""
SCORES = '<DOC id="NEWS.9" type="other" >\n<TEXT>\nTown 3 City 1\n</TEXT>\n</DOC>\n'


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(gzip.compress(text.encode()) if path.suffix == ".gz" else text.encode())
    return path


def ids(path, **kwargs):
    return [text.id for text in read_texts(path, **kwargs)]


def test_a_text_file_is_one_document_as_written(tmp_path):
    (text,) = read_texts(write(tmp_path / "a.txt", "\ufeff\r\nOne.\r\n\r\nTwo.\n"))
    assert (text.id, text.text, text.mentions) == ("a.txt", "\r\nOne.\r\n\r\nTwo.\n", None)


@pytest.mark.parametrize("name", ["a.jsonl", "a.jsonl.gz", "a.txt"])
def test_jsonl(tmp_path, name):
    rows = '{"id": 0, "text": "Ada", "mentions": ["ada"], "meta": {"a": 1}}\n\n{"text": "Bo"}\n'
    first, second = read_texts(write(tmp_path / name, rows))
    assert (first.id, first.mentions, first.meta) == (0, [Mention(0, 3)], {"a": 1})
    assert (second.id, second.mentions, second.meta) == (f"{name}:3", None, None)


def test_a_json_list(tmp_path):
    assert ids(write(tmp_path / "a.jsonl", '[\n{"id": "x", "text": "Ada"}]')) == ["x"]


def test_a_folder(tmp_path, capsys):
    for name in ("b.TXT", "a/c.txt", "picture.png", ".git/d.txt"):
        write(tmp_path / name, "Text.")
    assert ids(tmp_path) == ["a/c.txt", "b.TXT"]
    assert capsys.readouterr().err.endswith(": picture.png\n")


@pytest.mark.parametrize(
    ("given", "texts"),
    [('\n{"text": "a"}\n{"text": "b"}', ["a", "b"]), ("\n{a} b\nc", ["\n{a} b\nc"]), ("", [])],
)
def test_standard_input(monkeypatch, given, texts):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(given.encode())))
    assert [text.text for text in read_texts(Path("-"))] == texts


def test_nothing_to_read(tmp_path):
    for path in (tmp_path, tmp_path / "absent.txt"):
        with pytest.raises(RelvalError):
            read_texts(path, on_error=print)
    with pytest.raises(RelvalError, match="expected a .txt or .md file"):
        ids(write(tmp_path / "a.csv", "id,text\n"))


def test_reading_goes_on_only_with_on_error(tmp_path):
    write(tmp_path / "a.jsonl", '{"text": "a"}\n{"text": \n{"body": "c"}\n{"text": "d"}\n')
    (tmp_path / "b.txt").write_bytes("é".encode("latin-1"))
    write(tmp_path / "c.txt", "Text.")
    with pytest.raises(RelvalError, match="a.jsonl, line 2"):
        ids(tmp_path)
    errors = []
    assert ids(tmp_path, on_error=errors.append) == ["a.jsonl:1", "a.jsonl:4", "c.txt"]
    assert len(errors) == 3


def test_a_gigaword_tree(tmp_path, capsys):
    write(tmp_path / "data/xin_eng/xin_eng_200102.gz", STORY.format(1) + SCORES)
    write(tmp_path / "data/xin_eng/xin_eng_200103", STORY.format(2))
    write(tmp_path / "docs/0readme.txt", "About this corpus.")
    first, second = read_texts(tmp_path)
    assert (first.id, second.id) == ("NEWS.1", "NEWS.2")
    assert first.text == "Smith & Jones built a well-lit library &lt; R&D hall.\n\nIt has a roof."
    assert first.meta == {"headline": "Town opens library"}
    told = capsys.readouterr().err
    assert "0readme.txt" in told and "1 other" in told


def test_an_unclosed_gigaword_document(tmp_path):
    unclosed = STORY.replace("</DOC>", "")
    path = write(tmp_path / "news", unclosed.format(1) + STORY.format(2) + unclosed.format(3))
    errors = []
    assert ids(path, on_error=errors.append) == ["NEWS.2"]
    assert [str(e) for e in errors] == [
        f"{path}, document NEWS.{i}: its <DOC> is not closed" for i in (1, 3)
    ]


def test_a_cut_off_gigaword_file(tmp_path):
    path = write(tmp_path / "news.gz", "".join(map(STORY.format, range(300))))
    path.write_bytes(path.read_bytes()[:-200])
    with pytest.raises(RelvalError, match=r"news.gz: .*cut-off.* document NEWS\.\d+"):
        ids(path)


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_rows_after_a_broken_one_are_read_with_any_line_end(tmp_path, end):
    rows, errors = ['{"text": "a"}', '{"text": ', '{"text": "b"}', ""], []
    (tmp_path / "in.jsonl").write_bytes(end.join(rows).encode())
    assert [t.text for t in read_texts(tmp_path / "in.jsonl", on_error=errors.append)] == ["a", "b"]
    assert ["line 2" in str(error) for error in errors] == [True]
