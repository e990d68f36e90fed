// The images of a question, and which of them the curator has marked as wrong.

import { pickCategory } from "./dialogs.js";
import { h, picture } from "./dom.js";
import { DISCARDED } from "./items.js";
import { enlarge } from "./viewer.js";

const DISCARD = { id: DISCARDED, label: "Discard it", colour: "none" };

export class Marking {
  wrong = new Map(); // image -> a category id, a new name, or null for just "not this"
  tiles = new Map();
  cursor = null;

  constructor(review, question, markable) {
    Object.assign(this, { review, question, markable });
    this.labelled = question.kind === "doubtful" || question.kind === "check";
  }

  section(title, ids) {
    const style = this.labelled ? "div.page" : "div.few";
    return ids.length > 0 && h("section", {}, title && h("strong", {}, title), h(style, {}, ...ids.map((id) => this.tile(id))));
  }

  tile(id) {
    const { data } = this.review;
    const index = this.question.shown.indexOf(id);
    const image = h("div.tile", { ondblclick: () => this.enlarge(id) }, picture(data.images, id, data.thumbnails[id]), h("span.badge.wrong", {}, "✕"));
    if (this.markable) image.onclick = () => this.mark(id, this.wrong.has(id) ? undefined : null);
    image.dataset.image = id;
    const tile = h("figure", { onmousemove: (event) => (event.movementX || event.movementY) && this.dropCursor() }, image);
    if (this.labelled) {
      const [proposed, ...others] = this.question.choices[index];
      const chip = (label, value, onclick) => Object.assign(h("button.chip", { type: "button", tabIndex: -1, title: label, onclick }, label), { target: value });
      const chips = others.map((other) => chip(this.review.find(other).label, other, () => this.mark(id, this.wrong.get(id) === other ? undefined : other)));
      tile.append(h("figcaption", {}, this.review.find(proposed).label), h("div.chips", {}, ...chips, chip("other…", "other", () => this.pick(id))));
    }
    this.tiles.set(id, tile);
    return tile;
  }

  mark(id, target) {
    const [proposed, ...others] = this.question.choices[this.question.shown.indexOf(id)] ?? [];
    if (target === undefined || target === proposed) this.wrong.delete(id);
    else this.wrong.set(id, target);
    const tile = this.tiles.get(id);
    const chosen = this.wrong.get(id);
    const unlisted = Boolean(chosen) && !others.includes(chosen);
    tile.classList.toggle("marked", this.wrong.has(id));
    for (const chip of tile.querySelectorAll(".chip")) {
      chip.ariaPressed = chip.target === "other" ? unlisted : chip.target === chosen;
      if (chip.target === "other") chip.textContent = !unlisted ? "other…" : typeof chosen === "string" ? chosen : (chosen === DISCARDED ? DISCARD : this.review.find(chosen)).label;
    }
  }

  pick(id, begun = "") {
    const { root, data } = this.review;
    const typed = [...new Set(this.wrong.values())].filter((name) => typeof name === "string");
    const categories = [...typed.map((label) => ({ id: label, label, colour: "none" })), ...data.categories, DISCARD];
    pickCategory(root, "What is it?", categories, (target) => this.mark(id, target), { creates: true, begun });
  }

  enlarge(id) {
    const ids = [...this.tiles.keys()];
    enlarge(this.review.root, this.review.data.images, ids.map((each) => ({ id: each })), ids.indexOf(id), () => "");
  }

  // Returns true if the key was one of its own.
  press(key, letter) {
    if (!this.markable) return false;
    const pointed = this.labelled && this.cursor === null && [...this.tiles].find(([, tile]) => tile.matches(":hover"));
    if (pointed && letter) {
      this.pick(pointed[0], letter);
      return true;
    }
    const { shown, choices } = this.question;
    const top = this.tiles.get(shown[0]).offsetTop;
    const columns = shown.filter((id) => this.tiles.get(id).offsetTop === top).length;
    const step = { arrowleft: -1, arrowright: 1, arrowup: -columns, arrowdown: columns }[key];
    const id = shown[this.cursor];
    if (step) this.moveCursor(this.cursor === null ? 0 : Math.max(0, Math.min(this.cursor + step, shown.length - 1)));
    else if (id === undefined) return false;
    else if (key === " ") this.mark(id, this.wrong.has(id) ? undefined : null);
    else if (key === "e") this.enlarge(id);
    else if (this.labelled && key === "d") this.mark(id, DISCARDED);
    else if (this.labelled && key === "m") this.pick(id);
    else if (this.labelled && /^\d$/.test(key) && choices[this.cursor][key]) this.mark(id, choices[this.cursor][key]);
    else return false;
    return true;
  }

  dropCursor() {
    this.tiles.get(this.question.shown[this.cursor])?.classList.remove("cursor");
    this.cursor = null;
  }

  moveCursor(index) {
    this.cursor = index;
    this.question.shown.forEach((id, i) => this.tiles.get(id).classList.toggle("cursor", i === index));
    this.tiles.get(this.question.shown[index]).scrollIntoView({ block: "nearest" });
  }
}
