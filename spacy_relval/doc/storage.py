"""How results are laid out in `Doc.user_data` (format 2, described in docs/formats.md).

Each row is a plain dict, kept in the Span extension `relval` of its head mention, with every
other position as character offsets from that mention's start. spaCy moves Span extensions along
with the text in `Doc.from_docs` and `Span.as_doc`, so the rows stay right there too.
"""

from collections.abc import Iterable, Iterator
from typing import Any

from spacy.tokens import Doc, Span

from ..errors import check_format

FORMAT = 2
"""Format 1 doesn't say which labels of a vote are symmetric, and is read as it is."""
EXTENSION = "relval"
Row = dict[str, Any]


def _entries(doc: Doc) -> list[tuple[Any, Row]]:
    found = [
        (key, entry)
        for key, entry in doc.user_data.items()
        if isinstance(key, tuple) and key[:2] == ("._.", EXTENSION) and entry
    ]
    for _, entry in found:
        check_format("This Doc's triplet data", entry.get("format"), FORMAT)
    return found


def write(doc: Doc, **tables: Iterable[Row]) -> None:
    """Replace these tables. A row has the Spans `head` and `tail`, and other Spans or JSON."""
    # Entries are replaced, never changed: spaCy's copies of a Doc share their inner lists.
    entries = {
        key: {name: value for name, value in entry.items() if name not in tables}
        for key, entry in _entries(doc)
    }
    for table, given in tables.items():
        rows = list(given)
        # Every row records the earliest head's position and its own rank, which keeps the assigned
        # order within a Doc and the order of the Docs after `Doc.from_docs`.
        earliest = min((row["head"].start_char for row in rows), default=0)
        for rank, row in enumerate(rows):
            start, end = row["head"].start_char, row["head"].end_char
            packed = {k: _pack(v, start) if isinstance(v, Span) else v for k, v in row.items()}
            entry = entries.setdefault(("._.", EXTENSION, start, end), {})
            entry["format"] = FORMAT
            entry.setdefault(table, []).append(packed | {"order": [earliest - start, rank]})
    for key, entry in entries.items():
        if len(entry) > 1:
            doc.user_data[key] = entry
        else:
            del doc.user_data[key]


def read(doc: Doc, table: str) -> Iterator[Row]:
    """Yield a table's rows with Spans again, less those whose mentions lie outside this Doc."""
    rows = [(key[2], row) for key, entry in _entries(doc) for row in entry.get(table, ())]
    rows.sort(key=lambda pair: (pair[0] + pair[1]["order"][0], pair[1]["order"][1]))
    text = doc.text if rows else ""
    for origin, row in rows:
        unpacked = {
            name: _unpack(doc, text, value, origin) if isinstance(value, dict) else value
            for name, value in row.items()
            if name != "order"
        }
        if unpacked["head"] is not None and unpacked["tail"] is not None:
            yield unpacked


def _pack(span: Span, origin: int) -> Row:
    return {
        "start": span.start_char - origin,
        "text": span.text,
        "label": span.label_,
        "kb_id": span.kb_id_,
    }


def _unpack(doc: Doc, text: str, packed: Row, origin: int) -> Span | None:
    start = origin + packed["start"]
    # `Span.as_doc` copies every row of the parent Doc, also those about other text.
    if start < 0 or not text.startswith(packed["text"], start):
        return None
    end = start + len(packed["text"])
    return doc.char_span(
        start, end, label=packed["label"], kb_id=packed["kb_id"], alignment_mode="expand"
    )
