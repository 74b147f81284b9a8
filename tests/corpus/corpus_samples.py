"""One invented sentence in each annotation format, and views of what was read."""

import json

TEXT = "Ada joined Norvane in Oslo ."
WORDS = TEXT.split()
JOINED = [("Ada", "works_for", "Norvane")]


def words(record, mention):
    return record.text[mention.start : mention.end]


def triplets(corpus):
    return [
        (words(r, x.head), x.label, words(r, x.tail)) for r in corpus.records for x in r.relations
    ]


def negatives(record):
    return {(words(record, head), words(record, tail)) for head, tail in record.negatives}


def report(corpus):
    return "\n".join(corpus.report)


def lines(*rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def region(id, start, end, text, label="X"):
    value = {"start": start, "end": end, "text": text, "labels": [label]}
    return {"id": id, "type": "labels", "to_name": "shown", "value": value}


def annotation(direction="right", labels=("works_for",), **rest):
    link = {"type": "relation", "from_id": "a", "to_id": "b", "direction": direction}
    regions = [region("a", 0, 3, "Ada"), region("b", 11, 18, "Norvane")]
    return {"result": [{**link, "labels": labels}, *regions], **rest}


def task(*annotations):
    data = {"text": "A longer field that nobody was shown at all.", "body": TEXT}
    return {"id": 7, "data": data, "annotations": annotations}


def doccano(text=TEXT, head=(0, 3), tail=(11, 18), to_id=2):
    entities = [
        {"id": id, "start_offset": start, "end_offset": end, "label": "X"}
        for id, (start, end) in enumerate((head, tail), 1)
    ]
    relation = {"from_id": "1", "to_id": to_id, "type": "works_for"}
    return {"text": text, "entities": entities, "relations": [relation]}


def prodigy(label="works_for", answer="accept"):
    spans = [
        {"start": 0, "end": 3, "token_start": 0, "token_end": 0, "label": "PER", "text": "Ada"},
        {"start": 11, "end": 18, "token_start": 2, "token_end": 2, "label": "ORG"},
    ]
    relation = {"head": 0, "child": 2, "label": label}
    return {"text": TEXT, "spans": spans, "relations": [relation], "answer": answer}


def tacred(**changes):
    row = {"token": WORDS, "relation": "works_for", "subj_type": "PER", "obj_type": "ORG"}
    return {**row, "subj_start": 0, "subj_end": 0, "obj_start": 2, "obj_end": 2, **changes}


def opennre(relation="works_for", head="ada"):
    return {
        "token": WORDS,
        "h": {"name": head, "pos": [0, 1]},
        "t": {"name": "norvane", "pos": [2, 3]},
        "relation": relation,
    }


SPERT = {
    "tokens": WORDS,
    "entities": [{"type": "ORG", "start": 2, "end": 3}, {"type": "PER", "start": 0, "end": 1}],
    "relations": [{"type": "works_for", "head": 1, "tail": 0}],
}
NATIVE = {"text": TEXT, "triplets": [{"head": "Ada", "label": "works_for", "tail": "Norvane"}]}
BRAT = "T1\tPER 0 3\tAda\nT2\tORG 11 18\tNorvane\nR1\tworks_for Arg1:T1 Arg2:T2\n"
SAMPLES = {
    "semeval": '1\t"<e2>Ada</e2> joined <e1>Norvane</e1> in Oslo ."\nworks_for(e2,e1)\nComment:\n',
    "tacred": json.dumps([tacred()], indent=1),
    "spert": json.dumps([SPERT], indent=1),
    "jsonl": lines(NATIVE),
    "brat": BRAT,
    "label-studio": json.dumps([task(annotation())], indent=1),
    "doccano": lines(doccano()),
    "prodigy": lines(prodigy()),
    "dygie": lines({"sentences": [WORDS], "relations": [[[0, 0, 2, 2, "works_for"]]]}),
    "opennre": lines(opennre()),
    "fewrel": lines(
        {"works_for": [{"tokens": WORDS, "h": ["ada", "Q1", [[0]]], "t": ["norvane", "Q2", [[2]]]}]}
    ),
    "csv": f"text,head,tail,label\n{TEXT},Ada,Norvane,works_for\n",
}
