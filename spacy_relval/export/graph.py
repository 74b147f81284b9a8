"""Triplets from many documents, merged into one graph."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

import networkx
import rdflib
from spacy.tokens import Doc

from ..errors import RelvalError, check_number
from ..files import write_bytes, write_text
from ..schema.names import match_label
from .browser import to_html
from .documents import Document, PlainTriplet
from .edges import Edge, Evidence, nodes_of
from .formats import choose_format
from .iris import BASE_IRI, check_base_iri
from .merging import Node, Use, answers_to, inner_words, merge
from .networks import break_cycles, to_graphml, to_networkx
from .rdf import to_rdflib
from .reading import from_docs, read_documents
from .standalone import Page
from .tables import spreadsheet, write_neo4j


@dataclass(repr=False)
class Graph:
    edges: list[Edge]
    """The best supported first."""
    left_out: Counter[str] = field(default_factory=Counter)
    """The input's triplets that are in no edge, counted by reason."""

    @classmethod
    def from_docs(
        cls, docs: Doc | Iterable[Doc], *, threshold: float | None = None, exact: bool = False
    ) -> Graph:
        """Merge the triplets that no validator rejected, or those of validity `threshold` or more.

        With `exact`, mentions merge only if they are spelled alike.
        """
        return _build(from_docs(docs), threshold, exact)

    @classmethod
    def from_files(
        cls, *paths: str | os.PathLike[str], threshold: float | None = None, exact: bool = False
    ) -> Graph:
        """Like `from_docs`, for native JSONL and `.spacy` files."""
        documents = (document for path in paths for document in read_documents(Path(path)))
        return _build(documents, threshold, exact)

    def __repr__(self) -> str:
        return f"<Graph of {len(self.nodes):,} nodes and {len(self.edges):,} edges>"

    @property
    def nodes(self) -> list[Node]:
        return nodes_of(self.edges)

    @property
    def labels(self) -> list[str]:
        return sorted({edge.label for edge in self.edges})

    def query(
        self,
        head: str | None = None,
        label: str | None = None,
        tail: str | None = None,
        *,
        min_count: int = 1,
    ) -> Graph:
        """The edges that fit all that is given, still ranked."""
        check_number("min_count", min_count, 1, whole=True)
        label = None if label is None else self._known(label)
        edges = [e for e in self.edges if label in (None, e.label) and e.count >= min_count]
        if head is not None:
            edges = [edge for edge in edges if answers_to(edge.head, head)]
        if tail is not None:
            edges = [edge for edge in edges if answers_to(edge.tail, tail)]
        return Graph(edges, self.left_out.copy())

    def taxonomy(self, label: str) -> Graph:
        """The edges of one is-a label, less each that would close a cycle of better ones.

        Edges keep their direction, so the label may run either way.
        """
        kept, cut = break_cycles(self.query(label=label).edges)
        in_cycles = sum(edge.count for edge in cut)
        return Graph(kept, self.left_out + Counter({"closing a cycle": in_cycles}))

    def to_networkx(self) -> networkx.MultiDiGraph:
        return to_networkx(self.edges)

    def to_rdflib(self, base_iri: str = BASE_IRI) -> rdflib.Graph:
        return to_rdflib(self.edges, base_iri)

    def to_html(self, title: str = "Graph", *, force: bool = False) -> Page:
        """A self-contained page for browsing the graph, which Jupyter displays."""
        return to_html(self.edges, title, force)

    def write(
        self,
        path: str | os.PathLike[str],
        format: str | None = None,
        *,
        base_iri: str = BASE_IRI,
        force: bool = False,
    ) -> None:
        """Write graphml, turtle, html, csv or neo4j; by default, what the suffix stands for."""
        check_base_iri(base_iri)
        match choose_format(path := Path(path), format):
            case "graphml":
                write_bytes(path, to_graphml(self.edges))
            case "turtle":
                write_bytes(path, self.to_rdflib(base_iri).serialize(encoding="utf-8"))
            case "html":
                write_text(path, self.to_html(path.stem, force=force))
            case "csv":
                write_bytes(path, spreadsheet(self.edges))
            case "neo4j":
                write_neo4j(self.edges, path)

    def _known(self, label: str) -> str:
        labels = self.labels
        found = match_label(label, labels) if labels else label
        if found is None:
            listed = ", ".join(map(repr, labels))
            raise RelvalError(f"No edge has the label {label!r}; the graph has {listed}")
        return found


def _build(documents: Iterable[Document], threshold: float | None, exact: bool) -> Graph:
    if threshold is not None:
        check_number("threshold", threshold, 0, 1)
    left_out: Counter[str] = Counter()
    words: Counter[str] = Counter()
    uses: list[Use] = []
    found: list[tuple[str, Evidence]] = []
    for document in documents:
        words.update(inner_words(document.text))
        has_capitals = document.text != document.text.lower()
        for claim in document.claims:
            if objection := _objection(claim, threshold):
                left_out[objection] += 1
            else:
                uses += [_use(document, claim, role, has_capitals) for role in ("head", "tail")]
                found.append((claim.label, _evidence(document, claim)))

    nodes = merge(uses, words, exact)
    by_edge: dict[tuple[Node, str, Node], list[Evidence]] = defaultdict(list)
    for start, (label, evidence), end in zip(nodes[::2], found, nodes[1::2], strict=True):
        by_edge[start, label, end].append(evidence)
    edges = [
        Edge(*key, tuple(sorted(evidence, key=lambda e: (-(e.validity or 0), -(e.score or 0)))))
        for key, evidence in by_edge.items()
    ]
    return Graph(sorted(edges, key=Edge.rank), left_out)


def _objection(claim: PlainTriplet, threshold: float | None) -> str | None:
    if not claim.in_text:
        return "with a head or tail that is not in the text"
    if threshold is None:
        return "rejected" if claim.valid is False else None
    if claim.validity is None:
        return "without a validity to hold against the threshold"
    return "under the threshold" if claim.validity < threshold else None


def _use(document: Document, claim: PlainTriplet, role: str, has_capitals: bool) -> Use:
    phrase = getattr(claim, role)
    opens, place = document.opens(phrase.span[0]), f"{document.where}, {phrase.span[0]}"
    return Use(phrase.text, phrase.type, (claim.label, role), opens, has_capitals, place)


def _evidence(document: Document, claim: PlainTriplet) -> Evidence:
    assert claim.head.span and claim.tail.span
    places = [*claim.head.span, *claim.tail.span]
    places += claim.evidence or document.around(min(places), max(places))
    return Evidence(
        document=document.name,
        file=document.file,
        head=claim.head.span,
        tail=claim.tail.span,
        sentence=document.text[min(places) : max(places)],
        sentence_start=min(places),
        validity=claim.validity,
        score=claim.score,
    )
