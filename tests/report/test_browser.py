"""The HTML in headless Chromium. Without it or axe-core, these fail in CI and skip elsewhere."""

import os
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

from evalspec.report.files import fragment
from tests.report import gallery

AXE = Path(__file__).resolve().parents[2] / "node_modules" / "axe-core" / "axe.min.js"
PHONE, DESKTOP = 360, 1280


def need(present, what):
    if not present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"these tests need {what}")


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    need(chromium, "`chromium` on the PATH")
    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(executable_path=chromium)
        yield launched
        launched.close()


@pytest.fixture
def page(browser):
    opened = browser.new_page()
    yield opened
    opened.close()


def show(page, html, folder, width=DESKTOP):
    path = folder / "report.html"
    path.write_text(html, encoding="utf-8")
    page.set_viewport_size({"width": width, "height": 800})
    page.goto(path.as_uri())
    page.evaluate("document.querySelectorAll('details').forEach(d => d.open = true)")
    return path.as_uri()


def overflow(page):
    return page.evaluate("document.documentElement.scrollWidth - window.innerWidth")


@pytest.mark.parametrize(
    "name", ["models", "classes", "counts", "crowded", "hostile", "sections", "class sections"]
)
def test_a_report_is_quiet_self_contained_and_never_scrolls_sideways(page, tmp_path, name):
    requests, complaints = [], []
    page.on("request", lambda request: requests.append(request.url))
    for event in ("console", "pageerror", "dialog"):
        page.on(event, lambda message: complaints.append(message))
    address = show(page, gallery.files(name)["report.html"], tmp_path)
    assert overflow(page) <= 0
    page.set_viewport_size({"width": PHONE, "height": 800})
    assert overflow(page) <= 0
    assert (requests, complaints) == ([address], [])


@pytest.mark.parametrize(
    ("name", "scheme", "width"),
    [
        ("classes", "light", DESKTOP),
        ("counts", "dark", PHONE),
        ("sections", "dark", PHONE),
        ("class sections", "light", DESKTOP),
    ],
)
def test_axe_finds_nothing_serious(page, tmp_path, name, scheme, width):
    need(AXE.exists(), "`npm install`")
    page.emulate_media(color_scheme=scheme)
    show(page, gallery.files(name)["report.html"], tmp_path, width)
    page.evaluate(AXE.read_text(encoding="utf-8"))
    violations = page.evaluate("axe.run({resultTypes: ['violations']})")["violations"]
    assert [v["id"] for v in violations if v["impact"] in ("serious", "critical")] == []


def test_folded_tables_are_printed(page):
    page.set_content(gallery.files("headline")["report.html"])
    shown = "[...document.querySelectorAll('details table')].map(t => t.checkVisibility())"
    assert set(page.evaluate(shown)) == {False}
    page.emulate_media(media="print")
    assert set(page.evaluate(shown)) == {True}


@pytest.mark.parametrize("name", ["headline", "sections"])
def test_figure_text_is_legible_on_a_phone(page, tmp_path, name):
    show(page, gallery.files(name)["report.html"], tmp_path, PHONE)
    sizes = page.evaluate(
        """[...document.querySelectorAll('svg text')].map(t =>
        parseFloat(getComputedStyle(t).fontSize) * t.ownerSVGElement.getScreenCTM().a)"""
    )
    assert min(sizes) >= 9


def test_figures_follow_the_dark_theme_but_print_on_white(page, tmp_path):
    show(page, gallery.files("headline")["report.html"], tmp_path)

    def paper(**media):
        page.emulate_media(**media)
        return page.evaluate("getComputedStyle(document.querySelector('svg path')).fill")

    assert paper(color_scheme="dark") != "rgb(255, 255, 255)"
    assert paper(color_scheme="dark", media="print") == "rgb(255, 255, 255)"


def test_a_result_shown_twice_in_a_notebook_leaves_the_page_alone(page, tmp_path):
    host = "<!DOCTYPE html><h1>h</h1><p><code>c</code></p><table><tr><td>t</table><svg></svg>"
    styles = """[...document.querySelectorAll('html, body, body > :not(.evalspec), body > p *, td')]
        .filter(e => !e.closest('.evalspec')).map(e => { const s = getComputedStyle(e);
        return [s.font, s.color, s.background, s.margin, s.padding, s.border, s.colorScheme] })"""
    show(page, host, tmp_path)
    before = page.evaluate(styles)
    results = gallery.results("headline")
    show(page, host + fragment(results) + fragment(results), tmp_path)
    assert page.evaluate(styles) == before
    ids = page.evaluate("[...document.querySelectorAll('[id]')].map(e => e.id)")
    assert len(ids) == len(set(ids)) > 0
    assert page.evaluate("[...document.querySelectorAll('use')].every(u => u.getBBox().height > 0)")
