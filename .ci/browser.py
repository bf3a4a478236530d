"""Loads pages in headless Chromium, in light and dark, and fails on a console error, a request
for anything else, a script, or text that runs off the page.

    browser.py [--screenshots FOLDER] PAGE.html...
"""

import argparse
import shutil
import sys
from pathlib import Path
from typing import Literal

from playwright.sync_api import Browser, sync_playwright

Scheme = Literal["light", "dark"]
SCHEMES: tuple[Scheme, ...] = ("light", "dark")
OVERFLOWS = "document.documentElement.scrollWidth > window.innerWidth"


def problems(browser: Browser, path: Path, scheme: Scheme, screenshots: Path | None) -> list[str]:
    found: list[str] = []
    page = browser.new_page(color_scheme=scheme, viewport={"width": 1040, "height": 800})
    page.on("console", lambda message: found.append(f"console: {message.text}"))
    page.on("pageerror", lambda error: found.append(f"error: {error}"))
    requests: list[str] = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(path.as_uri())
    found += [f"request: {url}" for url in requests[1:] if not url.startswith("data:")]
    if page.locator("script").count():
        found.append("it has a script element")
    if not page.locator("h1").inner_text():
        found.append("it has no headline")
    if page.evaluate(OVERFLOWS):
        found.append("it is wider than the window")
    if screenshots:
        page.screenshot(path=screenshots / f"{path.stem}-{scheme}.png", full_page=True)
    page.close()
    return found


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--screenshots", type=Path)
    parser.add_argument("pages", type=Path, nargs="+")
    args = parser.parse_args()
    failed = False
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for path in args.pages:
            found = [
                problem
                for scheme in SCHEMES
                for problem in problems(browser, path.resolve(), scheme, args.screenshots)
            ]
            print(f"{path.name} ({path.stat().st_size:,} bytes): {'; '.join(found) or 'clean'}")
            failed |= bool(found)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
