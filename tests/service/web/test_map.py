"""The map, in real Chromium."""

import shutil
from urllib.parse import parse_qsl, quote, urlsplit

import pytest

from clients import backend_for, write_files
from ontology.syntax import markdown
from servers import StandIn

playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect
CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="no chromium is on PATH")

SLA = "/v1/nodes/delivery/courier-sla/body"
HOSTILE = """---
title: <img src=x onerror="window.ran=1">
description: <script>window.ran=1</script>
status: constructor two
---
<script>window.ran=1</script> <iframe src="/healthz"></iframe>

[one](javascript:window.ran=1) [two]( JaVaScRiPt:window.ran=1) [three](data:text/html,x) [four][ref]
<a href="javascript:window.ran=1">five</a> ![picture](https://pictures.example/a.png) [[javascript:x]]

[ref]: javascript:window.ran=1
"""
RICH = """# Rich

## `code` & *stress*, [linked](other.md)!
## Twice
## Twice
## Über größe 東京
## Custom {#mine}
## <kbd>Tag</kbd> snake_case ![badge](x.png)

Underlined
----------

```
# not a heading
```

1. first **bold *nested***
   - inner ~~gone~~
2. second \\* &amp; [[other|wiki]] [by reference][r] [down](#twice-1)

> quoted

| a | b |
|---|--:|
| `x\\|y` | 2 |

[r]: other.md
"""


@pytest.fixture(scope="module")
def browser():
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def page(browser):
    """Any script error, breach of the policy or request to another machine fails the test."""
    faults = []
    with browser.new_context(permissions=["clipboard-read", "clipboard-write"]) as context:
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda said: faults.append(said.text) if "Content Security" in said.text else None)
        page.on("request", lambda sent: None if "//127.0.0.1:" in sent.url else faults.append(sent.url))
        expect.set_options(timeout=20_000)
        yield page
    assert not faults


def title_is(page, text):
    expect(page.locator("main h1").first).to_have_text(text)


def test_from_the_areas_to_a_document_along_its_links_and_back(page, sample):
    page.goto(sample.url)
    card = page.locator(".card", has_text="Use for shipping prices")
    expect(card).to_contain_text("5 concepts")
    expect(card).to_contain_text("1 draft")
    expect(page.locator("input[type=checkbox], .pin, #tray:visible")).to_have_count(0)
    card.click()
    page.get_by_role("link", name="Courier SLA").click()
    expect(page.locator("aside")).to_contain_text("human-reviewed")
    expect(page.get_by_label("Linked from Refunds")).to_be_visible()
    page.locator(".prose").get_by_role("link", name="lost").click()
    expect(page).to_have_url(sample.url + "/#/v1/nodes/delivery/lost-and-damaged/body")
    page.go_back()
    title_is(page, "Courier SLA")
    page.reload()
    title_is(page, "Courier SLA")
    page.go_back()
    title_is(page, "delivery")


def test_search_as_you_type_by_keyboard_alone(page, sample):
    page.goto(sample.url + "/#/lint")
    title_is(page, "Lint")
    page.keyboard.type("/late parcle", delay=20)
    expect(page.locator("main")).to_contain_text("Read “parcle” as “parcel”")
    expect(page.locator(".passage").first).to_contain_text("A parcel is late when")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.locator(".aimed")).to_have_text("Late parcels")
    page.go_back()
    expect(page.locator("#query")).to_have_value("late parcle")
    page.go_back()
    title_is(page, "Lint")


def test_the_agents_view_is_word_for_word_and_the_block_is_copied_on_plain_http_too(page, sample):
    told = sample.ask("/v1/map/agent").json
    page.goto(sample.url + "/#/agent")
    assert page.locator(".told pre").nth(0).text_content() == told["instructions"]
    assert page.locator(".told pre").nth(2).text_content() == backend_for().table()
    assert f"{sample.url}/v1/regions/delivery?format=text" in told["starting_block"]
    page.evaluate("void (window.board = navigator.clipboard)")
    for hide in ("0", "void Object.defineProperty(navigator, 'clipboard', {value: undefined})"):
        page.evaluate("board.writeText('')")
        page.evaluate(hide)
        page.evaluate("document.getElementById('toast').replaceChildren()")
        page.get_by_role("button", name="Copy for an agent").click()
        expect(page.get_by_role("status")).to_contain_text("Copied")
        assert page.evaluate("board.readText()").replace("\r\n", "\n") == told["starting_block"]


def test_start_opens_the_agent_with_a_root_for_each_tick(page, start):
    with StandIn(lambda method, path: (200, b"agent")) as agent:
        page.goto(start(KNOWLEDGE_AGENT_URL=agent.url + "/chat?team=a%20b&root=x#top").url)
        page.get_by_label("Start from returns").check()
        page.locator(".card", has_text="shipping prices").click()
        page.get_by_label("Start from Courier SLA").check()
        with page.context.expect_page() as opened:
            page.get_by_role("button", name="Start").click()
        opened.value.wait_for_url("**/chat*")
        url = urlsplit(opened.value.url)
    assert (url.query[:18], url.fragment) == ("team=a%20b&root=x&", "top")
    assert parse_qsl(url.query)[2:] == [("root", "/v1/regions/returns"), ("root", SLA)]


def test_the_map_asks_for_the_token_and_a_person_makes_an_overlay(page, start, tmp_path):
    web = start(KNOWLEDGE_TOKEN="s3cret", ONTOLOGY_OVERLAYS=tmp_path)
    page.goto(web.url + "/#/v1/regions/delivery")
    page.get_by_label("Token").fill("wrong")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("did not accept")
    page.get_by_label("Token").fill("s3cret")
    page.keyboard.press("Enter")
    page.get_by_label("Add Courier SLA to a new overlay").click()
    page.get_by_role("link", name="New overlay of 1 member").click()
    page.get_by_role("button", name="returns").click()
    fields = {
        "Question": "What is owed?",
        "Your name": "Ann",
        "Why Courier SLA?": "late",
        "Why returns?": "money",
    }
    for label, text in fields.items():
        page.get_by_label(label).fill(text)
    page.get_by_role("button", name="Create overlay").click()
    title_is(page, "What is owed?")
    page.get_by_role("link", name="Areas").click()
    expect(page.locator(".card:has(.holder) h2")).to_have_text(["delivery", "returns"])
    expect(page.locator(".holder b").first).to_have_text("Ann")
    page.locator(".holder").first.click()
    page.get_by_role("button", name="Close as answered").click()
    expect(page.locator(".heading .mark")).to_have_text("answered")


def test_markup_stays_text_everywhere(page, start, tmp_path):
    web = start("--bundle", write_files(tmp_path, {"a/bad.md": HOSTILE + "[x](<gone.md>)"}))
    for view in ("/v1/regions/a", "/search?q=script", "/agent", "/lint", "/v1/nodes/a/bad/body"):
        page.goto(f"{web.url}/#{view}")
        expect(page.locator("main:not([aria-busy])")).to_contain_text("gone.md" if view == "/lint" else "a")
        expect(page.locator("main :is(script, img, iframe)")).to_have_count(0)
    title_is(page, '<img src=x onerror="window.ran=1">')
    expect(page.locator(".prose")).to_contain_text("<script>window.ran=1</script>")
    links = page.locator(".prose a").evaluate_all("all => all.map(each => each.href)")
    assert (links, page.evaluate("window.ran")) == (["https://pictures.example/a.png"], None)
    assert "unsafe" not in web.ask("/").headers["Content-Security-Policy"]


def test_markdown_is_rendered_with_the_servers_anchors(page, start, tmp_path):
    nested = "> " * 500 + "x\n\n" + "[" * 20_000 + "\n\n" + "**a *" * 5000
    web = start("--bundle", write_files(tmp_path, {"a/rich.md": RICH, "a/other.md": "# Other\n\n" + nested}))
    page.goto(web.url + "/#/v1/nodes/a/rich/body")
    expect(page.locator(".prose ol > li > ul del")).to_have_text("gone")
    expect(page.locator(".prose strong em")).to_have_text("nested")
    expect(page.locator(".prose td")).to_have_text(["x|y", "2"])
    expect(page.locator(".prose a[href$='other/body']")).to_have_text(["linked", "wiki", "by reference"])
    anchors = page.locator("[data-anchor]").evaluate_all("all => all.map(each => each.dataset.anchor)")
    assert anchors == [heading.anchor for heading in markdown.scan(RICH).headings[1:]]
    page.get_by_role("link", name="down").click()
    expect(page.locator(".aimed")).to_have_attribute("data-anchor", "twice-1")
    page.get_by_role("link", name="wiki").click()
    title_is(page, "Other")


def test_awkward_ids_open_and_a_wrong_one_offers_the_nearest(page, awkward):
    for name in ("Café menu", "Body", "Odd"):
        page.goto(awkward.url + "/#/v1/regions/guides")
        page.get_by_role("link", name=name, exact=True).click()
        title_is(page, name)
    page.goto(awkward.url + "/#/v1/nodes/guides/deep/%62ody")
    expect(page.locator(".row .name")).to_have_text(["Inner"])
    page.goto(awkward.url + "/#/v1/nodes/" + quote("日本/東京都/body"))
    page.get_by_role("link", name="/v1/nodes/日本/東京/body").click()
    title_is(page, "東京")
    page.goto(awkward.url + "/#/v1/regions/many")
    page.get_by_label("Filter these rows").fill("page-12")
    expect(page.locator(".row")).to_have_count(10)


def test_it_fits_a_narrow_screen_and_follows_the_colour_scheme(page, sample):
    page.set_viewport_size({"width": 340, "height": 700})
    views = {
        "/": ".card",
        SLA: ".prose",
        "/agent": ".told",
        "/search?q=orders": ".hit",
        "/v1/regions/api": ".address",
    }
    for view, part in views.items():
        page.goto(f"{sample.url}/#{view}")
        page.wait_for_selector(part)
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), view
    colours = set()
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        colours.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
    assert len(colours) == 2
