import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.digest import main
from diaasq_cli.dialogue import Dialogue, Quadruple, Span, Utterance
from diaasq_cli.digest import digest, suits

ASK = ("ana", None, "Is the Kora 2 worth buying?")


def of_kind(dialogue, *kinds):
    return [one for one in digest(dialogue).statements if one.kind in kinds]


def test_a_thread_gives_its_question_each_side_and_its_outcome(thread):
    result = digest(
        thread(
            ASK,
            ("ben", 0, "The screen is lovely, but the hinge isn't sturdy.", "Kora 2|screen|lovely|pos",
             "Kora 2|hinge|isn't sturdy|neg"),
            ("cy", 0, "Love it.", "Kora 2||Love|pos"),
            ("ana", 2, "Thanks. I ordered one."),
        )
    )  # fmt: skip
    assert [(one.text, one.posts, one.people) for one in result.statements] == [
        ("ana asked “Is the Kora 2 worth buying?”", (0,), None),
        ("2 people praised Kora 2: “The screen is lovely”; “Love it”.", (1, 2), 2),
        ("ben criticised it: “the hinge isn't sturdy”.", (1,), 1),
        ("ana later wrote “I ordered one.”", (3,), None),
    ]
    assert result.text == " ".join(one.text for one in result.statements)


def test_chinese_is_digested_in_chinese(thread):
    dialogue = thread(
        ("lin", None, "想换手机了，星河15用着怎么样？"),
        ("bo", 0, "拍照很好，就是发热有点严重。", "星河15|拍照|很好|pos", "星河15|发热|有点严重|neg"),
    )
    assert digest(dialogue).text == (
        "lin问：“想换手机了，星河15用着怎么样？”bo称赞星河15：“拍照很好”。bo批评它：“就是发热有点严重”。"
    )


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("My Kora 2 arrived today and I unpacked it at once.", "opened with “My Kora 2 arrived"),
        ("What is great about it is the screen", "opened with “What is great"),
        ("Which kettle?\nMine broke.", "asked “Which kettle?”"),
        ("Kettles\nWhich one lasts the longest?", "opened with “Kettles” and asked “Which one lasts"),
        ("> Is it any good? Say so.\nI bought it last week.", "opened with “I bought it last week.”"),
    ],
)
def test_only_a_question_is_called_one(thread, text, expected):
    assert digest(thread(("ana", None, text), ("ben", 0, "ok"))).text.startswith(f"ana {expected}")


@pytest.mark.parametrize(
    ("text", "opinion"),
    [
        ("The Kora 2 is great.", "Kora 2||great|pos|0.6"),
        ("Is the Kora 2 great?", "Kora 2||great|pos"),
        ("I heard that the Kora 2 is great.", "Kora 2||great|pos"),
        ("If the Kora 2 were great I would know.", "Kora 2||great|pos"),
        ("The Kora 2 gets great reviews.", "Kora 2||great|pos"),
        ("The Kora 2 is great. /s", "Kora 2||great|pos"),
    ],
)
def test_an_opinion_that_is_doubtful_or_not_held_is_not_stated(thread, text, opinion):
    dialogue = thread(ASK, ("ben", 0, text, opinion))
    assert not of_kind(dialogue, "praise", "criticism")
    assert digest(dialogue).text.endswith("No clear praise or criticism of a product was found.")


@pytest.mark.parametrize(
    ("opener", "reply", "credited"),
    [
        ("Hello all.", "The Kora 2 is great.", True),
        ("Hello all.", "I own a Kora 2. It is great.", True),
        ("Is the Kora 2 any good?", "It is great.", True),
        ("The Kora 2 is out.", "It is great.", False),
        ("Where can I repair my Kora 2?", "It is great.", False),
        ("Which is good, Kora 2 or Velo?", "It is great.", False),
        ("Is the Kora 2 any good?", "I have a Brisa and it is great.", False),
        ("Hello all.", "I own a Kora 2. Then came a Velo. It is great.", False),
        ("Hello all.", "Old laptops are great for running Kora 2.", False),
    ],
)
def test_a_product_is_credited_only_on_good_evidence_and_otherwise_just_quoted(
    thread, opener, reply, credited
):
    dialogue = thread(
        ("ana", None, opener),
        ("ben", 0, reply, "Kora 2||great|pos"),
        ("cy", 0, "Velo is ok", "Velo||ok|other"),
    )
    (statement,) = (one for one in digest(dialogue).statements if one.posts == (1,))
    assert (statement.kind, statement.product) == (("praise", "Kora 2") if credited else ("remark", None))
    assert "great" in statement.text


@pytest.mark.parametrize(("confidence", "kind"), [(0.75, "remark"), (0.9, "criticism")])
def test_a_lone_dissenter_is_always_heard_and_called_a_critic_only_if_that_is_sure(thread, confidence, kind):
    dialogue = thread(
        ASK,
        ("ben", 0, "The Kora 2 is great.", "Kora 2||great|pos"),
        ("cy", 0, "The Kora 2 is sold out.", f"Kora 2||sold out|neg|{confidence}"),
    )
    assert [one.kind for one in digest(dialogue).statements if one.posts == (2,)] == [kind]


@pytest.mark.parametrize(("target", "hedged"), [("", False), ("Kora 2", False), ("Lumo", True)])
def test_a_crowd_that_may_mean_something_else_than_the_subject_says_so(thread, target, hedged):
    dialogue = thread(
        ("ana", None, "The Kora 2 is out"),
        ("ben", 0, "Good for Lumo, so quiet.", f"{target}||so quiet|pos"),
        ("cy", 0, "Very light.", "||Very light|pos"),
        ("dee", 0, "Really fast.", "||Really fast|pos"),
    )
    (praise,) = of_kind(dialogue, "praise")
    assert (praise.people, praise.product, "different things" in praise.text) == (3, None, hedged)


def test_a_label_is_taken_at_its_word(thread):
    dialogue = thread(("ana", None, "The Kora 2 is out."), ("ben", 0, "Great?", "Kora 2||Great|pos|label"))
    assert "ben praised Kora 2" in digest(dialogue).text


def test_a_comparison_is_quoted_without_naming_a_winner(thread):
    text = "The Velo is worse than the Kora 2"
    dialogue = thread(ASK, ("ben", 0, text, "Velo||worse|pos", "Kora 2||worse|neg"))
    assert digest(dialogue).text.endswith(f"ben wrote “{text}”.")


@pytest.mark.parametrize(
    ("speaker", "aspect", "disagree"),
    [("cy", "batteries", True), ("ben", "battery", False), ("cy", "screen", False), (None, "battery", False)],
)
def test_a_disagreement_takes_two_people_and_one_aspect(thread, speaker, aspect, disagree):
    dialogue = thread(
        ASK,
        ("ben", 0, "The battery is great.", "Kora 2|battery|great|pos"),
        (speaker, 0, f"Awful {aspect}.", f"Kora 2|{aspect}|Awful|neg"),
    )
    assert [(one.posts, one.people) for one in of_kind(dialogue, "disagreement")] == [((1, 2), 2)] * disagree


@pytest.mark.parametrize(
    ("speakers", "who", "people"),
    [
        (["ben"] * 3, "ben", 1),
        (["ben", "cy", "ben"], "2 people", 2),
        ([None, "[deleted]", "cy"], "3 posts", None),
    ],
)
def test_people_are_counted_and_not_their_posts(thread, speakers, who, people):
    replies = [(speaker, 0, "The Kora 2 is great.", "Kora 2||great|pos") for speaker in speakers]
    (praise,) = of_kind(thread(ASK, *replies), "praise")
    assert (praise.text, praise.people) == (f"{who} praised Kora 2: “The Kora 2 is great”.", people)
    assert praise.posts == (1, 2, 3)


def test_a_count_that_leaves_out_doubtful_opinions_says_so_and_joins_spellings(thread):
    replies = [
        (name, 0, f"{spelling} is great", f"{spelling}||great|pos|{sure}")
        for name, spelling, sure in [("b", "Kora 2", 0.9), ("c", "kora2", 0.9), ("d", "Kora 2", 0.5)]
    ]
    assert "At least 2 people praised Kora 2" in digest(thread(ASK, *replies)).text


def test_a_review_is_about_its_default_target_if_it_has_one(thread):
    review = ("ana", None, "It never crashes. Too many ads.", "||never crashes|pos", "|ads|Too many|neg")
    assert (
        digest(thread(review)).text
        == "ana had praise: “It never crashes”. ana had criticism: “Too many ads”."
    )
    assert digest(thread(review, default_target="Tunely")).text == (
        "ana praised Tunely: “It never crashes”. ana criticised it: “Too many ads”."
    )


def test_a_cut_quotation_keeps_its_negation_and_shows_the_cuts(thread):
    text = f"{'well ' * 90}I would never call it great {'you know ' * 50}"
    (quote,) = of_kind(thread(("ana", None, text, "||great|neg")), "criticism")
    assert "“…well" in quote.text and "never call it great" in quote.text and quote.text.endswith("…”.")
    assert len(quote.text) < 200


def test_2000_posts_give_a_short_paragraph_that_cites_them_all(thread):
    def reply(n):
        name, aspect = f"Kora {n % 40 * (n % 2) + 2}", ("battery", "screen", "price")[n % 3]
        words, polarity = ("great", "pos") if n % 5 else ("awful", "neg")
        return (
            f"p{n % 700}",
            0,
            f"The {name} {aspect} is {words}, day {n}.",
            f"{name}|{aspect}|{words}|{polarity}",
        )

    result = digest(thread(ASK, *map(reply, range(1, 2000))))
    praise = result.statements[1]
    assert (praise.product, praise.people, len(praise.posts)) == ("Kora 2", 280, 800)
    assert result.text.endswith("and 15 more.") and len(result.text.split()) < 170


PIECES = st.sampled_from(
    [
        "Kora",
        "Velo 2",
        "great",
        "but",
        ", ",
        ". ",
        "? ",
        "\n",
        " ",
        "> ",
        "很好",
        "。",
        "{}",
        "\ud83d",
        "x" * 200,
    ]
)


@st.composite
def dialogues(draw):
    texts = draw(st.lists(st.lists(PIECES, min_size=1, max_size=12).map("".join), min_size=1, max_size=6))
    posts = [
        Utterance(
            text, draw(st.sampled_from([None, "a", "b", "7"])), draw(st.sampled_from([None, *range(n)]))
        )
        for n, text in enumerate(texts)
    ]

    def span():
        post = draw(st.integers(0, len(texts) - 1))
        start = draw(st.integers(0, len(texts[post]) - 1))
        end = min(start + draw(st.integers(1, 8)), len(texts[post]))
        return Span(post, start, end, texts[post][start:end])

    rows = [
        Quadruple(
            *(span() if draw(st.integers(0, 4)) else None for _ in range(3)),
            draw(st.sampled_from(["pos", "neg", "other", None])),
            draw(st.sampled_from([0.95, None, 0.5])),
        )
        for _ in range(draw(st.integers(0, 12)))
    ]
    return Dialogue("d", tuple(posts), tuple(rows))


@given(dialogues())
def test_every_statement_has_posts_and_quotes_only_those_verbatim(dialogue):
    result = digest(dialogue)
    assert result.statements and isinstance(suits(dialogue), bool)
    for statement in result.statements:
        assert statement.posts and "\n" not in statement.text
        for quote in statement.quotes:
            assert quote.utterance in statement.posts
            assert quote == dialogue.span(quote.utterance, quote.start, quote.end)
            assert "".join(quote.text.split()) in "".join(statement.text.split())


def test_verdicts_suit_a_digest_and_chats_and_troubleshooting_do_not(thread):
    verdict = "The Kora 2 is great.", "Kora 2||great|pos"
    broken = ("ana", None, "My Kora 2 keeps crashing.", "Kora 2||keeps crashing|neg")
    turns = [(("ana", "ben")[n % 2], n, "See you at noon.") for n in range(1, 6)]
    assert suits(thread(("ana", None, *verdict)))
    assert suits(thread(ASK, ("ben", 0, "It is awful.", "Kora 2||awful|neg")))
    assert suits(thread(broken, ("ben", 0, "Reset it."), ("cy", 0, *verdict)))
    assert suits(thread(broken, ("ben", 0, "Reset it."), ("cy", 0, "Mine is awful.", "||awful|neg")))
    assert not suits(thread(("ana", None, "Lunch is at noon.")))
    assert not suits(thread(("ana", None, "Hi"), ("ben", 0, *verdict), *turns))
    assert not suits(
        thread(broken, ("Support", 0, "Reset it."), ("ana", 1, "Works great.", "Kora 2||great|pos"))
    )
    assert not suits(thread(broken, ("ben", 0, "Reset it."), ("cy", 0, "Update it.")))


def test_a_digest_needs_no_torch():
    code = "import sys, diaasq_cli.digest; print('torch' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"


def test_the_benchmark_finds_labels_right(sample_data, capsys):
    labels = str(sample_data / "en" / "valid.jsonl")
    main([labels, "--gold", labels])
    *_, right, total, _ = capsys.readouterr().out.splitlines()[-1].split("|")
    assert int(right) == int(total) > 0
