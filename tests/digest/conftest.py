import pytest

from diaasq_cli.dialogue import Dialogue, Quadruple, Span, Utterance


@pytest.fixture(scope="session")
def thread():
    """A dialogue from (speaker, parent, text, *opinions).

    An opinion is "target|aspect|words|polarity", then "|confidence" unless that is 0.95. A target or aspect
    is its last mention in the nearest post at or above the opinion's.
    """

    def make(*posts, **extra):
        utterances = tuple(Utterance(text, speaker, parent) for speaker, parent, text, *_ in posts)

        def find(words, post):
            while words and words not in utterances[post].text:
                post = utterances[post].reply_to
            start = utterances[post].text.rindex(words)
            return Span(post, start, start + len(words), words) if words else None

        rows = []
        for index, (_, _, _, *opinions) in enumerate(posts):
            for opinion in opinions:
                *spans, polarity, confidence = [*opinion.split("|"), "0.95"][:5]
                sure = None if confidence == "label" else float(confidence)
                rows.append(Quadruple(*(find(words, index) for words in spans), polarity, sure))
        return Dialogue("t", utterances, tuple(rows), extra={"model": "en", **extra})

    return make
