import pytest

from diaasq_cli import syntax
from diaasq_cli.words import LANGUAGES, split_words


def parsed(texts, language):
    posts = [[word.text for word in split_words(text, language)] for text in texts]
    return posts, syntax.parse(posts, language)


def test_english_words_get_their_tags_and_heads():
    _, [parse] = parsed(["The battery is poor."], "en")
    assert [syntax.POS_TAGS[tag] for tag in parse.tags] == ["DET", "NOUN", "AUX", "ADJ", "PUNCT"]
    assert parse.heads == [1, 2, 2, 2, 2]


def test_a_chinese_character_hangs_on_the_first_of_its_segment():
    _, [parse] = parsed(["手机很好"], "zh")
    assert [syntax.POS_TAGS[tag] for tag in parse.tags[:2]] == ["NOUN", "NOUN"]
    assert parse.heads[:2] == [3, 0]


@pytest.mark.parametrize("language", LANGUAGES)
def test_awkward_text_gives_one_tag_a_word_and_no_cycle(language):
    texts = ["", "👩‍👩‍👧 שלום ﬁne… &nbsp; ㍿", "iPhone 13 pro max的续航1 2 3不行 https://example.com/a", "?"]
    for words, parse in zip(*parsed(texts, language), strict=True):
        assert len(parse.tags) == len(parse.heads) == len(words)
        above = parse.heads
        for _ in words:
            above = [parse.heads[word] for word in above]
        assert all(parse.heads[word] == word for word in above)


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("en", "There is nothing that I do n't like , if it has been charged ."),
        ("zh", "我觉得这个屏幕不太好"),
    ],
)
def test_tags_are_those_of_the_whole_pipeline(language, text):
    import spacy

    [words], [parse] = parsed([text], language)
    pipeline = spacy.load(syntax.PIPELINES[language])
    whole = pipeline(text if language == "zh" else spacy.tokens.Doc(pipeline.vocab, words=words))
    expected = [token.pos_ for token in whole for _ in range(len(token) if language == "zh" else 1)]
    assert [syntax.POS_TAGS[tag] for tag in parse.tags] == expected
