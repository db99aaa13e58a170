import os
from pathlib import Path

from tests.browser import serious_faults
from tests.site.everything import AUDIENCES, MARKUP, Everything


def test_every_page_shows_markup_as_text_and_has_no_serious_accessibility_fault(transactional_db, open_as, live_server):
    """Set SCREENSHOTS to a folder to get a picture of each."""
    everything, faults, with_markup = Everything(), {}, 0
    pages = {name: open_as(everything.people[name]) for name in ("admin", "holder")}
    for pattern, audience in AUDIENCES.items():
        who = "holder" if audience == "annotator" or pattern.endswith(("/review/", "/link/")) else "admin"
        if pattern.startswith(("api/", "go/", "language/")) or "<gazetteer>" in pattern or "<link>" in pattern:
            continue
        response = everything.people[who].client.get(everything.url(pattern))
        if response.status_code != 200 or not response["Content-Type"].startswith("text/html"):
            continue
        assert "script-src 'self'" in response["Content-Security-Policy"]
        page = pages[who]
        page.goto(live_server.url + everything.url(pattern))
        page.wait_for_selector("main:not([data-state=loading])")
        assert page.locator("img[src=x]").count() == 0, pattern
        with_markup += MARKUP in page.locator("main").inner_text()
        if found := serious_faults(page):
            faults[pattern] = found
        if folder := os.environ.get("SCREENSHOTS"):
            page.screenshot(path=Path(folder, f"{pattern.replace('/', '-')}.png"), full_page=True)
    assert faults == {}
    assert with_markup > 15
