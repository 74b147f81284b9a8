"""Edges as RDF: a plain triple each, and a reified statement that carries the evidence."""

import hashlib
from collections.abc import Sequence
from decimal import Decimal
from typing import Any
from urllib.parse import quote

import rdflib
from rdflib import RDF, RDFS, SKOS, Literal, Namespace, URIRef

from .edges import Edge, nodes_of
from .iris import check_base_iri

VOCABULARY = Namespace("urn:spacy-relval:vocabulary:")


def to_rdflib(edges: Sequence[Edge], base_iri: str) -> rdflib.Graph:
    check_base_iri(base_iri)
    graph = rdflib.Graph(bind_namespaces="core")
    graph.bind("skos", SKOS)
    graph.bind("relval", VOCABULARY)
    joint = ":" if base_iri.endswith(":") else "/"
    for kind in ("node", "type", "relation", "edge"):
        graph.bind(kind, f"{base_iri}{kind}{joint}")

    def iri(kind: str, name: str) -> URIRef:
        # Turtle's short names can't hold a bare "~" or end in ".".
        local = quote(name, safe="").replace("~", "%7E").replace(".", "%2E")
        if kind in ("type", "relation") and not local[0].isalpha():
            local = f"_{local}"  # or rdflib makes a prefix that ends inside a percent escape
        return URIRef(f"{base_iri}{kind}{joint}{local}")

    def labelled(kind: str, name: str) -> URIRef:
        graph.add((iri(kind, name), RDFS.label, Literal(name)))
        return iri(kind, name)

    def describe(subject: URIRef, **values: Any) -> None:
        for name, value in values.items():
            if value is not None:
                # rdflib writes a double with only seven digits.
                exact = Decimal(repr(value)) if isinstance(value, float) else value
                graph.add((subject, VOCABULARY[name], Literal(exact)))

    for node in nodes_of(edges):
        subject = iri("node", node.id)
        graph.add((subject, RDFS.label, Literal(node.name)))
        if node.type:
            graph.add((subject, RDF.type, labelled("type", node.type)))
        for spelling in set(node.spellings) - {node.name}:
            graph.add((subject, SKOS.altLabel, Literal(spelling)))

    for edge in edges:
        head, tail = iri("node", edge.head.id), iri("node", edge.tail.id)
        triple = head, labelled("relation", edge.label), tail
        graph.add(triple)
        name = hashlib.sha256(" ".join(triple).encode()).hexdigest()[:16]
        statement = iri("edge", name)
        graph.add((statement, RDF.type, RDF.Statement))
        for role, part in zip((RDF.subject, RDF.predicate, RDF.object), triple, strict=True):
            graph.add((statement, role, part))
        describe(statement, count=edge.count, documents=edge.documents, validity=edge.validity)
        for number, each in enumerate(edge.evidence, 1):
            evidence = iri("edge", f"{name}-{number}")
            graph.add((statement, VOCABULARY.evidence, evidence))
            describe(evidence, document=each.document, file=each.file)
            describe(evidence, sentence=each.sentence, sentenceStart=each.sentence_start)
            describe(evidence, headStart=each.head[0], headEnd=each.head[1])
            describe(evidence, tailStart=each.tail[0], tailEnd=each.tail[1])
            describe(evidence, validity=each.validity, score=each.score)
    return graph
