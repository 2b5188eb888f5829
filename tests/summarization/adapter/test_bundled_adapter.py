import json
import re

import pytest

from benchmarks import summaries_blind
from diaasq_cli import Dialogue, Summarizer, Utterance


@pytest.fixture(scope="module")
def summary():
    summarizer = Summarizer("d-hgn-t5")

    def of(*posts):
        turns = (Utterance(text, name, at - 1 if at else None) for at, (name, text) in enumerate(posts))
        return summarizer.summarize(Dialogue("d", tuple(turns))).summaries[0]

    return of


def test_a_refusal_stays_a_refusal(summary):
    found = summary(
        ("Mira", "Are you coming to dinner tonight?"),
        ("Tobin", "Sorry, I can't come. I have to work late."),
        ("Mira", "Pity. See you on Friday then."),
    )
    assert "Tobin can't come" in found


@pytest.mark.parametrize(("customer", "desk"), [("204817", "NorthwindAir"), ("customer", "agent")])
def test_the_customer_and_the_company_each_keep_their_own_deeds(summary, customer, desk):
    found = summary(
        (customer, "I flew to Oslo yesterday and my suitcase never came."),
        (desk, "We're sorry! We found it in Bergen and will deliver it tonight."),
        (customer, "Thanks, I'll wait at the hotel."),
    )
    # Which deeds are told varies with the processor's arithmetic. Whose they are must not.
    _, *parts = re.split(f"({customer}|{desk})", found)
    deeds = {customer: r"\b(flew|never|didn't|wait)", desk: r"\b(find|found|deliver)"}
    credited = {
        (named, doer)
        for named, told in zip(parts[::2], parts[1::2], strict=True)
        for doer, words in deeds.items()
        if re.search(words, told)
    }
    assert credited == {(customer, customer), (desk, desk)}, found
    assert "suitcase" in found


def test_a_blind_sheet_names_no_model_and_its_verdicts_go_to_the_right_ones(sample_data, tmp_path, capsys):
    (tmp_path / "threads").mkdir()
    (tmp_path / "threads" / "en").symlink_to(sample_data / "en")
    (tmp_path / "samsum").symlink_to(sample_data / "summaries")
    out, models = tmp_path / "out", ["textrank", "longest-3"]
    summaries_blind.main(["write", str(tmp_path), str(out), "--count", "3", "--models", *models])
    assert not any(name in (out / "sheet.md").read_text() for name in models)
    key = json.loads((out / "key.json").read_text())
    assert {name for label, (_, name, _) in key.items() if label.endswith("A")} == set(models)
    verdicts = (
        {"summary": label, "nothing_false": name == "textrank", "main_point": kind == "chats"}
        for label, (kind, name, _) in key.items()
    )
    (out / "verdicts.jsonl").write_text("\n".join(map(json.dumps, verdicts)))
    summaries_blind.main(["count", str(out)])
    printed = capsys.readouterr().out
    assert "| chats | longest-3 | 3 | 0 | 3 |" in printed and "| threads | textrank | 3 | 3 | 0 |" in printed


def test_a_name_in_another_script_is_written_as_it_came(summary):
    assert "李雷" in summary(("李雷", "I'll bring the cake at six."), ("Mira", "Thanks!"))
