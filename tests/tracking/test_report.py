from pathlib import Path

import pytest
from support.browser import chromium_page
from support.command import textmill
from support.notices import HEBREW, MARKUP, notices_project

from textmill.errors import UserError
from textmill.project.layout import Project
from textmill.tracking.report import find_report
from textmill.tracking.store import open_store

pytestmark = pytest.mark.ci


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    return notices_project(tmp_path_factory)


def test_the_report_in_a_browser_shows_markup_as_text(project):
    report = Path(textmill("report", cwd=project).stdout.strip())
    assert report.is_relative_to(project)
    with chromium_page(viewport={"width": 400, "height": 800}) as (page, requests):
        page.goto(report.as_uri())
        assert page.inner_text("h1") == "main-2"
        assert page.inner_text("#verdict p").startswith("Promoted: it is better than the champion")
        assert "The champion was main-1" in page.inner_text("#verdict")
        for place in ("#better", "#samples", "#rejected"):
            assert MARKUP in page.inner_text(place)
        assert page.locator("script, img, b").count() == 0
        assert page.evaluate("window.ran") is None
        assert page.locator("#better mark").count() > 0
        assert page.evaluate("document.documentElement.scrollWidth") <= 400

        hebrew = page.locator("dd", has_text=HEBREW).evaluate_all(
            "all => all.map(dd => [dd.textContent, getComputedStyle(dd).direction])"
        )
        assert {way for text, way in hebrew if text.startswith(HEBREW)} == {"rtl"}

        colours = "[getComputedStyle(document.body)].flatMap(s => [s.color, s.backgroundColor])"
        for scheme, lighter in (("light", 1), ("dark", 0)):
            page.emulate_media(color_scheme=scheme)
            reds = [int(colour[4:].split(",")[0]) for colour in page.evaluate(colours)]
            assert reds[lighter] - reds[1 - lighter] > 180
    assert requests == [report.as_uri()]


def test_any_run_has_a_report_and_a_lost_one_is_made_again(project):
    with open_store(Project(project)) as store:
        first = find_report(store, "main-1")
        page = first.read_text(encoding="utf-8")
        assert "there is no champion yet" in page
        first.unlink()
        assert find_report(store, "main-1").read_text(encoding="utf-8") == page
        assert find_report(store, "main") == find_report(store, "main@champion") != first
        assert str(project.parent.parent) not in page
        with pytest.raises(UserError, match="names no scored run"):
            find_report(store, "main-9")
