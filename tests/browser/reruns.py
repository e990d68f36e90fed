"""Make every step of a test wait until the app has drawn the result of the last one.

Streamlit's page does not show that a rerun has been asked for until it has begun, and shows a
polling fragment as a run. So the runs are followed on the websocket. Playwright calls `wait`
before each action, `expect` and `wait_for`, and before each retry. Keys and the bare mouse do not
wait, as a curator's hand does not. Nor do `evaluate_all`, `all` and `count`: call `drawn` first.
"""

from contextlib import contextmanager

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

FINISHED = (ForwardMsg.FINISHED_SUCCESSFULLY, ForwardMsg.FINISHED_WITH_COMPILE_ERROR)
# A widget sends its value from a timer, and a message is drawn over several later tasks.
NOTHING_PENDING = """async () => {
  await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  await new Promise((resolve) => requestIdleCallback(resolve, { timeout: 2000 }));
  const box = window.ncdOutbox;
  const connected = document.querySelector("[data-test-connection-state=CONNECTED]");
  if (connected && box?.actions.length && box.actions.at(-1).id !== box.link.handled) return false;
  return !document.querySelector(`[data-test-script-state=initial], .grid[aria-busy=true],
    .map[aria-busy=true], .map > [aria-busy=true],
    [data-testid=stSkeleton], [data-testid=stBidiComponentRegular]:not(:has(.ncd))`);
}"""


class Reruns:
    """The runs of the whole script in one tab."""

    def __init__(self, page):
        self.page, self.hurried = page, False
        self.asked = self.running = False
        self.begun = 0
        page.on("websocket", self._listen)

    def wait(self):
        while not self.hurried:
            idle, begun = not (self.asked or self.running), self.begun
            quiet = self.page.evaluate(NOTHING_PENDING)  # Messages are heard meanwhile.
            if idle and quiet and begun == self.begun and not self.asked:
                return
            self.page.wait_for_timeout(50)

    def _listen(self, socket):
        self._closed()
        socket.on("framesent", self._sent)
        socket.on("framereceived", self._received)
        socket.on("close", self._closed)

    def _sent(self, frame):
        message = BackMsg.FromString(frame)
        self.asked |= message.HasField("rerun_script") and not message.rerun_script.fragment_id

    def _received(self, frame):
        message = ForwardMsg.FromString(frame)
        if message.HasField("new_session") and not message.metadata.run.fragment_ids:
            self.asked, self.running, self.begun = False, True, self.begun + 1
        elif message.HasField("script_finished") and message.script_finished in FINISHED:
            self.running = False

    def _closed(self, *_):
        self.asked = self.running = False


def new_tab(context):
    page = context.new_page()
    page.reruns = Reruns(page)
    page.add_locator_handler(
        page.get_by_test_id("stApp"), lambda: page.reruns.wait(), no_wait_after=True
    )
    return page


def drawn(page):
    page.get_by_test_id("stApp").wait_for()


@contextmanager
def hurried(page):
    """For steps that are meant to come before the app has caught up."""
    drawn(page)
    page.reruns.hurried = True
    yield
    page.reruns.hurried = False
