"""An invented corpus, and tiny encoders that train on it in seconds."""

import random
import re
import string

import spacy
import torch
from spacy.training import Example
from spacy.util import fix_random_seed
from thinc.api import Adam
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors

from spacy_relval import Triplet, calibrate

NAMES = {
    "Peop": ["Ada", "Ben", "Cleo", "Dev", "Eli"],
    "Org": ["Acme", "Norvane", "Lumora", "Tessaly"],
    "Loc": ["Oslo", "Lyon", "Porto"],
}
# A pattern's slots are numbered from 0 in text order.
PATTERNS = [
    ("{Peop} works for {Org}.", [(0, "works_for", 1)]),
    ("{Org} employs {Peop}.", [(1, "works_for", 0)]),
    ("{Peop} founded {Org}.", [(0, "founded", 1)]),
    ("{Org} bought {Org}.", [(0, "org:owns", 1)]),
    ("{Org} was sold to {Org}.", [(1, "org:owns", 0)]),
    ("{Peop} likes {Org}.", []),
    ("{Peop} never saw {Org}.", []),
    ("{Org} likes {Org}.", []),
    ("{Peop} works for {Org} in {Loc}.", [(0, "works_for", 1), (1, "based_in", 2)]),
    ("{Org} never saw {Loc}.", []),
]
TYPES = {name: kind for kind, names in NAMES.items() for name in names}
EXTRA_WORDS = "owns based org other and is a the of rained it"
BATCH_WORDS = 120


def rows(n, seed=0, patterns=PATTERNS):
    """Native JSONL rows."""
    rng = random.Random(seed)
    for i in range(n):
        pattern, relations = patterns[i % len(patterns)]
        text, mentions = "", []
        for piece in re.split(r"(\{\w+\})", pattern):
            if piece.startswith("{"):
                kind = piece[1:-1]
                piece = rng.choice(NAMES[kind])
                mentions.append({"start": len(text), "end": len(text) + len(piece), "label": kind})
            text += piece
        triplets = [{"head": mentions[h], "label": r, "tail": mentions[t]} for h, r, t in relations]
        yield {"text": text, "mentions": mentions, "triplets": triplets}


def gold_docs(nlp, n, seed=0, patterns=PATTERNS):
    docs = []
    for row in rows(n, seed, patterns):
        doc = nlp.make_doc(row["text"])
        spans = {
            m["start"]: doc.char_span(m["start"], m["end"], m["label"]) for m in row["mentions"]
        }
        doc.ents = list(spans.values())
        doc._.triplets = [
            Triplet(spans[t["head"]["start"]], t["label"], spans[t["tail"]["start"]])
            for t in row["triplets"]
        ]
        docs.append(doc)
    return docs


def examples(nlp, docs):
    return [Example(nlp.make_doc(doc.text), doc) for doc in docs]


def with_ruler(types=None):
    nlp = spacy.blank("en")
    patterns = [{"label": (types or {}).get(k, k), "pattern": name} for name, k in TYPES.items()]
    patterns += [{"label": "DATE", "pattern": day} for day in ("Monday", "Friday")]
    nlp.add_pipe("entity_ruler").add_patterns(patterns)
    return nlp


def train(nlp, docs, steps=120, seed=0, rate=0.003, annotates=()):
    """Train the relation components, leaving a ruler's patterns alone."""
    fix_random_seed(seed)
    data = examples(nlp, docs)
    with nlp.select_pipes(disable=[name for name in nlp.pipe_names if name == "entity_ruler"]):
        optimizer = nlp.initialize(lambda: data, sgd=Adam(rate))
    for _ in range(steps):
        nlp.update(random.sample(data, min(20, len(data))), sgd=optimizer, annotates=annotates)
    return nlp


def trained_pipeline(encoder):
    nlp = with_ruler()
    nlp.add_pipe("relation_classifier", config=settings(encoder))
    nlp.add_pipe("relation_validator", config=settings(encoder))
    calibrate(train(nlp, gold_docs(nlp, 200), steps=200), gold_docs(nlp, 60, seed=1))
    return nlp


def settings(encoder, **changes):
    return {"encoder": encoder, "freeze_embeddings": False, **changes}


def speed_up(config):
    """The toy encoder starts from nothing, so a config file has to let it learn fast. Its
    sentences are short, so a batch needs few words."""
    fast = "schema = null\nfreeze_embeddings = false"
    text = config.read_text().replace("schema = null", fast)
    text = re.sub(r"words = \d+\nbuffer", f"words = {BATCH_WORDS}\nbuffer", text)
    config.write_text(text.replace("0.00015", "0.003").replace("0.0002", "0.003"))


def words(triplets):
    return sorted((t.head.text, t.label, t.tail.text) for t in triplets)


def tokenizer(more_words=""):
    import transformers

    text = " ".join(
        [*(pattern for pattern, _ in PATTERNS), *TYPES, EXTRA_WORDS, more_words]
    ).lower()
    special = {f"{k}_token": f"[{k.upper()}]" for k in ("pad", "unk", "cls", "sep", "mask")}
    pieces = [*special.values(), *sorted(set(re.findall(r"[a-z]{2,}", text)))]
    pieces += [*string.ascii_lowercase, *string.punctuation]
    pieces += [f"##{letter}" for letter in string.ascii_lowercase]
    core = Tokenizer(models.WordPiece({p: i for i, p in enumerate(pieces)}, unk_token="[UNK]"))
    core.normalizer = normalizers.BertNormalizer()
    core.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    core.post_processor = processors.BertProcessing(("[SEP]", 3), ("[CLS]", 2))
    core.enable_truncation(8)  # as all-MiniLM-L6-v2's file does, at 128
    return transformers.BertTokenizerFast(tokenizer_object=core, model_max_length=128, **special)


def config(kind, more_words="", **changes):
    import transformers

    sizes = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2}
    return transformers.AutoConfig.for_model(
        kind,
        vocab_size=len(tokenizer(more_words)),
        intermediate_size=64,
        max_position_embeddings=130,
        initializer_range=0.1,
        pad_token_id=1 if kind in ("roberta", "mpnet") else 0,
        **sizes | changes,
    )


def save_encoder(folder, kind="bert", more_words="", layers=2):
    import transformers

    torch.manual_seed(0)
    sized = config(kind, more_words, num_hidden_layers=layers)
    transformers.AutoModel.from_config(sized).save_pretrained(folder)
    tokenizer(more_words).save_pretrained(folder)
    return str(folder)


def save_entailment_model(folder):
    """Its premise entails anything if it has "works" or "employs" in it, and nothing otherwise."""
    import transformers

    torch.manual_seed(0)
    classes = {0: "contradiction", 1: "neutral", 2: "ENTAILMENT"}
    model = transformers.AutoModelForSequenceClassification.from_config(
        config("bert", id2label=classes)
    )
    split, rng = tokenizer(), random.Random(0)
    texts = [row["text"] for row in rows(100)] + ["It rained."] * 10
    optimizer = torch.optim.Adam(model.parameters(), 0.003)
    for _ in range(150):
        premises = [" ".join(rng.sample(texts, rng.choice([1, 1, 2, 3]))) for _ in range(24)]
        batch = split(premises, rng.sample(texts, 24), padding=True, return_tensors="pt")
        labels = torch.tensor([2 * ("works" in p or "employs" in p) for p in premises])
        model(**batch, labels=labels).loss.backward()
        optimizer.step()
        optimizer.zero_grad()
    model.save_pretrained(folder)
    split.save_pretrained(folder)
    return str(folder)
