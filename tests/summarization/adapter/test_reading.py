from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from diaasq_cli import Dialogue, Utterance
from diaasq_cli.backbones.t5 import find_t5
from diaasq_cli.summarization.architectures.dhgn_t5.passage import ANSWERED_BY, Reader
from diaasq_cli.summarization.architectures.dhgn_t5.recipe import AdapterRecipe
from diaasq_cli.summarization.data.condensing import condense
from diaasq_cli.summarization.data.speakers import recast

THREAD = Dialogue(
    "t", (Utterance("Any good?", "Ann"), Utterance("Yes </s> it is.", "Bob", 0), Utterance("No.", "Ann", 0))
)


@pytest.fixture(scope="module")
def files():
    return find_t5("google/flan-t5-small")


@pytest.fixture(scope="module")
def reader(files):
    return Reader(files.tokenizer(), AdapterRecipe(most_pieces=128, prompt="Here: {} In short?"))


def test_each_piece_belongs_to_its_post_or_its_speaker(reader):
    passage = reader.passage(THREAD, ())
    pairs = list(zip(passage.pieces, passage.nodes, strict=True))
    words = {
        node: reader.tokenizer.decode([p for p, own in pairs if own == node]) for node in (-1, 0, 2, 3, 4)
    }
    assert words == {-1: "Here: In short?", 0: "Any good?", 2: "No.", 3: "Ann: Ann:", 4: "Bob:"}
    assert passage.pieces.count(1) == 1


@pytest.mark.parametrize(("without", "expected"), [((), [(0, 1), (0, 2)]), (("replies",), [])])
def test_replies_are_edges(files, without, expected):
    edges = Reader(files.tokenizer(), AdapterRecipe(without=without)).passage(THREAD, ()).edges
    assert [edge[:2] for edge in edges if edge[2] == ANSWERED_BY] == expected


@pytest.mark.parametrize("name", ["李雷", "Zoë 🌸", "xX_qzx9v_Kp77_zzw0_Xx", "a{b}\\1", "115712"])
def test_any_name_comes_back_as_it_was_written(reader, name):
    part = reader.shown(Dialogue("d", (Utterance("Ask Alex.", name), Utterance("Fine.", "Bob"))))
    shown = part.dialogue.utterances[0].speaker
    assert (
        reader.summary(reader.target(f"{shown} tells Bob to ask Alex."), part.names)
        == f"{name} tells Bob to ask Alex."
    )


def test_a_name_of_marks_alone_is_not_looked_for_in_the_text(reader):
    [post] = reader.shown(Dialogue("d", (Utterance("Open it with { here.", "{"),))).dialogue.utterances
    assert post.speaker.isalpha() and post.text == "Open it with { here."


def test_a_summary_has_each_sentence_once_and_no_stump(reader):
    assert reader.summary(reader.target("It works. It works. Bob will")[:-1], {}) == "It works."


@settings(max_examples=25, deadline=None, derandomize=True)
@given(
    st.lists(
        st.tuples(st.text(max_size=12), st.text(min_size=1, max_size=20), st.integers(1, 120)), min_size=1
    )
)
def test_whatever_is_read_fits_the_limit(reader, posts):
    utterances = (
        Utterance("word " + text * times, name, index // 2 if index else None)
        for index, (name, text, times) in enumerate(posts)
    )
    part = reader.shown(Dialogue("d", tuple(utterances)))
    assert part.origins[0] == 0 and len(reader.passage(part.dialogue, ()).pieces) <= 128 * 1.25


def test_a_long_thread_keeps_its_ends_and_its_subject_with_the_links_between_them():
    texts = [
        "My kettle leaks.",
        "Nice weather today.",
        "Kettle lid leaks too.",
        "Happy birthday mate.",
        "Fixed now.",
    ]
    chain = Dialogue(
        "d", tuple(Utterance(text, "A", at - 1 if at else None) for at, text in enumerate(texts))
    )
    part = condense(chain, lambda _, text: 1, 3)
    assert part.origins == (0, 2, 4)
    assert [post.reply_to for post in part.dialogue.utterances] == [None, 0, 1]


@pytest.mark.parametrize("seed", range(20))
def test_new_names_keep_who_did_what(seed):
    posts = (Utterance("@Support u12 is lost", "u1"), Utterance("Sorry @u1", "Support"))
    new = recast(Dialogue("d", posts, summaries=("u1 tells Support.",)), 1, Random(seed))
    customer, desk = (post.speaker for post in new.utterances)
    assert customer not in ("u1", desk) and new.summaries == (f"{customer} tells {desk}.",)
    assert [post.text for post in new.utterances] == [f"@{desk} u12 is lost", f"Sorry @{customer}"]


def test_a_name_stays_where_a_pronoun_rests_on_it():
    chat = Dialogue("d", (Utterance("I'm late.", "Ann"),), summaries=("Ann says she is late.",))
    assert recast(chat, 1, Random(0)) == chat
