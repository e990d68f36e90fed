// A paged grid of images. Selecting, paging and an action's effect never wait for Python.

import { pickCategory } from "./dialogs.js";
import { arrange, component, counted, dot, h, picture } from "./dom.js";
import { Controls, keyActions, preferences } from "./grid-controls.js";
import { DISCARDED, GIVEN, PREDICTED, UNSORTED, anticipateItems, categoryOf, standing } from "./items.js";
import { onKey } from "./keys.js";
import { anticipate } from "./naming.js";
import { after, send } from "./outbox.js";
import { Selection } from "./selection.js";
import { enlarge } from "./viewer.js";

const SIZES = { small: { width: 76, rows: 7 }, medium: { width: 108, rows: 5 }, large: { width: 190, rows: 3 } };

const ORDERS = {
  typical: (a, b) => (a.source === GIVEN) - (b.source === GIVEN), // Given labels need no checking.
  doubtful: (a, b) => a.source - b.source || a.confidence - b.confidence,
};

class Grid {
  selection = new Selection();
  controls = new Controls(this);
  tiles = new Map();
  board = h("div.tiles", { role: "listbox", ariaMultiSelectable: "true", ariaLabel: "Images" });
  empty = h("p.empty");
  root = h("div.ncd.grid", {}, this.controls.views, this.controls.top, this.board, this.empty);

  constructor() {
    const actions = keyActions(this);
    onKey(this.root, (key) => {
      const mine = key in actions && this.data.ids.length > 0;
      if (mine) actions[key]();
      return mine;
    });
    new ResizeObserver(() => requestAnimationFrame(() => this.draw())).observe(this.root);
  }

  update(data) {
    const other = data.name !== this.data?.name || data.images !== this.data.images;
    this.data = data;
    if (other) this.restart();
    else this.refresh();
  }

  restart() {
    this.ranks = new Map();
    this.selection = new Selection();
    this.tiles.clear();
    this.first = 0;
    this.refresh();
  }

  // An image keeps its rank for as long as the list is open, so nothing jumps under the hand.
  refresh() {
    const { home, handled } = this.data;
    const all = anticipateItems(this.data, after(handled));
    if (!this.data.notes) all.sort(ORDERS[preferences.order]);
    for (const { id } of all) if (!this.ranks.has(id)) this.ranks.set(id, this.ranks.size);
    this.members = all.filter((item) => (home === DISCARDED ? item.discarded : !item.discarded && (home ?? item.category) === item.category));
    this.items = this.members
      .filter((item) => preferences.filter === "all" || item.source === PREDICTED)
      .sort((a, b) => this.ranks.get(a.id) - this.ranks.get(b.id));
    this.selection.keepWithin(this.items);
    this.draw();
  }

  draw() {
    const { width, rows } = SIZES[preferences.size];
    const { cursor } = this.selection;
    this.columns = Math.max(2, Math.floor(this.root.clientWidth / width));
    this.pageSize = this.columns * (this.data.home === null ? rows - 1 : rows);
    const within = Math.max(0, Math.min(cursor ?? this.first, this.items.length - 1));
    this.first = within - (within % this.pageSize);
    this.shown = this.items.slice(this.first, this.first + this.pageSize);
    this.tiles = new Map(this.shown.map((item, i) => [item.id, this.tile(item, this.first + i)]));
    this.board.style.setProperty("--columns", this.columns);
    arrange(this.board, [...this.tiles.values()]);
    this.controls.draw(this);
    this.controls.top.hidden = this.controls.views.hidden = !this.members.length;
    this.empty.hidden = this.items.length > 0;
    this.empty.textContent = this.members.length ? "Every image here is confirmed. Choose All to see them." : this.data.empty;
    for (const { id } of this.items.slice(this.first + this.pageSize, this.first + 2 * this.pageSize)) this.preload(id);
  }

  preload(id) {
    this.preloaded ??= new Set();
    if (!this.preloaded.has(id)) Object.assign(new Image(), { fetchPriority: "low", src: `${this.data.images}/${id}` });
    this.preloaded.add(id);
  }

  describe(item) {
    return `${categoryOf(item, this.data.categories).label} · ${standing(item, this.data.doubtfulBelow).words}`;
  }

  tile(item, index) {
    const tile = this.tiles.get(item.id) ?? h("div.tile", { role: "option" }, picture(this.data.images, item.id), h("span"), h("span.caption"));
    const [, badge, caption] = tile.children;
    const { badge: text, tone } = standing(item, this.data.doubtfulBelow);
    Object.assign(badge, { className: `badge ${tone}`, textContent: text, hidden: !text });
    caption.hidden = this.data.home !== null;
    if (!caption.hidden) {
      const { colour, label } = categoryOf(item, this.data.categories);
      caption.replaceChildren(dot(colour), this.data.notes?.[item.id] ?? label);
    }
    tile.dataset.image = item.id;
    tile.title = tile.ariaLabel = this.describe(item);
    tile.ariaSelected = this.selection.ids.has(item.id);
    tile.classList.toggle("cursor", index === this.selection.cursor);
    tile.ondblclick = () => this.enlarge(index);
    tile.onclick = (event) => {
      document.activeElement?.blur();
      if (event.shiftKey) this.selection.extendTo(this.items, index);
      else this.selection.toggle(item.id);
      this.selection.cursor = null;
      this.draw();
    };
    return tile;
  }

  select(items) {
    this.selection.add(items);
    this.draw();
  }

  deselect() {
    this.selection = new Selection();
    this.draw();
  }

  turn(pages) {
    const first = this.first + pages * this.pageSize;
    if (first < 0 || first >= this.items.length) return;
    this.first = first;
    if (this.selection.cursor !== null) this.selection.cursor = first;
    this.draw();
  }

  moveCursor(step, extend) {
    const { selection, items } = this;
    if (!items.length) return;
    const clicked = this.shown.findIndex(({ id }) => id === selection.anchor);
    const from = selection.cursor ?? (clicked < 0 ? null : this.first + clicked);
    selection.cursor = from === null ? this.first : Math.max(0, Math.min(from + step, items.length - 1));
    if (extend) {
      selection.anchor ??= items[from ?? this.first].id;
      selection.extendTo(items, selection.cursor);
    }
    this.draw();
    this.tiles.get(items[selection.cursor].id).scrollIntoView({ block: "nearest" });
  }

  toggleAtCursor() {
    if (this.selection.cursor === null) this.moveCursor(0, false);
    if (this.items.length) this.selection.toggle(this.items[this.selection.cursor].id);
    this.draw();
  }

  enlarge(index = this.selection.cursor) {
    const start = index ?? Math.max(this.first, this.items.findIndex(({ id }) => id === this.selection.anchor));
    if (this.items.length) enlarge(this.root, this.data.images, this.items, start, (item) => this.describe(item));
  }

  move() {
    const targets = this.selection.targets(this.items);
    if (!targets.length) return;
    const categories = anticipate(this.data.categories, after(this.data.handled));
    pickCategory(this.root, `Move ${counted(targets.length, "image")} to`, categories, (to) => this.act("move", { to }, targets), { creates: true, nameless: true });
  }

  act(type, details = {}, targets = this.selection.targets(this.items)) {
    const { selection, data } = this;
    // A key pressed just after "next category" was meant for images that are not on screen yet.
    const leaving = after(data.handled).some((action) => action.type === "open");
    const judges = type === "confirm" || type === "reject";
    const images = targets.filter(({ category }) => !judges || (Number.isInteger(category) && category !== UNSORTED));
    if (leaving || !images.length || (judges && data.home === DISCARDED)) return;
    const seen = judges ? { seen_in: images.map(({ category }) => category) } : {};
    send(type, { images: images.map(({ id }) => id), ...seen, ...details });
    const byCursor = !selection.ids.size;
    selection.clear();
    this.refresh();
    if (byCursor && this.items[selection.cursor]?.id === images[0].id) this.moveCursor(1, false);
  }
}

export default component(Grid);
