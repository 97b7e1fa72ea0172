"""Chromium, kept to loopback. With SCREENSHOTS set to a folder, each page that is checked is saved there."""

import os
import shutil
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import sync_playwright

MISSING = "Chromium is not installed, so the pages were not tested in a browser."
_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
_NO_NAMES = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"
_LOOKS = {"light": ("light", 1200), "dark": ("dark", 1200), "phone": ("light", 375)}


def chromium():
    return shutil.which("chromium") or shutil.which("chromium-browser")


@contextmanager
def open_page(**options):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium(), args=[*_QUIET, _NO_NAMES])
        try:
            yield browser.new_page(**options)
        finally:
            browser.close()


def check_looks(page, name):
    """In light, in dark and at phone width, nothing sticks out sideways."""
    backgrounds = set()
    for look, (scheme, width) in _LOOKS.items():
        page.emulate_media(color_scheme=scheme)
        page.set_viewport_size({"width": width, "height": 700})
        assert page.evaluate("document.documentElement.scrollWidth") <= width, f"{name} is too wide for {look}"
        backgrounds.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
        if folder := os.environ.get("SCREENSHOTS"):
            page.screenshot(path=Path(folder) / f"{name}-{look}.png", full_page=True)
    assert len(backgrounds) == 2
