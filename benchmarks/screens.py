"""How quickly the screens answer in Chromium.

    python -m benchmarks.screens TASK_DIR

Times a key press on the Review screen until the next question and its images are there, and a
page turn in the grid beside the same grid made of `st.image` and `st.checkbox`.
"""

import argparse
import shutil
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

from benchmarks.curator_answers import SimulatedCurator
from benchmarks.tables import print_header, print_row
from benchmarks.tasks import read_labels
from ncdcore.app_project import AppProject
from ncdcore.review.questions import Ask

THINKING = 1.5  # Seconds between key presses. Refits run meanwhile, as they do for a curator.
REPEATS = 20
PLAIN_FLAGS = (
    "--server.port=",
    "--server.address=127.0.0.1",
    "--server.headless=true",
    "--browser.gatherUsageStats=false",
)
# In the page: milliseconds from the next key or click until `what` changes and its images load.
STOPWATCH = """([what, images]) => { window.taken = new Promise((done) => {
  const state = () => eval(what), before = state();
  const loaded = () => [...document.querySelectorAll(images)].every((image) => image.complete);
  const look = () => state() !== before && loaded()
    ? done(performance.now() - window.pressed) : requestAnimationFrame(look);
  look();
}); }"""
# Added before the app's own listeners, which keep a key to themselves.
PRESSES = """for (const kind of ["keydown", "click"])
  addEventListener(kind, (event) => (window.pressed = event.timeStamp), true);"""


@contextmanager
def serving(page: Page, program: str, *arguments: object) -> Iterator[None]:
    """Run a server and open it. An argument that ends in `port=` gets a free port."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    words = [f"{word}{port}" if word.endswith("port=") else word for word in map(str, arguments)]
    command = [str(Path(sys.executable).with_name(program)), *words]
    server = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    try:
        while server.poll() is None and not _listening(port):
            time.sleep(0.2)
        page.goto(f"http://127.0.0.1:{port}")
        yield
    finally:
        server.kill()


def median_wait(page: Page, what: str, images: str, key: str | None) -> float:
    """`what` and `key` are JavaScript. Without a key, the button Next is clicked."""
    taken = []
    for _ in range(REPEATS):
        time.sleep(THINKING)
        page.evaluate(STOPWATCH, [what, images])
        if key:
            page.keyboard.press(page.evaluate(key))
        else:
            page.get_by_role("button", name="Next").click()
        taken.append(page.evaluate("window.taken"))
    return float(statistics.median(taken))


def prepare(task: Path, folder: Path) -> None:
    """Name the clusters, as a curator does first."""
    truth = read_labels(task / "truth.csv") | read_labels(task / "labels.csv")
    with AppProject.create(folder, task / "images", task / "labels.csv") as project:
        project.discover()
        project.map()
        curator = SimulatedCurator([truth[i.path] for i in project.collection().images], 0)
        while (question := project.next_question()) and question.kind is Ask.IDENTIFY:
            project.answer(question, curator.answer(question, project.view())[0])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", type=Path)
    task = parser.parse_args().task
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        prepare(task, Path(folder))
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1440, "height": 900})
        page.add_init_script(PRESSES)
        with serving(page, "ncd", "review", folder, "--no-browser", "--port="):
            page.get_by_role("link", name="Review").click()
            page.locator(".review .tile").first.wait_for()
            review = "document.querySelector('.review').dataset"
            key = f"({{doubtful: 'Enter', identify: '1'}})[{review}.kind] ?? 'n'"
            answer = median_wait(page, f"{review}.number", ".review img", key)
            page.get_by_role("link", name="Find").click()
            page.get_by_text("By file name").click()
            page.get_by_label("Part of a file's name").fill(".")
            page.keyboard.press("Enter")
            page.locator(".tiles .tile").first.click()
            size = page.locator(".tile").count()
            first = "document.querySelector('.tile').dataset.image"
            ours = median_wait(page, first, ".tile img", "']'")
        plain_grid = (Path(__file__).with_name("plain_grid.py"), "--", task / "images", size)
        with serving(page, "streamlit", "run", *PLAIN_FLAGS, *plain_grid):
            page.get_by_test_id("stCheckbox").nth(size - 1).wait_for()
            last = "[...document.querySelectorAll('[data-testid=stImage] img')].at(-1)?.src"
            plain = median_wait(page, last, "img", None)
    print_header((f"median of {REPEATS}", "ms"))
    print_row(("a key until the next question", answer))
    print_row((f"a page of {size} in the grid", ours))
    print_row((f"a page of {size} in st.image and st.checkbox", plain))


def _listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


if __name__ == "__main__":
    main()
