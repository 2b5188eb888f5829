import gzip
import json
import sqlite3
from contextlib import closing
from pathlib import PureWindowsPath

import pytest
from hypothesis import given
from hypothesis import strategies as st

from diaasq_cli.errors import DiaasqError
from diaasq_cli.knowledge import KnowledgeIndex, build_index
from diaasq_cli.knowledge.index import read_only_address

ROWS = [
    ("UsedFor", "cake", "birthday party", 2.5),
    ("RelatedTo", "cake", "birthday party", 1.0),
    ("RelatedTo", "baker", "cake", 1.0),
    ("IsA", "cake", "lie", 0.9),
    ("Antonym", "cake", "bread", 3.0),
    ("NotCapableOf", "cake", "fly", 3.0),
    ("UsedFor", "cake tin", "baking", 2.0),
]
CAKE = {"birthday party": 2.5, "baker": 1.0}


def official(relation, head, tail, weight, language="en"):
    head, tail = f"/c/{language}/{head.replace(' ', '_')}/n/wn/food", f"/c/en/{tail.replace(' ', '_')}"
    details = json.dumps({"dataset": "/d/test", "weight": weight})
    return f"/a/[/r/{relation}/,{head}/,{tail}/]\t/r/{relation}\t{head}\t{tail}\t{details}\n"


DUMP = "".join(official(*row) for row in ROWS) + official("Synonym", "gâteau", "cake", 2.0, "fr")
COLUMNS = "".join("\t".join(map(str, row)) + "\n" for row in ROWS)


@pytest.fixture
def build(tmp_path):
    def run(content, **options):
        (tmp_path / "source").write_bytes(content if isinstance(content, bytes) else content.encode())
        report = build_index(tmp_path / "source", tmp_path / "an index?.sqlite", **options)
        return KnowledgeIndex(tmp_path / "an index?.sqlite"), report

    return run


@pytest.mark.parametrize(
    "content",
    [
        DUMP,
        gzip.compress(DUMP.encode(), mtime=0),
        COLUMNS,
        gzip.compress(COLUMNS.encode(), mtime=0),
        "\ufeffRelation\tHead\tTail\tWeight\r\n" + COLUMNS.replace("cake", "Cake").replace("\n", "\r\n\r\n"),
    ],
    ids=["dump", "gzipped dump", "columns", "gzipped columns", "saved from a spreadsheet"],
)
def test_every_format_gives_the_same_filtered_links(build, content):
    index, report = build(content)
    assert index.neighbours("cake") == CAKE
    assert index.neighbours("baker") == {"cake": 1.0}
    assert index.neighbours("gâteau") == index.neighbours("cake tin") == {}
    assert (report.english, report.unreadable, report.words, report.links) == (7, 0, 2, 3)


def test_only_symmetric_relations_lead_back(build):
    index, _ = build("IsA\tdog\tanimal\t2\nSynonym\tdog\thound\t1\n")
    assert (index.neighbours("animal"), index.neighbours("hound")) == ({}, {"dog": 1.0})


def test_min_links_drops_rare_terms(build):
    index, _ = build("IsA\tdog\tpet\t1\nIsA\tcat\tpet\t1\nIsA\tdog\tcanid\t1\n", min_links=2)
    assert (index.neighbours("dog"), index.neighbours("cat")) == ({"pet": 1.0}, {})


@given(
    st.lists(
        st.tuples(st.sampled_from("abc"), st.sampled_from(["x", "y z", "é"]), st.integers(1, 9)), min_size=1
    )
)
def test_a_link_keeps_its_highest_weight(tmp_path_factory, rows):
    folder = tmp_path_factory.mktemp("index")
    (folder / "rows").write_text("".join(f"IsA\t{h}\t{t}\t{w}\n" for h, t, w in rows), encoding="utf-8")
    build_index(folder / "rows", folder / "index")
    index = KnowledgeIndex(folder / "index")
    for word in "abc":
        assert index.neighbours(word) == {tail: weight for head, tail, weight in sorted(rows) if head == word}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "not a ConceptNet file"),
        (COLUMNS.replace("\t", ",") * 500, "separated by tabs"),
        (b"\x89PNG\xff\x00" * 50, "not a ConceptNet file"),
        (gzip.compress(DUMP.encode(), mtime=0)[:-20], "cut short"),
        (official("Synonym", "gâteau", "cake", 2.0, "fr"), "no usable link"),
    ],
    ids=["empty", "commas", "a picture", "half a download", "no English"],
)
def test_a_bad_source_is_explained_and_the_old_index_survives(build, tmp_path, content, message):
    index, _ = build(COLUMNS)
    with pytest.raises(DiaasqError, match=message):
        build(content)
    assert index.neighbours("cake") == CAKE
    assert len(list(tmp_path.iterdir())) == 2


def test_the_source_is_never_overwritten(tmp_path):
    (tmp_path / "rows").write_text(COLUMNS)
    with pytest.raises(DiaasqError, match="Name a new file"):
        build_index(tmp_path / "rows", tmp_path / "rows")


@pytest.mark.parametrize(
    "spoil",
    [lambda data: b"", lambda data: b"text" * 99, lambda data: data[:5000], lambda data: data[:-3] + b"abc"],
    ids=["empty", "not SQLite", "cut short", "changed bytes"],
)
def test_a_damaged_index_is_named(build, spoil):
    path = build(COLUMNS)[0].path
    path.write_bytes(spoil(path.read_bytes()))
    with pytest.raises(DiaasqError, match=r"damaged.*diaasq knowledge build"):
        list(map(KnowledgeIndex(path).neighbours, ["baker", "cake"]))


def test_an_index_from_a_later_release_asks_for_an_upgrade(build):
    path = build(COLUMNS)[0].path
    with closing(sqlite3.connect(path)) as database:
        database.execute("PRAGMA user_version = 2")
    with pytest.raises(DiaasqError, match="Upgrade"):
        KnowledgeIndex(path)


def test_the_command_builds_and_reports_skipped_lines(diaasq, tmp_path):
    (tmp_path / "dump.csv").write_text(DUMP + "broken\nIsA\ta\tb\tnan\n", encoding="utf-8")
    done = diaasq("knowledge", "build", tmp_path / "dump.csv", "--out", tmp_path / "new" / "index", status=1)
    assert "3 links from 2 words" in done.stderr
    assert "skipped: 2, first line 9" in done.stderr
    assert KnowledgeIndex(tmp_path / "new" / "index").neighbours("cake") == CAKE
    assert "absent" in diaasq("knowledge", "build", "absent", "--out", "index", status=2).stderr


def test_sqlite_takes_the_address_of_a_network_share():
    address = read_only_address(PureWindowsPath(r"\\server\share\my index.sqlite"))
    assert address.startswith("file:////server/share/my%20index.sqlite?")
    with pytest.raises(sqlite3.OperationalError, match="unable to open"):  # not "invalid uri authority"
        sqlite3.connect(address, uri=True)
