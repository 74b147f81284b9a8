"""From the rows of a JSON file to records, of which a broken one doesn't stop the rest."""

from collections.abc import Callable, Iterable, Iterator

from ...errors import RelvalError
from ..record import Record
from .fields import Row, mended


def read_each(
    rows: Iterable[tuple[str, Row | RelvalError]], fill: Callable[[Record, Row], None]
) -> Iterator[Record]:
    """Have `fill` read each row into an empty record; if it raises, the record is left out."""
    for where, row in rows:
        if isinstance(row, RelvalError):
            yield Record.broken(row)
            continue
        record = Record(where, "")
        row, halves = mended(row)
        record.notes["halves of a character, such as an emoji, read as U+FFFD"] += halves
        try:
            fill(record, row)
        except RelvalError as error:
            record = Record.broken(error, record.text)
        yield record
