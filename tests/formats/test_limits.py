import gzip
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from diaasq_cli.errors import DiaasqError
from diaasq_cli.formats import limits, to_record
from diaasq_cli.formats.json_values import _decode_deep


def test_a_reddit_listing_2000_replies_deep(read):
    opening = '{"kind":"Listing","data":{"children":[{"kind":"t1","data":{"id":"c%d","body":"x","replies":'
    (dialogue,) = read("deep.json", "".join(opening % n for n in range(2000)) + '""' + "}}]}}" * 2000)
    assert dialogue.tree.parents == (None, *range(1999))
    assert len(json.loads(json.dumps(to_record(dialogue)))["utterances"]) == 2000


def test_a_chain_of_10000_rows_in_reverse(read):
    rows = "".join(f"m{n},{f'm{n - 1}' if n else ''},x\n" for n in reversed(range(10_000)))
    (dialogue,) = read("a.csv", "id,parent,text\n" + rows)
    assert dialogue.tree.parents == (None, *range(9999))


def test_a_cell_of_50000_words(read):
    assert read("a.csv", "id,text\n1," + "word " * 50_000)[0].utterances[0].text == "word " * 50_000


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.json", lambda: {"utterances": [""] * 100_001}, "100,001 posts and the limit is 100,000"),
        ("a.txt", lambda: "A: x\n" * 100_001, "100,001 posts"),
        ("a.json", lambda: {"utterances": ["", "x" * 1_000_001]}, "utterance 1 has 1,000,001 characters"),
        ("a.csv", lambda: "text\n" + "x" * 1_000_001, "line 2: utterance 0 has 1,000,001 characters"),
        ("a.json", lambda: "[" * 200_000, "nested over the limit of 100,000"),
        (
            "a.json",
            lambda: '{"utterances": ["a"], "k": ' + "[" * 5000 + "]" * 5000 + "}",
            "limit of 100 levels",
        ),
    ],
)
def test_input_past_a_limit_is_refused(read, name, content, message):
    with pytest.raises(DiaasqError, match=message):
        read(name, content())


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "text\n" + "x\n" * 600),
        ("a.csv.gz", gzip.compress(mtime=0, data=b"text\n" + b"x\n" * 600)),
        ("a.json.gz", gzip.compress(mtime=0, data=b"[\n" + b'{"utterances": ["x"]},\n' * 600)),
        ("a.jsonl", json.dumps({"utterances": ["x" * 2000]})),
    ],
)
def test_only_streamed_dialogues_may_pass_the_size_limit(read, monkeypatch, name, content):
    monkeypatch.setattr(limits, "MAX_HELD_BYTES", 1000)
    with pytest.raises(DiaasqError, match="over the limit of 1,000 bytes"):
        read(name, content)
    assert len(read("b.jsonl", [{"utterances": ["x"]}] * 600)) == 600


@pytest.mark.parametrize("limit", ["MAX_WAITING_POSTS", "MAX_WAITING_BYTES"])
@pytest.mark.parametrize("line", [b'{"text": "x"}\n', b'{"id": "a", "link_id": "t3_b", "body": "x"}\n'])
def test_single_posts_have_a_limit_once_unpacked(read, monkeypatch, limit, line):
    monkeypatch.setattr(limits, limit, 500)
    with pytest.raises(DiaasqError, match=r"over the limit of .*\b500 "):
        read("a.jsonl.gz", gzip.compress(mtime=0, data=line * 600))


values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=2), inner, max_size=3),
)


@given(values, st.sampled_from([None, 1]), st.integers(0, 60), st.sampled_from(["", *',:]}["']))
def test_the_deep_decoder_agrees_with_the_standard_one(value, indent, cut, noise):
    def outcome(decode, text):
        try:
            return decode(text, 0)[0]
        except json.JSONDecodeError:
            return "broken"

    text = json.dumps([value], indent=indent)
    assert _decode_deep(text, 0) == ([value], len(text))
    damaged = text[: cut + 1] + noise + text[cut + 2 :]
    assert outcome(_decode_deep, damaged) == outcome(json.JSONDecoder(strict=False).raw_decode, damaged)
