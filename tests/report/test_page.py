"""The page in headless Chromium. `open_page` also fails a test on any console message or request."""

import json

import pytest

THREAD = {
    "id": "t1",
    "summary": "Ben finds the battery poor.",
    "utterances": [
        {"speaker": "ana", "text": "😍😍 Is the iPhone 13 worth buying?", "reply_to": None},
        {"speaker": "cy", "text": "No idea.", "reply_to": 0},
        {"speaker": "ben", "text": "Not really 👨‍👩‍👧. The battery life is poor.", "reply_to": 0},
        {"speaker": "dee", "text": "Same here.", "reply_to": 1},
    ],
    "quadruples": [
        {"target": "iPhone 13", "aspect": "battery life", "opinion": "poor", "polarity": "neg"},
    ],
}
MARKUP = "</script><!--<img src=x onerror=console.log(1)><b>&amp;\"'{{ 7*7 }}"


@pytest.fixture
def records(review):
    screens = [
        review("Pixel 9", "screen", "pos", f"fan{n}", post={"date": f"2026-03-0{n}"}) for n in range(1, 8)
    ]
    return [
        *screens,
        review("pixel9", "screen", "neg", "zed"),
        THREAD,
        review("小米15", "续航", "pos", "阿涛"),
    ]


def cell(page, label):
    return page.locator(f"#heat .cell[aria-label^='{label}:']")


def focused(page):
    return page.evaluate("document.activeElement.ariaLabel ?? document.activeElement.textContent")


def test_a_cell_gives_full_counts_and_a_stated_number_of_quotations(open_page, records):
    page = open_page(records, per_cell=3)
    assert cell(page, "Pixel 9, screen").inner_text().split("\n") == ["+75", "8 speakers"]
    assert cell(page, "iPhone 13, battery life").inner_text().split("\n") == ["−100*", "1 speaker"]
    assert page.locator("#bars .stack").first.get_attribute("title") == "1 negative, 0 other, 7 positive"
    cell(page, "小米15, 续航").click()
    assert page.locator(".quote .text").all_inner_texts() == ["小米15: 续航 is so-so"]
    cell(page, "Pixel 9, screen").click()
    assert page.locator(".quote").count() == 3 and "Opinions: 8" in page.text_content("#evidence")
    assert page.locator(".words > :first-child").all_inner_texts() == ["screen: so-so"] * 5
    assert "all 10 opinions, and the posts of 5" in page.inner_text("footer")
    assert "pixel9 (1)" in page.text_content("#merged")


def test_a_quotation_opens_its_reply_tree_with_linked_spans_and_the_summary(open_page, records):
    page = open_page(records)
    cell(page, "iPhone 13, battery life").click()
    assert page.inner_text(".quote .text") == "The battery life is poor."
    page.click(".quote")
    assert page.locator(".tree .byline b").all_inner_texts() == ["ana", "cy", "dee", "ben"]
    lefts = [post.bounding_box()["x"] for post in page.locator(".post").all()]
    assert lefts[0] < lefts[1] == lefts[3] < lefts[2]
    marks = page.locator(".tree mark")
    assert marks.all_inner_texts() == ["iPhone 13", "battery life", "poor"]
    assert page.inner_text(".summary p") == THREAD["summary"]
    page.wait_for_selector(".links .tip")
    for tip, mark in zip(page.locator(".links .tip").all(), marks.all()[1:], strict=True):
        arrow, box = tip.bounding_box(), mark.bounding_box()
        assert box["x"] < arrow["x"] < box["x"] + box["width"]
        assert box["y"] - 8 < arrow["y"] < box["y"] + box["height"] + 2
    page.click("#back")
    assert page.locator(".quote").count() == 1


def test_a_thread_has_its_digest_whose_statements_lead_to_their_posts(open_page, review):
    page = open_page([THREAD | {"summary_model": "digest"}, review("Pixel", "screen")])
    cell(page, "iPhone 13, battery life").click()
    page.click(".quote")
    assert page.locator(".digest li").all_text_contents()[:2] == [
        "ana asked “😍😍 Is the iPhone 13 worth buying?”#0",
        "ben criticised iPhone 13: “The battery life is poor”.#2",
    ]
    assert page.locator(".summary").count() == 0
    page.click(".digest button:text('#2')")
    assert "The battery life is poor." in page.inner_text(".post:focus")
    cell(page, "Pixel, screen").click()
    page.click(".quote")
    assert page.locator(".post").count() == 1 and page.locator(".digest").count() == 0


def test_search_finds_spellings_speakers_and_words(open_page, records):
    page = open_page(records)
    for query, product, quotes in [
        ("IPHONE13", "iPhone 13", 1),
        ("zed", "Pixel 9", 1),
        ("续航", "小米15", 1),
    ]:
        page.fill("#search", query)
        assert page.locator("#heat tbody th").all_inner_texts() == [product]
        assert page.locator(".quote").count() == quotes
    page.fill("#search", "(.*")
    assert page.inner_text("#heat-note") == "No opinion matches."
    page.fill("#search", "")
    assert page.locator("#heat tbody th").count() == 3


def test_the_keyboard_goes_from_search_to_a_thread_and_back(open_page, review):
    page = open_page([review("Pixel", "screen")] * 3 + [review("Pixel", "battery life"), THREAD])
    for key in ("/", "Tab", "Tab", "ArrowRight", "ArrowDown"):
        page.keyboard.press(key)
    assert focused(page).startswith("iPhone 13, battery life")
    for key in ("Enter", "Tab", "Enter"):
        page.keyboard.press(key)
    assert page.is_visible(".tree")
    page.keyboard.press("Escape")
    assert focused(page).startswith("The battery life is poor.")
    page.keyboard.press("Escape")
    assert focused(page).startswith("iPhone 13, battery life")
    page.keyboard.press("ArrowLeft")
    assert focused(page) == "iPhone 13"


def test_the_timeline_follows_a_product_and_needs_timestamps(open_page, records):
    page = open_page(records)
    assert page.locator("#time-chart circle").count() == 7 and "3 opinions" in page.inner_text("#time-note")
    page.select_option("#time-product", label="iPhone 13")
    assert page.locator("#time-chart circle").count() == 0
    page.locator("#bars .bar").first.click()
    assert page.locator("#time-chart circle").count() == 7
    assert page.inner_text("#evidence-title") == "Pixel 9"
    assert open_page([THREAD]).is_hidden("#time")


def test_markup_in_any_field_stays_text(open_page, review):
    record = review(MARKUP, MARKUP + "\ud83d", speaker=MARKUP, id=MARKUP, summary=MARKUP, date="2026-03-04")
    record["utterances"].append({"text": "Quite so."})
    records = [record, review(MARKUP.upper(), None), review("Pixel", None)]
    page = open_page(records, source=MARKUP + "\udcff", filters=MARKUP, min_speakers=1)
    page.locator("#heat .cell").first.click()
    page.click(".quote")
    for place in (
        ".tree .text",
        ".tree .byline",
        ".chain",
        ".summary",
        ".digest",
        "#evidence-title",
        "#bars",
        ".filters",
    ):
        assert MARKUP.lower() in page.text_content(place).lower()
    for place in ("#heat thead", "#heat tbody", "#merged", "#time-product", ".eyebrow", "title"):
        assert MARKUP.lower() in page.text_content(place).lower()
    page.fill("#search", MARKUP)
    for place in ("#findings", "#compared", "#narrowed", "#evidence-title"):
        assert MARKUP.lower() in page.text_content(place).lower()
    assert page.locator("img").count() == 0 and page.locator("script").count() == 2
    policy = page.get_attribute("meta[http-equiv]", "content")
    assert policy.startswith("default-src 'none'") and "unsafe" not in policy


def test_a_phone_never_scrolls_sideways_and_reads_threads_full_screen(open_page, review):
    deep = json.loads(json.dumps(THREAD))
    deep["utterances"] += [{"speaker": "x" * 90, "text": "y" * 300}] * 40
    page = open_page([deep, *(review("Long" * 30, f"aspect {n}", date="2026-03-04") for n in range(20))], 360)
    assert page.is_hidden("#evidence") and page.evaluate("document.documentElement.scrollWidth") == 360
    targets = "#heat th button, #bars button, select, .link, summary"
    heights = page.locator(targets).evaluate_all("all => all.map((target) => target.offsetHeight)")
    assert min(filter(None, heights)) >= 44
    page.fill("#search", "poor")
    page.click("#matches")
    page.click(".quote")
    assert page.locator("#evidence").bounding_box()["width"] == 360
    assert page.evaluate("document.getElementById('evidence').scrollWidth") == 360
    assert page.locator(".post").last.bounding_box()["width"] > 180
    page.click("#close")
    assert page.is_hidden("#evidence") and focused(page) == "Read 1 opinion"


def test_more_rows_columns_and_quotations_come_on_request(open_page, review):
    page = open_page([review(f"P{n % 12}", f"a{n % 13}") for n in range(12 * 13)])
    page.click("#more-products")
    page.click("#more-aspects")
    assert page.locator("#heat tbody .cell").count() == 12 * 13 and page.is_hidden("#more-products")
    page.fill("#search", "so-so")
    page.click("text=More opinions")
    assert page.locator(".quote").count() == 60


def test_labels_with_missing_or_overlapping_spans_are_shown(open_page):
    quadruples = [
        {"aspect": "overpriced", "opinion": "priced", "polarity": "neg"},
        {"aspect": "overpriced", "polarity": "other"},
    ]
    page = open_page(
        [{"utterances": ["So overpriced."], "quadruples": quadruples, "default_target": "Pixel"}]
    )
    page.locator(".quote").first.click()
    assert page.inner_text(".tree .text") == "So overpriced."
    assert "Pixel (from the record)" in page.inner_text(".chain")
    page.click("#back")
    page.locator(".quote").last.click()
    assert "not stated" in page.inner_text(".chain")


def test_a_long_chat_shows_only_the_posts_near_the_chosen_quotation(open_page):
    posts = [f"post {index}: Pixel good" for index in range(6000)]
    quadruples = [
        {
            "target": {"text": "Pixel", "utterance": index - 50},
            "aspect": {"text": str(index), "utterance": index},
            "opinion": {"text": "good", "utterance": index},
            "polarity": "pos",
        }
        for index in range(100, 6000, 10)
    ]
    page = open_page([{"id": "chat", "utterances": posts, "quadruples": quadruples}])
    page.fill("#search", "5990")
    page.click(".quote")
    shown = [int(text.split()[1][:-1]) for text in page.locator(".tree .text").all_inner_texts()]
    assert shown == [0, 5938, 5939, 5940, 5988, 5989, 5990]
    assert page.locator(".gap").all_inner_texts() == ["5,937 posts in between", "47 posts in between"]
    assert "7 of its 6,000 posts" in page.inner_text("#evidence")


def test_a_report_with_no_opinions_says_so(open_page):
    assert "no opinions" in open_page([{"utterances": ["hi"], "quadruples": []}]).inner_text("main")
