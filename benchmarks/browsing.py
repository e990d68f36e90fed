"""Serve the app, and time what a curator waits for in Chromium."""

import shutil
import socket
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import psutil
from playwright.sync_api import Page, sync_playwright

THINKING = 1.5  # Seconds between key presses. Refits run meanwhile, as they do for a curator.
REPEATS = 20
FIRST_TILE = "document.querySelector('.tile').dataset.image"
# In the page: milliseconds from the next key or click until `what` changes and its images load.
STOPWATCH = """([what, images]) => { window.taken = new Promise((done, fail) => {
  setTimeout(() => fail(new Error(`No change within a minute: ${what}`)), 60000);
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
def chromium() -> Iterator[Page]:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1440, "height": 900})
        page.add_init_script(PRESSES)
        page.set_default_timeout(120_000)
        yield page


@contextmanager
def serving(page: Page, program: str, *arguments: object) -> Iterator[int]:
    """Run a server and open it; yield its process id. An argument `...port=` gets a free port."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    words = [f"{word}{port}" if word.endswith("port=") else word for word in map(str, arguments)]
    command = [str(Path(sys.executable).with_name(program)), *words]
    server = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    try:
        while server.poll() is None and not _listening(port):
            time.sleep(0.2)
        page.goto(f"http://127.0.0.1:{port}")
        yield server.pid
    finally:
        for job in psutil.Process(server.pid).children(recursive=True):
            job.kill()
        server.kill()


def median_wait(
    page: Page, what: str, images: str, key: str | None, repeats: int = REPEATS
) -> float:
    """`what` and `key` are JavaScript. Without a key, the button Next is clicked."""
    taken = []
    for _ in range(repeats):
        time.sleep(THINKING)
        page.evaluate(STOPWATCH, [what, images])
        if key:
            page.keyboard.press(page.evaluate(key))
        else:
            page.get_by_role("button", name="Next").click()
        taken.append(page.evaluate("window.taken"))
    return float(statistics.median(taken))


def _listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
