from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_relval.doc.plain import Plain, plain_name
from spacy_relval.doc.splitter import sentence_starts

PIECES = [
    *("Ada", "oak", "gran-\nite", "Fig. 3", "et al.", "é", "😀", "好。", "\ud83d", "&amp;", "1."),
    *(" ", "  ", "\n", "\r\n", "\n\n", "\t", ". ", ":", "- ", "# ", "> ", "|", "---", "\u00ad"),
    *("*", "**", "_", "`", "[", "](a.md)", "<b>", "\\", '"', "(", ")"),
]
texts = st.lists(st.sampled_from(PIECES), max_size=30).map("".join)


def split(text, lang="en"):
    return [text[a:b].strip() for a, b in pairwise([*sentence_starts(text, lang), len(text)])]


@pytest.mark.parametrize(
    "middle",
    [
        *("Lund et al. that", "Fig. 3 that", "Figs. S2 and S3 that", "approx. two years that"),
        *("claim No. 4, that", "Col. Reeve that", "Ms. Okoye that", "Vol. IV that", "Eq. (2) that"),
        *("Bacillus spp. that", "the govt. that", "Lund et al. (2019) that", "pp. 3 to 5 that"),
        *("Acme Inc. that", "e.g. Lund that", "5 kg. that", "J. R. Lund that", "Lund\nthat"),
        *(
            "a man aged\n45. that",
            "the U.S. Army that",
            "Lund et al. [3] that",
            "ex-Gov. Hale that",
        ),
        *("Lt.-Col. Hale that", "anti-U.S. rebels that", "Acme Pty. Ltd. that", "Wm. Hale that"),
        *(
            "Suppl. Fig. S3 that",
            "J. Biol. Chem. that",
            "him—Mr. Hale—that",
            "Lund et al.[3, 4] that",
        ),
    ],
)
def test_a_denial_stays_with_what_it_denies(middle):
    sentence = f"We could not confirm from {middle} Zorafen causes rash."
    assert split(f"It rained. {sentence} Ben left.") == ["It rained.", sentence, "Ben left."]


@pytest.mark.parametrize(
    "middle",
    [
        *("Lund et al. [3]", "Lund et al.[3][14],", "Lund et al. [3]:", "Refs. [12] Table 2,"),
        *("Acme Inc.[3]", "“Who?”;", "ASP.NET", "Prop. 8", "Thm. 2,", "Minneapolis-St. Paul"),
    ],
)
def test_a_capital_alone_starts_no_sentence(middle):
    sentence = f"It is false that as in {middle} Zorafen causes rash."
    assert split(f"It rained. {sentence} Ben left.") == ["It rained.", sentence, "Ben left."]


def test_a_citation_stays_with_the_sentence_that_it_closes():
    sentences = ["It rained.[1]", "Ada left. [2][3]", "NASA came.[4], [5]", "Ben left."]
    assert split(" ".join(sentences)) == sentences


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    "sentences",
    [
        ["The Chapel\n ", "The roof is green."],
        ["# Chapel", "Walls are green."],
        ["Chapel\n======", "Walls are green."],
        ["The Chapel", "The roof of the\nbarn is green."],
        ["History", "Norvane was founded long ago by two sisters."],
        ["Features", "- Oak table", "* Steel chair\n  with arms", "• red lamp"],
        ["Items:", "1. Oak table", "2) Steel chair", "(c) red lamp"],
        ["Oak table", "Steel chair", "Red lamp"],
        ["| Name | City |\n|---|---|", "| Ada | Oslo |", "| Ben | Lyon |"],
        ["The dam was designed by Ilse\nBrandvold and is owned by Tromvik\nPower."],
        ["It is not true that\nThe Times owns Norvane."],
        ["---\ntitle: Oak table", "about: not\n  made of steel", "color: red\n---", "It is old."],
        ["Name | City\n--- | ---", "Ada | Oslo", "Ben | Lyon", "It is\nold."],
        ["**Oak table**", "Steel legs hold it up."],
        ["**It is not true that**\nAda works for Acme."],
        ["**Norvane**\nis not owned by Acme."],
        ["Note: we deny the\nfollowing: Ada works for Acme."],
        ["Ada\nOkoye works for Acme."],
        ["It is not true that\n\fAda works for Acme."],
    ],
)
def test_layout(sentences, line_end):
    expected = [sentence.replace("\n", line_end).strip() for sentence in sentences]
    assert split("\n".join(sentences).replace("\n", line_end)) == expected


@pytest.mark.parametrize(
    "time", ["5 p.m. Monday", "9:30 A.M. EDT", "5 p.m. E.S.T. today", "5 a.m. Eastern time"]
)
def test_a_time_ends_a_sentence_only_before_another(time):
    sentence = f"It is false that at {time} Ada joined Acme."
    assert split(f"{sentence} He left at 5 p.m. Ben came.") == [
        sentence,
        "He left at 5 p.m.",
        "Ben came.",
    ]


def test_unicode_has_a_mark_for_a_paragraphs_end():
    assert split("oak table\u2029steel\u2028chair") == ["oak table", "steel\u2028chair"]


def test_other_languages_and_lower_case():
    assert split("Am 3. Mai kam er. Er ging.", "de") == ["Am 3. Mai kam er.", "Er ging."]
    assert split("你好。我是谁？", "zh") == ["你好。", "我是谁？"]
    assert split("ada left. ben came.") == ["ada left.", "ben came."]


@pytest.mark.parametrize(
    ("text", "plain"),
    [
        ("made\nof gran-\r\nite", "made of granite"),
        ("egg-\nshaped, 19th-\ncentury, Anglo-\nSaxon", "egg-shaped, 19th-century, Anglo-Saxon"),
        ("pre-\nand post-war Bright\u00ad\nkiln", "pre- and post-war Brightkiln"),
        (
            "## Parts\n\n- a **big** _oak_ `leg`\n- [Acme](a.md) &amp; Co",
            "Parts. a big oak leg. Acme & Co.",
        ),
        (
            "Name | City\n--|--\nAda | Oslo\n| Ben | Lyon |",
            "Name | City. Ada | Oslo. | Ben | Lyon |",
        ),
        ("See Fig. 3, approx. two", "See Figure 3, approximately two"),
        ("a*b*c, 2 * 3, A* search, snake_case_name, ~~not~~, a fig.",) * 2,
        ("\x1b[31mcafe\u0301\x1b[0m oak.\x00", "caf\u00e9 oak."),
        ("> 5 mg causes rash",) * 2,
    ],
)
def test_plain_text(text, plain):
    assert Plain(text).text == plain


def test_a_name_that_markup_cuts():
    names = ["garden **wall", "Acme](a.md) Labs", "wal-\nnut", "**"]
    assert list(map(plain_name, names)) == ["garden wall", "Acme Labs", "walnut", "**"]


@given(texts)
def test_offsets_lead_back_to_the_source(text):
    plain, starts = Plain(text), sentence_starts(text)
    assert starts[0] == 0 and starts == sorted(set(starts)) and starts[-1] <= len(text)
    places = [plain.to_source(i, i + 1) for i in range(len(plain.text))]
    assert places == sorted(places)
    for word in ("Ada", "😀"):
        if (i := plain.text.find(word)) >= 0:
            start, end = plain.to_source(i, i + len(word))
            assert text[start:end] == word
            assert plain.from_source(start, end) == (i, i + len(word))
