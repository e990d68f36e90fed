// Modal dialogs. They open at once, so that the very next key already lands in them.

import { button, counted, dot, h } from "./dom.js";

export function openDialog(root, label, ...children) {
  const dialog = h("dialog", { ariaLabel: label }, ...children);
  dialog.addEventListener("close", () => dialog.remove());
  dialog.addEventListener("keydown", (event) => event.stopPropagation());
  dialog.addEventListener("mousedown", ({ clientX: x, clientY: y }) => {
    const box = dialog.getBoundingClientRect();
    if (x < box.left || x > box.right || y < box.top || y > box.bottom) dialog.close();
  });
  root.append(dialog);
  dialog.showModal();
  return dialog;
}

export function ask(root, question, detail, yes, onYes) {
  const agree = () => {
    dialog.close();
    onYes();
  };
  const answers = [button("Cancel", () => dialog.close()), button(yes, agree, { style: "primary", autofocus: true })];
  const dialog = openDialog(root, question, h("h2", {}, question), h("p.muted", {}, detail), h("footer", {}, ...answers));
}

export function fold(text) {
  return text.normalize("NFC").trim().replace(/\s+/g, " ").toLowerCase();
}

// Choose a category by typing. With `creates` the answer may be a new name, and with `nameless` null.
export function pickCategory(root, title, categories, onPick, { creates, nameless, begun = "" } = {}) {
  let options = [];
  let active = 0;
  const input = h("input", { ariaLabel: "Category", maxLength: 200, autofocus: true, value: begun });
  input.placeholder = creates ? "Type a category, or a new name" : "Type to search";
  const list = h("div.options", { role: "listbox" });

  const pick = (option) => {
    dialog.close();
    onPick(option.value);
  };
  const highlight = (index) => {
    active = Math.min(index, options.length - 1);
    [...list.children].forEach((row, i) => (row.ariaSelected = i === active));
    list.children[active]?.scrollIntoView({ block: "nearest" });
  };
  const filter = () => {
    const typed = fold(input.value);
    const rank = ({ label }) => (fold(label) === typed ? 0 : fold(label).startsWith(typed) ? 1 : 2);
    const matches = categories.filter(({ label }) => fold(label).includes(typed)).sort((a, b) => rank(a) - rank(b));
    options = matches.map((c) => ({ value: c.id, parts: [dot(c.colour), h("span", {}, c.label), c.size && h("small", {}, counted(c.size, "image"))] }));
    if (nameless && !typed) options.push({ value: null, parts: ["+ A new category, to name later"] });
    if (creates && typed && !matches.some((c) => rank(c) === 0)) {
      // Enter completes a name that has been begun, but "cat" never lands in "bobcat".
      const completions = matches.filter((c) => rank(c) === 1).length;
      options.splice(completions, 0, { value: input.value, parts: [`+ New category “${input.value.trim()}”`] });
    }
    list.replaceChildren(...options.map((o) => h("div", { role: "option", onclick: () => pick(o) }, ...o.parts)));
    highlight(typed ? 0 : -1); // A stray Enter must not pick whatever comes first in the alphabet.
  };

  input.oninput = filter;
  input.onkeydown = (event) => {
    if (event.isComposing) return;
    if (event.key === "ArrowDown") highlight(active + 1);
    else if (event.key === "ArrowUp") highlight(Math.max(active - 1, 0));
    else if (event.key !== "Enter") return;
    else if (active >= 0) pick(options[active]);
    event.preventDefault();
  };
  const dialog = openDialog(root, title, h("h2", {}, title), input, list);
  input.setSelectionRange(begun.length, begun.length);
  filter();
}
