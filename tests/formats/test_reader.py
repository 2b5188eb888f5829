import gzip
import json
import subprocess
import sys
import tracemalloc

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from diaasq_cli.errors import DiaasqError, RecordError
from diaasq_cli.formats import csv_rows, from_record, input_files, read_dialogues, to_diaasq, to_record

FILES = ["native.json", "export.csv", "reddit.json", "convokit-utterances.jsonl"]
GOOD = '{"id": "ok", "utterances": [{"text": "Fine."}]}\n'


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize(
    "saved",
    [
        lambda name, text: (name, text.encode()),
        lambda name, text: (name.upper(), text.replace("\n", "\r\n").encode("utf-8-sig")),
        lambda name, text: (name, ("\n\n" + text).encode("utf-16")),
        lambda name, text: (name + ".gz", gzip.compress(text.encode())),
        lambda name, text: ("download", text.encode()),
        lambda name, text: ("unicode.txt", text.encode("utf-16")),
    ],
    ids=["clean", "windows", "utf-16", "gzip", "no-extension", "txt"],
)
def test_four_formats_hold_one_thread(name, saved, cases, read, shape, thread):
    (dialogue,) = read(*saved(name, (cases / name).read_text()))
    assert (dialogue.id, shape(dialogue)) == ("p1", thread)
    assert from_record(json.loads(json.dumps(to_record(dialogue)))) == dialogue


def test_awkward_text_is_kept_exactly(cases):
    path = cases / "awkward-text.jsonl"
    records = [json.loads(line) for line in path.read_bytes().splitlines()]
    assert [to_record(dialogue) for dialogue in read_dialogues(path)] == records


@pytest.mark.parametrize("position", [0, 1, 1500])
@pytest.mark.parametrize("name", ["big.jsonl", "big"])
@pytest.mark.parametrize(
    "bad", [b'{"id": "x", "utter\n', b'{"utterances": 3}\n', b'{"utterances": ["\xff"]}\n']
)
def test_one_bad_line_is_reported_and_skipped(read, name, position, bad):
    lines, errors = [GOOD.encode()] * 1500, []
    lines.insert(position, bad)
    assert len(read(name, b"".join(lines), errors)) == 1500
    assert len(errors) == 1 and f"{name}, line {position + 1}" in errors[0]


def test_a_bad_record_raises_without_on_error(read):
    with pytest.raises(RecordError, match=r"list\.json, record 2 \(id 'b'\): utterances is null"):
        read("list.json", [json.loads(GOOD), {"id": "b"}])


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.json", "", "a.json is empty"),
        ("a.json", "[]", "a.json is empty"),
        ("a.jsonl", "\n \n", "a.jsonl is empty"),
        ("a.csv", "id,text\n", "a.csv is empty"),
        ("a.txt", "\n", "a.txt is empty"),
        ("a.xlsx", "", "a.xlsx is empty"),
        ("a.json", '{\n"utterances": [\n\n{"text": "a"},]\n}', "a.json, line 4: not valid JSON at column 15"),
        ("a.json", '{"utterances": [', "line 1: not valid JSON .* where it breaks off"),
        ("a.json", {"utterances": [{"text": "a", "reply_to": 4}]}, "replies to 4, which does not exist"),
        ("a.json", {"colour": "red"}, r"no known format: its keys are \['colour'\].*--text-column"),
        ("a.json", {"format_version": 2, "utterances": ["a"]}, "a.json, line 1: .*Upgrade diaasq"),
        ("a.json", '{"utterances": ["屏幕很好"]}'.encode("gbk"), "not UTF-8.*--encoding gb18030"),
        ("a.jsonl.gz", gzip.compress(mtime=0, data=GOOD.encode())[:-9], "damaged or unfinished gzip"),
        ("a.zst", b"\x28\xb5\x2f\xfd", "damaged or unfinished zstd"),
        ("a.zip", b"PK\x03\x04 cut off", "damaged or unfinished zip"),
        ("a.parquet", b"PAR1\x15 cut off", "not a Parquet file"),
        ("a.7z", b"7z", "Unpack it first"),
        ("a.xls", b"\xd0\xcf\x11\xe0", "Save it as xlsx or CSV"),
        ("a.xlsx", b"PK\x03\x04 cut off", "not an xlsx workbook"),
        ("a.png", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x01", "not text"),
    ],
)
def test_input_with_no_good_record_is_an_error_and_not_a_skip(read, name, content, message):
    errors = []
    with pytest.raises(DiaasqError, match=message):
        read(name, content, errors)
    assert errors == []


def test_a_file_of_only_bad_records_names_each_and_stops(read):
    errors = []
    with pytest.raises(DiaasqError, match="None of the 2 records"):
        read("a.jsonl", [{"utterances": []}, {"utterances": [{}]}], errors)
    assert "no utterances" in errors[0] and "text of utterance 0" in errors[1]


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(DiaasqError, match=r"nowhere\.json does not exist"):
        next(read_dialogues(tmp_path / "nowhere.json"))


def test_flags_override_the_extension_and_the_encoding(read, cases, shape, thread):
    assert shape(read("a.json", (cases / "export.csv").read_text(), input_format="csv")[0]) == thread
    assert (
        read("a.json", '{"utterances": ["好"]}'.encode("gbk"), encoding="gbk")[0].utterances[0].text == "好"
    )
    for options, message in [
        ({"encoding": "klingon"}, "not an encoding"),
        ({"encoding": "ascii"}, "is not ascii"),
        ({"input_format": "yaml"}, "not an input format"),
    ]:
        with pytest.raises(DiaasqError, match=message):
            read("a.csv", "text\n好\n", **options)


def test_json_as_tools_write_it(read):
    record = json.loads(GOOD)
    assert len(read("jq.jsonl", (json.dumps(record, indent=2) + "\n") * 3)) == 3
    assert len(read("joined.jsonl", ("\ufeff" + GOOD) * 2)) == 2
    assert len(read("lines.json", GOOD * 2)) == 2
    assert len(read("wrapped.json", {"data": [record, record], "count": 2})) == 2
    assert len(read("wrapped.json", {"conversations": [record, record]})) == 2
    assert read("nan.json", '{"utterances": ["a"], "score": NaN}')[0].extra == {"score": None}


def test_a_folder_is_read_in_name_order_past_an_unreadable_file(save, tmp_path, caplog):
    for name in ("b.jsonl", "deep/c.json", ".hidden.json", "~$lock.xlsx", "photo.png"):
        save(name, GOOD.replace("ok", name))
    save("a.json", "{")
    errors = []
    assert [d.id for d in read_dialogues(tmp_path, on_error=errors.append)] == ["b.jsonl", "deep/c.json"]
    assert len(errors) == 1 and "a.json" in str(errors[0])
    assert "1 file of another kind" in caplog.text
    assert [file.name for file in input_files(tmp_path)] == ["a.json", "b.jsonl", "c.json"]


@pytest.mark.parametrize("name", ["big.jsonl", "big.jsonl.gz"])
def test_jsonl_streams_in_flat_memory(save, name):
    data = GOOD.replace("Fine.", "Fine. " * 1000).encode() * 2000
    path = save(name, gzip.compress(data, 1) if name.endswith("gz") else data)
    tracemalloc.start()
    count = sum(1 for _ in read_dialogues(path))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count == 2000 and peak < len(data) / 20


def test_stdin_gives_each_dialogue_before_it_closes_and_imports_stay_light():
    script = (
        "import sys; from diaasq_cli.formats import read_dialogues\n"
        "for dialogue in read_dialogues('-'): print(dialogue.id, flush=True)\n"
        "print({'pandas', 'numpy', 'torch', 'spacy', 'openpyxl', 'charset_normalizer'} & sys.modules.keys())"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script], text=True, **pipes) as process:
        process.stdin.write(GOOD)
        process.stdin.flush()
        assert process.stdout.readline() == "ok\n"
        assert process.communicate()[0] == "set()\n"


def _places(value):
    items = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    for key, inner in items:
        yield value, key
        yield from _places(inner)


def _use(read, name, content):
    try:
        for dialogue in read(name, content, []):
            json.dumps([to_record(dialogue), to_diaasq(dialogue), list(csv_rows(dialogue))])
    except DiaasqError as error:
        assert name in str(error)


def test_a_wrong_value_anywhere_gets_a_message(read, cases, sample_data):
    labelled = next(read_dialogues(sample_data / "en" / "test.jsonl"))
    samples = [
        to_record(labelled),
        to_diaasq(labelled),
        json.loads((cases / "reddit.json").read_text()),
        [json.loads(line) for line in (cases / "convokit-utterances.jsonl").read_text().splitlines()[2:]],
        {"id": "s", "dialogue": "A: hi", "summary": "Hi."},
        {"messages": [{"role": "user", "content": [{"type": "text", "text": "Hi"}]}]},
        [{"id": 1, "parent": None, "author": {"name": "a"}, "text": "Hi", "time": 3, "thread": 1}],
    ]
    for sample in samples:
        for holder, key in list(_places(sample)):
            right = holder[key]
            for holder[key] in (None, True, -7, 1.5, 10**400, "²", "", [[]], {"a": {}}):
                _use(read, "mutant.json", sample)
            holder[key] = right


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=150)
@given(
    name=st.sampled_from(FILES), cut=st.integers(0, 400), gap=st.integers(0, 40), noise=st.binary(max_size=4)
)
def test_damaged_bytes_get_a_message(read, cases, name, cut, gap, noise):
    data = (cases / name).read_bytes()
    _use(read, name, data[:cut] + noise + data[cut + gap :])
