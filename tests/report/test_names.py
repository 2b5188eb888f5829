import pytest
from hypothesis import given
from hypothesis import strategies as st

from diaasq_cli.errors import DiaasqError
from diaasq_cli.names.keys import aspect_key, group_names, product_key
from diaasq_cli.report.aliases import read_aliases, write_aliases


@pytest.mark.parametrize(
    ("key", "spellings"),
    [
        (
            product_key,
            ["iPhone 13", "iPhone13", "iphone 13", "the IPHONE-13", "ｉＰｈｏｎｅ１３", "iPhone™ 13"],
        ),
        (product_key, ["Huawei", "Huawei’s", "my huawei", "Huawei."]),
        (product_key, ["Galaxy S24+", "galaxy s24 plus", "Galaxy S 24 +"]),
        (product_key, ["小米12", "小 米 12", "我的小米12", "这款小米12的"]),
        (aspect_key, ["battery", "the batteries", "Battery", "its battery", "a battery"]),
        (aspect_key, ["lens", "lenses", "Lens"]),
        (aspect_key, ["touch screens", "touchscreen", "touch-screen"]),
        (aspect_key, ["selfie", "selfies"]),
        (aspect_key, ["switch", "switches"]),
        (aspect_key, ["cache", "caches"]),
        (aspect_key, ["app", "apps"]),
        (aspect_key, ["menu", "menus"]),
        (aspect_key, ["续航", "的续航", "续航方面"]),
    ],
)
def test_spellings_of_one_name_share_a_key(key, spellings):
    assert len(set(map(key, spellings))) == 1


@pytest.mark.parametrize(
    ("key", "names"),
    [
        (product_key, ["iPhone", "iPhone 13", "iPhone 13 Pro", "iPhone 13 Pro Max", "iPhone 3", "13"]),
        (product_key, ["iPhone X", "iPhone Xs", "iPhone 6", "iPhone 6s", "Xbox One", "Xbox One S"]),
        (product_key, ["Galaxy S24", "Galaxy S24+", "A 52", "52", "C", "C#", "C++"]),
        (product_key, ["MatePad 11.5", "MatePad 115", "Mi 11 5G", "Mi 115G", "小米12", "红米12", "美的"]),
        (product_key, ["美的", "美", "the", "...", "!!", "-"]),
        (aspect_key, ["battery", "battery life", "bass", "base", "iOS", "IO", "fps", "FP", "4G", "5G"]),
    ],
)
def test_different_things_stay_apart(key, names):
    assert len(set(map(key, names))) == len(names)


@given(st.lists(st.integers(0, 200), min_size=1, max_size=3), st.lists(st.integers(0, 200), max_size=3))
def test_different_model_numbers_never_merge(first, second):
    keys = [product_key(" ".join(["Phone", *map(str, numbers)])) for numbers in (first, second)]
    assert (keys[0] == keys[1]) == (first == second)


@given(st.lists(st.text(min_size=1).filter(str.strip), unique=True), st.sampled_from(["product", "aspect"]))
def test_any_spelling_and_its_label_find_its_group(spellings, kind):
    names = group_names(kind, spellings, [1] * len(spellings), {})
    for spelling, group in zip(spellings, names.groups, strict=False):
        assert names.find(spelling) == names.find(names.label(group)) == group


def test_a_chinese_name_is_shown_without_the_spaces_of_tokenized_text():
    assert group_names("product", ["华 为  P 50"], [1], {}).labels == ["华为 P 50"]


def test_a_group_takes_its_commonest_spelling_unless_an_alias_names_it():
    spellings, counts = ["iphone13", "iPhone 13", "IP 13", "Pixel"], [1, 5, 9, 2]
    assert group_names("product", spellings, counts, {}).labels == ["IP 13", "iPhone 13", "Pixel"]
    names = group_names("product", spellings, counts, {"Apple 13": ["ip13", "iPhone 13", "苹果13"]})
    assert [names.label(code) for code in names.groups[:4]] == ["Apple 13"] * 3 + ["Pixel"]
    assert names.find("苹果 13") == names.find("apple13") == 0


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "iPhone 13, ip13, 苹果13\nscreen, display\n".encode()),
        ("a.csv", "\ufeffiPhone 13;ip13;苹果13\r\n;;\r\nscreen;display;\r\n".encode()),
        ("a.txt", "iPhone 13\tip13\nscreen\tdisplay\niPhone 13，苹果13\n".encode("utf-16")),
        ("a.JSON", '{"iPhone 13": ["ip13", "苹果13"], "screen": ["display"]}'.encode()),
    ],
)
def test_alias_files_as_people_save_them(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    groups = {"iPhone 13": ["ip13", "苹果13"], "screen": ["display"]}
    assert read_aliases(tmp_path / name) == {"product": groups, "aspect": groups}


@pytest.mark.parametrize("name", ["a.csv", "a.json"])
def test_written_groups_read_back_and_keep_products_apart_from_aspects(tmp_path, name):
    groups = {
        "product": {"=Max": ["app", 'Max 6", black; new'], "小米": ["米、粗粮"], "Alone": []},
        "aspect": {"software": ["app", "@home"]},
    }
    write_aliases(tmp_path / name, groups)
    assert read_aliases(tmp_path / name) == groups
    assert name == "a.json" or '"\'=Max"' in (tmp_path / name).read_text()


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.txt", "iPhone 13 = ip13\n", "no line with two names"),
        ("a.xlsx", "PK", "as CSV"),
        ("a.txt", "", "no line with two names"),
        ("a.txt", "iPhone 13, the 13\nXiaomi 13, 13\n", "'13' in two groups"),
        ("a.json", '{"ip13": "iPhone 13"}', "a list of other names"),
        ("a.json", '{"ip13": [', "cannot be read as groups"),
    ],
)
def test_a_bad_alias_file_is_explained(tmp_path, name, content, cause):
    (tmp_path / name).write_text(content)
    with pytest.raises(DiaasqError, match=cause):
        read_aliases(tmp_path / name)
