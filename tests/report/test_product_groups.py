import pytest
from hypothesis import given
from hypothesis import strategies as st

from diaasq_cli.names.keys import product_key
from diaasq_cli.names.product_groups import join_products

GROUP = {"group": True}


def groups(sightings, listed=()):
    joined, found = join_products(sightings, listed=listed), {}
    for name in sightings:
        found.setdefault(joined[product_key(name)], []).append(name)
    return list(found.values())


def in_one_thread(names):
    return dict.fromkeys(names, (0,))


@pytest.mark.parametrize(
    "products",
    [
        [
            ["S24 Ultra", "s24u", "Samsung Galaxy S24 Ultra", "Samsung S24 Ultra", "Galaxy S24 Ultra"],
            ["S24", "Galaxy S24", "Galaxy S24 256GB"],
            ["S24+"],
            ["Samsung"],
            ["Ultra"],
        ],
        [["XM4", "XM4s", "Sony XM4", "Sony WH-1000XM4", "1000XM4"], ["XM5", "Sony WH-1000XM5"], ["Sony"]],
        [["iPhone 15 Pro Max", "15PM"], ["iPhone 15 Pro", "15 Pro"], ["iPhone 15", "ip15", "15"], ["iPhone"]],
        [["iPhone 6"], ["iPhone 6s"], ["Galaxy A52"], ["Galaxy A52s"], ["AirPods 2"], ["AirPods Pro 2"]],
        [["Redmi Note 12", "Note 12"], ["Redmi 12"], ["Galaxy Tab S9"], ["Galaxy S9"]],
        [
            ["PlayStation 5", "PS5"],
            ["PS4"],
            ["PS5 Pro"],
            ["Nintendo Switch", "Switch"],
            ["Nintendo Switch OLED"],
        ],
        [["RTX 3090", "3090", "3090s", "2x3090"], ["RTX 3090 Ti"], ["Sonnet 3.5", "3.5 Sonnet"]],
        [["Hilton Hotel", "Hilton", "Hiltno"], ["British Airways", "BA"], ["Apple"], ["Apple Watch"]],
        [["华为 Mate 60", "mate60"], ["华为"], ["华为手机"], ["红米 12"], ["小米 12"], ["淘宝商城", "淘宝"]],
    ],
)
def test_a_products_names_are_joined_and_its_neighbours_are_not(products):
    assert groups(in_one_thread(name for product in products for name in product)) == products


SHORTENED = {
    "a word left out": [("Acme Nova Lumen", "Acme Lumen"), ("Acme 3 70B", "Acme 70B"), ("东方快运", "东快")],
    "another order": [("Acme 4 Lumen", "Lumen 4"), ("Harbour Regent", "Regent Harbour")],
    "the middle": [("Acme Lumen X", "Lumen"), ("Acme Nova Z series", "Nova Z")],
    "the word after the number": [("Acme 4 Air", "Air"), ("Acme Nova 70 Ti Super", "Ti Super")],
    "a long name's start": [("Old Mill Lane Pale Ale", "Old Mill"), ("Acme 3 70B Chat", "Acme 3 70B")],
    "a range before a code": [("Acme Arc Pro K70", "K70")],
    "a trade": [("Juniper Bar & Grill", "Juniper"), ("Maple Inn Downtown", "Maple"), ("青禾寿司店", "青禾")],
    "a site or a firm": [("Acme.com", "Acme app", "Acme, Inc", "Acme"), ("青禾网", "青禾APP", "青禾")],
    "initials": [("Blue Ridge Pass", "BR Pass"), ("DoorDash", "DD"), ("京东", "JD"), ("比亚迪", "BYD")],
    "a slip": [
        ("Tesla", "Telsa"),
        ("Vulkan", "Vulcan"),
        ("Ollama", "Olllama"),
        ("Acme Studio", "Acme Studios"),
    ],
    "a possessive": [("Tom's Diner", "Toms Diner", "Tom´s Diner"), ("Salt & Straw", "Salt and Straw")],
    "a plural": [("Acme Xeno 8480", "8480s")],
    "a generation": [("QC35 II", "QC35 2"), ("AirPods Pro 2", "AirPods Pro 2nd gen", "AirPods Pro gen 2")],
}


@pytest.mark.parametrize("kind", SHORTENED)
def test_each_way_of_shortening_a_name_is_followed(kind):
    for names in SHORTENED[kind]:
        assert groups(in_one_thread(names)) == [list(names)]


@pytest.mark.parametrize(
    "names",
    [
        ("Samsung Galaxy Z Fold 7", "Fold", "Galaxy", "Samsung"),
        ("Uber Eats", "Uber"),
        ("UberEats", "Uber"),
        ("Amazon Prime Video", "Amazon Prime"),
        ("Spotify for Android", "Android"),
        ("Moto G7 Power", "Moto G7"),
        ("QC35 II", "QC35"),
        ("Xperia 1 5", "Xperia 5 1"),
        ("Galaxy S20 5G", "5G"),
        ("Galaxy Tab S9", "S9"),
        ("宋 L DMi", "宋 DMi"),
        ("黑苹果", "白苹果"),
        ("iphone", "iphonex", "iphonexs", "iphonexr"),
        ("RTX 4070 Super", "4070"),
    ],
    ids=lambda names: names[0],
)
def test_a_maker_a_range_or_a_neighbour_is_not_taken_for_a_short_name(names):
    assert len(groups(in_one_thread(names))) == len(names)


def test_a_part_of_a_name_joins_it_only_if_it_seldom_comes_alone():
    assert len(groups({"Juniper Bar": [0], "Juniper": [0, 1]})) == 1
    assert len(groups({"Juniper Bar": [0], "Juniper": [0, 1, 2]})) == 2
    assert len(groups({"DoorDash": [0], "DD": [1]})) == 2


def test_a_common_name_takes_in_its_form_with_a_known_maker():
    sightings = {"Google Pixel": [0], "Pixel": range(30)}
    assert len(groups(sightings)) == 2
    assert groups(sightings | {"Google": [5]}) == [["Google Pixel", "Pixel"], ["Google"]]


def test_names_a_letter_apart_are_two_if_both_are_common_or_they_never_meet():
    assert len(groups({"nestjs": [0, 0, 1], "nextjs": [0, 1]})) == 2
    assert len(groups({"Vulkan": range(9), "Vulcan": [9]})) == 2
    assert len(groups({"Marshall": [0], "Marshall's": [0], "Marshalls": [1]})) == 2


def test_a_plural_does_not_join_a_model_to_its_super_version():
    assert groups(in_one_thread(["4070", "4070s", "4070 Super"])) == [["4070", "4070s"], ["4070 Super"]]
    assert len(groups(in_one_thread(["4070s", "4070 Super"]))) == 1


def test_the_more_a_thread_speaks_of_a_product_the_more_a_short_name_there_means_it():
    sightings = {"iPhone 13": [0] * 9, "Xiaomi 13": [0], "13": [0]}
    assert groups(sightings) == [["iPhone 13", "13"], ["Xiaomi 13"]]
    assert len(groups(sightings | {"Xiaomi 13": [0] * 3})) == 3


def test_a_short_name_that_fits_two_products_stays_apart_until_one_clearly_leads():
    sightings = {"WH-1000XM4": [0, 1], "WF-1000XM4": [0, 2], "XM4": [0]}
    assert len(groups(sightings)) == 3
    assert groups(sightings | {"WH-1000XM4": range(30)}) == [["WH-1000XM4", "XM4"], ["WF-1000XM4"]]


def test_a_vague_short_name_needs_threads_in_common():
    assert len(groups({"iPhone 13": [0], "13": [1]})) == 2
    assert groups({"iPhone 13": [0], "Xiaomi 13": [1, 2, 3], "13": [0]})[0] == ["iPhone 13", "13"]


def test_the_users_own_products_are_never_joined_to_each_other():
    names = ["Sony WH-1000XM4", "WH-1000XM4", "XM4"]
    assert len(groups(in_one_thread(names))) == 1
    assert len(groups(in_one_thread(names), listed=[names[0], names[2]])) == 2


models = st.tuples(
    st.sampled_from(["", "Acme ", "Acme Nova ", "Nova "]),
    st.sampled_from(["S", "XR", ""]),
    st.sampled_from(["7", "24", "25", "1000"]),
    st.sampled_from(["", " Pro", " Pro Max", " Ultra", " Mini"]),
)


@given(st.dictionaries(models, st.lists(st.integers(0, 3), min_size=1, max_size=9), max_size=12))
def test_another_number_or_grade_is_never_the_same_product(sightings):
    model = {"".join(parts): parts[2:] for parts in sightings}
    for group in groups({"".join(parts): threads for parts, threads in sightings.items()}):
        assert len({model[name] for name in group}) == 1


@given(st.lists(st.text("aSx1 .+-米s'", min_size=1, max_size=8).filter(str.strip), unique=True, max_size=8))
def test_any_names_group_the_same_in_any_order(names):
    assert join_products(in_one_thread(names), names[:1]) == join_products(
        in_one_thread(names[::-1]), names[:1]
    )


def test_products_that_reviews_only_mention_come_apart_from_those_reviewed(tables_of, crowd):
    reviewed = {"default_target": "JBL Flip 5"}
    records = crowd(9, "Bose", "bass", "pos", **reviewed) + crowd(3, None, "bass", "neg", **reviewed)
    records += crowd(1, "JBL", "bass", "neg", **reviewed) + crowd(2, "flip5", "bass", "neg", **reviewed)
    tables = tables_of(records, naming=GROUP)
    assert [(row["product"], row["mentions"]) for row in tables["products"]] == [
        ("JBL Flip 5", 6),
        ("Bose", 9),
    ]
    assert tables["only_mentioned"] == ["Bose"] and not tables["praised"]
    assert [finding["product"] for finding in tables["findings"]] == ["JBL Flip 5"]
    assert tables_of(records + crowd(1, "Bose", "bass", "pos"), naming=GROUP)["only_mentioned"] == []


def test_a_listed_product_gathers_its_short_names_under_the_lists_name(tables_of, review):
    records = [review(name, "fan") for name in ("s24u", "S24 Ultra", "Samsung", "Pixel", "苹果", None)]
    listed = {"Samsung Galaxy S24 Ultra": [], "Apple": ["苹果"]}
    rows = tables_of(records, naming=GROUP | {"listed": listed})["products"]
    assert [(row["product"], row["mentions"]) for row in rows] == [
        ("Samsung Galaxy S24 Ultra", 2),
        ("Apple", 1),
        ("(other products)", 2),
        (None, 1),
    ]
