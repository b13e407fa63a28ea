"""The README's picture of the page, which `scripts/picture` takes."""

import sys
import tempfile
from contextlib import closing
from pathlib import Path

from tests.harness import Project
from tests.views import shop
from tests.views.browser import Site, chromium


def main(target):
    with tempfile.TemporaryDirectory() as scratch, closing(Project(Path(scratch))) as project, chromium() as browser:
        page = browser.new_page(viewport={"width": 1200, "height": 900}, device_scale_factor=1.5)
        page.goto(Site(shop.play(project)).link)
        if scratch in page.locator("body").inner_text():
            sys.exit(f"The picture would show the path {scratch}, so {target} is as it was.")
        boxes = [page.locator(card).bounding_box() for card in ("#criteria", "#cost")]
        height = max(box["y"] + box["height"] for box in boxes) + 18
        page.screenshot(path=target, full_page=True, clip={"x": 0, "y": 0, "width": 1200, "height": height})


if __name__ == "__main__":
    main(sys.argv[1])
