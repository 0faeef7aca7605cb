"""The page in headless Chromium. `.ci/setup-chromium.sh` installs it."""

import os
import shutil
from datetime import UTC, datetime

import pytest
from playwright.sync_api import expect, sync_playwright

import regold
from regold.reasons import describe_reason
from regold.records import Candidate, Evidence
from support.predictions import write_predictions
from support.server import Server
from support.snapshots import (
    PEOPLE,
    PERU,
    UK,
    build_test_snapshot,
    save_test_snapshot,
    save_two_snapshots,
    write_benchmark,
)

ONLY_LOOPBACK = ["--disable-quic", "--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
MARKUP = '</script><script>window.ran = 1</script><img src=x onerror="window.ran = 1"><!-- $x$ {{ 7*7 }}'


@pytest.fixture(scope="module")
def browser():
    program = shutil.which(os.environ.get("REGOLD_TEST_CHROMIUM", "chromium"))
    if not program:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs Chromium; run .ci/setup-chromium.sh")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=ONLY_LOOPBACK)


@pytest.fixture
def open_page(browser):
    """Opens a file, which must make no request and log no error."""
    contexts, errors = [], []

    def open_page(path, **options):
        contexts.append(context := browser.new_context(**options))
        page = context.new_page()
        page.on("pageerror", errors.append)
        page.on("console", lambda message: errors.append(message.text))
        page.on("request", lambda request: request.url.partition("#")[0] == path.as_uri() or errors.append(request.url))
        page.goto(path.as_uri())
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert errors == []


@pytest.fixture
def wiki():
    with Server(lambda request: f"Revision {request.query.get('oldid')}") as server:
        yield server


@pytest.fixture
def quiz(tmp_path, wiki):
    quote = Evidence(source="wiki", title="Facts", url=f"{wiki.url}/?oldid=7", quote="It is Keir Starmer.")
    found = {UK: ("changed", "Keir Starmer", {"evidence": [quote]}), PEOPLE: ("changed", "India"), PERU: "confirmed"}
    return save_test_snapshot(write_benchmark(tmp_path), "2025-01-01", found)


@pytest.fixture
def page_file(quiz, tmp_path):
    answers = {f"an-owner/{'long-' * 12}name": {UK: "Theresa May", PEOPLE: "India"}, "b": {UK: "May", PEOPLE: "China"}}
    files = [write_predictions(tmp_path / f"{len(name)}.jsonl", reply, model=name) for name, reply in answers.items()]
    return regold.report("quiz", tmp_path / "report.html", predictions=files)


def get_rows(page):
    return page.locator("#table tbody tr")


def test_filter_the_table_and_follow_a_row_to_its_evidence(open_page, page_file):
    page = open_page(page_file)
    expect(get_rows(page)).to_have_count(5)
    page.get_by_label("Status").select_option("changed")
    expect(get_rows(page)).to_contain_text([UK, PEOPLE])
    page.get_by_label("Search").fill("STARMER minister")
    expect(page.locator("#count")).to_have_text("1 of 5 rows")
    expect(get_rows(page).locator("del, ins, blockquote")).to_have_text(
        ["Theresa May", "Keir Starmer", "It is Keir Starmer."]
    )
    with page.context.expect_page() as opened:
        get_rows(page).get_by_role("link", name="Facts").click()
    expect(opened.value.locator("body")).to_have_text("Revision 7")


def test_counts_lead_to_their_rows_and_search_ignores_accents(open_page, page_file):
    page = open_page(page_file)
    page.get_by_label("Search").fill("rontgen")
    expect(get_rows(page)).to_contain_text(["Röntgen"])
    page.get_by_role("link", name="1 confirmed").click()
    expect(get_rows(page)).to_contain_text([PERU])
    page.get_by_role("link", name="1 row").click()
    expect(page.locator("#count")).to_have_text("1 of 5 rows")
    page.get_by_role("button", name=PEOPLE).click()
    expect(page.locator(".detail")).to_contain_text("name: “India”")


def test_outside_text_stays_text_and_only_web_links_are_live(open_page, tmp_path):
    moment = datetime(2024, 1, 1, tzinfo=UTC)
    urls = [
        "javascript:window.ran=1",
        " javascript://https://x",
        "data:text/html,x",
        "file:///x",
        'https://x.example/">',
    ]
    evidence = [Evidence(source="web", title=MARKUP, url=url, timestamp=moment, quote=MARKUP) for url in urls]
    candidate = Candidate(answer=MARKUP, confidence=0.5, quote=MARKUP, url=urls[0], title=MARKUP, reason=MARKUP)
    found = {MARKUP: ("changed", f"new {MARKUP}", {"evidence": evidence, "reason": MARKUP, "candidates": [candidate]})}
    snapshot = build_test_snapshot(write_benchmark(tmp_path, {MARKUP: ["<b>old</b>"]}), "2025-01-01", found)
    names = ["<svg onload=ran=1>", MARKUP]
    files = [write_predictions(tmp_path / f"{len(n)}.jsonl", {MARKUP: f"new {MARKUP}"}, model=n) for n in names]
    out = regold.report(snapshot, tmp_path / "report.html", predictions=files)
    # Without the page's policy, which would hide a fault in the escaping.
    page = open_page(out, bypass_csp=True)
    expect(page.locator(".example h2")).to_have_text(MARKUP)
    expect(get_rows(page).locator("td").first).to_contain_text(MARKUP)
    expect(get_rows(page).locator("del")).to_have_text("<b>old</b>")
    page.locator(".toggle").click()
    assert page.evaluate("[window.ran, document.scripts.length, document.images.length]") == [None, 2, 0]
    links = page.locator("a:not([href^='#'])").evaluate_all("links => links.map(link => link.getAttribute('href'))")
    assert links == [urls[-1]]


def test_it_fits_a_phone_and_follows_dark_mode(open_page, page_file):
    page = open_page(page_file, viewport={"width": 360, "height": 700}, color_scheme="dark")
    overflowing = "[...document.querySelectorAll('html, .card, .scroll')].filter(e => e.scrollWidth > e.clientWidth)"
    assert page.evaluate(f"{overflowing}.map(e => e.className)") == []
    expect(page.locator("body")).to_have_css("background-color", "rgb(19, 22, 26)")
    expect(page.locator(".chart .label", has_text="name").first).to_have_css("color", "rgb(233, 231, 226)")


def test_20000_rows_are_searched_whole_but_drawn_a_few_at_a_time(open_page, tmp_path):
    snapshot = build_test_snapshot(
        write_benchmark(tmp_path, {f"What is item{n}x?": ["one"] for n in range(20_000)}), "2025-01-01"
    )
    page = open_page(regold.report(snapshot, tmp_path / "report.html"))
    expect(get_rows(page)).to_have_count(25)
    page.get_by_role("button", name="Show more").click()
    expect(get_rows(page)).to_have_count(50)
    expect(get_rows(page).nth(25).get_by_role("button")).to_be_focused()
    page.get_by_label("Search").fill("item19999x")
    expect(page.locator("#count")).to_have_text("1 of 20,000 rows")
    expect(page.locator("#more")).to_be_hidden()


def test_the_url_holds_the_filters_and_the_open_row_and_back_restores_them(open_page, page_file):
    page = open_page(page_file)
    page.get_by_label("Status").select_option("changed")
    page.get_by_role("button", name=PEOPLE).click()
    page.reload()
    expect(page.locator(".detail")).to_contain_text("Marked wrong for being right")
    page.get_by_role("link", name="1 confirmed").click()
    expect(get_rows(page)).to_contain_text([PERU])
    page.go_back()
    expect(page.get_by_label("Status")).to_have_value("changed")
    expect(page.get_by_role("button", name=PEOPLE)).to_have_attribute("aria-expanded", "true")
    page.go_back()
    page.go_back()
    expect(page.get_by_label("Status")).to_have_value("")
    expect(get_rows(page)).to_have_count(5)


def test_any_two_dates_can_be_compared(open_page, tmp_path):
    save_two_snapshots(tmp_path)
    page = open_page(regold.report("quiz", tmp_path / "report.html"))
    page.get_by_label("Changes since").select_option("2020-01-01")
    expect(get_rows(page).locator("del, ins")).to_have_text(["Boris Johnson", "Keir Starmer", "China", "India"])
    page.get_by_label("Changes since").select_option("published")
    page.get_by_label("Changes until").select_option("2020-01-01")
    expect(get_rows(page).locator("del, ins")).to_have_text(["Theresa May", "Boris Johnson"])


def test_an_unresolved_row_shows_its_reason_candidates_and_pages(open_page, tmp_path):
    question = "Is O’Neil’s X-ray lab open?"
    candidate = Candidate(
        answer="no", confidence=0.4, quote="North wing: no.", previous_quote="North wing: yes.", reason="recent_edit"
    )
    fields = {"candidates": [candidate], "pages": ["Lab hours"], "reason": "weak_evidence"}
    path = write_benchmark(tmp_path, {question: ["yes"], PERU: ["Lima"]})
    snapshot = build_test_snapshot(path, "2025-01-01", {question: ("unverified", None, fields)})
    page = open_page(regold.report(snapshot, tmp_path / "report.html"))
    page.get_by_label("Search").fill("o'neil's, x ray!")
    expect(get_rows(page)).to_have_count(1)
    page.get_by_role("button", name=question).click()
    for text in (describe_reason("weak_evidence"), describe_reason("recent_edit"), "Lab hours"):
        expect(page.locator(".detail")).to_contain_text(text)
    expect(page.locator(".detail mark")).to_have_text(["yes", "no"], ignore_case=False)
