"""Chromium, from the PATH or CHROMIUM, or else the one that Playwright installed."""

import contextlib
import os
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

AXE = Path(__file__).parents[1] / "node_modules" / "axe-core" / "axe.min.js"
LAPTOP = {"viewport": {"width": 1366, "height": 657}}
PHONE = {"viewport": {"width": 375, "height": 667}, "has_touch": True, "is_mobile": True}


@contextlib.contextmanager
def chromium():
    path = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("google-chrome")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=["--disable-quic"])
        yield browser
        browser.close()


def serious_faults(page):
    """What axe finds seriously wrong with the page's accessibility."""
    if not AXE.exists():
        pytest.skip("axe is not installed: run npm ci")
    page.evaluate(AXE.read_text())
    found = page.evaluate("axe.run({resultTypes: ['violations']})")["violations"]
    serious = [fault for fault in found if fault["impact"] in ("serious", "critical")]
    return [(fault["id"], node["html"][:200]) for fault in serious for node in fault["nodes"]]


def word(page, text, within=".editor"):
    """A token of the post, by its exact text."""
    return page.locator(f"{within} [data-token]").get_by_text(text, exact=True).first


def drag(page, first, last, within=".editor"):
    word(page, first, within).hover()
    page.mouse.down()
    word(page, last, within).hover()
    page.mouse.up()


def settle(page):
    """Wait until the page takes Enter again. For a moment after a new item it ignores it, as a double press."""
    page.wait_for_selector("#bench:not([data-settling])")


def submit(page):
    """Press Enter, and wait until the server has the answer."""
    settle(page)
    saved = page.locator("#bench").get_attribute("data-saved")
    page.keyboard.press("Enter")
    page.wait_for_selector(f'#bench[data-saved="{int(saved) + 1}"]:not([data-state="waiting"])')
    settle(page)


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def shoot(page, name):
    """Keep a picture, if SCREENSHOTS names a folder."""
    if folder := os.environ.get("SCREENSHOTS"):
        page.screenshot(path=Path(folder, f"{name}.png"))
