// Say so when the server no longer admits this tab. Streamlit would show a bare 401, much later.

import { openDialog } from "./dialogs.js";
import { button, h } from "./dom.js";

const TITLE = "This link no longer works";
const KEPT = "Your earlier decisions are saved. Nothing more can be saved from this tab.";

// Streamlit asks after the server's health whenever it has lost its connection.
export function watchForRefusal(root) {
  const observer = new PerformanceObserver(async (entries) => {
    if (!root.isConnected) return observer.disconnect();
    if (!entries.getEntries().some(({ name }) => name.endsWith("/_stcore/health"))) return;
    const reply = await fetch(import.meta.url, { cache: "no-store" }).catch(() => null);
    if (reply?.status !== 401) return;
    const lines = [await reply.text(), KEPT].map((line) => h("p", {}, line));
    if (root.querySelector("dialog.refusal")) return;
    const close = button("Close", () => dialog.close());
    const dialog = openDialog(root, TITLE, h("h2", {}, TITLE), ...lines, h("footer", {}, close));
    dialog.classList.add("refusal");
  });
  observer.observe({ type: "resource" });
}
