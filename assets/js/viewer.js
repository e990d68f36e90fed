// One image, large, with its path. The arrow keys step through the grid's list.

import { openDialog } from "./dialogs.js";
import { button, h } from "./dom.js";

export function enlarge(root, images, items, start, describe) {
  let index = start;
  const image = h("img.large", { alt: "The file is no longer where it was." });
  const caption = h("strong");
  const path = h("span.muted");
  const show = async (wanted) => {
    index = Math.max(0, Math.min(wanted, items.length - 1));
    const item = items[index];
    image.src = `${images}/${item.id}/large`;
    caption.textContent = describe(item);
    const text = await (await fetch(`${images}/${item.id}/path`)).text();
    if (items[index] === item) path.textContent = text;
  };
  const steps = h(
    "span.joined",
    {},
    button("‹", () => show(index - 1), { ariaLabel: "Previous image" }),
    button("›", () => show(index + 1), { ariaLabel: "Next image" }),
  );
  const close = button("Close", () => dialog.close(), { key: "Esc", autofocus: true });
  const dialog = openDialog(root, "Large view", image, h("footer", {}, caption, path, steps, close));
  dialog.classList.add("wide");
  dialog.addEventListener("keydown", ({ key }) => {
    if (key === "ArrowLeft") show(index - 1);
    if (key === "ArrowRight") show(index + 1);
    if (key === "e") dialog.close();
  });
  show(index);
}
