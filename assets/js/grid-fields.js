// A grid's use of the fields: filters, the order, and tiles at one scale.

import { button, h } from "./dom.js";
import { byField, conditionText, fetchColumn, fetchField, meets, valueText } from "./fields.js";
import { CATEGORY, chooseFilter } from "./filter-dialog.js";

// These outlast a change of category or screen, but not of project.
const chosen = {
  images: null,
  conditions: new Map(),
  sortBy: "",
  descending: false,
  scaled: false,
};

export class GridFields {
  fields = new Map(); // those that are in use, by name
  sides = null;
  order = h("select", { ariaLabel: "Sort by a field" });
  direction = button("", () => this.change({ descending: !chosen.descending }));
  filter = button("Filter…", () => this.choose(), { key: "F" });
  scale = button("Same scale", () => this.change({ scaled: !chosen.scaled }), {
    title: "Show the images at their sizes relative to each other",
  });
  chips = h("div.row.conditions");

  constructor(grid) {
    this.grid = grid;
    this.order.onchange = () => {
      this.order.blur();
      this.change({ sortBy: this.order.value });
    };
  }

  /** Fetch what the choices need, and then let the grid go on. If that is nothing, at once. */
  prepare(proceed) {
    const { data } = this.grid;
    if (chosen.images !== data.images)
      Object.assign(chosen, { images: data.images, conditions: new Map(), sortBy: "" });
    if (this.list !== data.name) chosen.conditions.delete(CATEGORY); // Each list has its own.
    if (this.source !== `${data.images} ${data.run}`) [this.fields, this.sides] = [new Map(), null];
    Object.assign(this, { list: data.name, source: `${data.images} ${data.run}` });
    const names = [chosen.sortBy, ...chosen.conditions.keys()];
    const waits = names
      .filter((name) => name && !this.fields.has(name))
      .map(async (name) => this.fields.set(name, await fetchField(data, name)));
    if (chosen.scaled && !this.sides)
      waits.push(fetchColumn(data, "sides").then((sides) => (this.sides = sides)));
    if (waits.length) Promise.all(waits).then(proceed);
    else proceed();
  }

  change(choices) {
    Object.assign(chosen, choices);
    this.prepare(() => ("scaled" in choices ? this.grid.draw() : this.grid.restart()));
  }

  choose(first = [...chosen.conditions.keys()].at(-1)) {
    chooseFilter(this.grid, chosen.conditions, first, (...given) => this.put(...given));
  }

  put(name, condition) {
    const conditions = new Map(chosen.conditions);
    if (condition) conditions.set(name, condition);
    else conditions.delete(name);
    this.change({ conditions });
  }

  /** A function that says whether an item meets every condition. */
  get test() {
    const tests = [...chosen.conditions].map(([name, condition]) => {
      if (name === CATEGORY) return ({ category }) => condition.categories.includes(category);
      const allowed = this.fields.has(name) ? meets(condition, this.fields.get(name)) : () => false;
      return ({ id }) => allowed(id);
    });
    return (item) => tests.every((test) => test(item));
  }

  sort(items) {
    const field = this.fields.get(chosen.sortBy);
    const compare = field && byField(field, chosen.descending);
    if (compare) items.sort((a, b) => compare(a.id, b.id));
  }

  get sorted() {
    return Boolean(chosen.sortBy);
  }

  stopSorting() {
    chosen.sortBy = "";
  }

  /** The value by which an image is sorted, if it is. */
  caption(id) {
    const field = this.fields.get(chosen.sortBy);
    return field && valueText(field.values[field.codes[id]]);
  }

  /** The share of its tile that an image takes. The largest of the list takes all. */
  share(id) {
    return (this.largest && this.sides[id] / this.largest) || 1;
  }

  draw() {
    const { board, data, items } = this.grid;
    const sides = chosen.scaled && this.sides;
    this.largest = sides ? items.reduce((most, { id }) => Math.max(most, sides[id]), 0) : 0;
    board.classList.toggle("scaled", this.largest > 0);
    if (this.listed !== `${data.fields}`) {
      const options = data.fields.map((name) => new Option(`By ${name}`, name));
      this.order.replaceChildren(new Option("Sort by…", ""), ...options);
      this.listed = `${data.fields}`;
    }
    this.order.value = chosen.sortBy;
    this.direction.hidden = !chosen.sortBy;
    this.direction.textContent = chosen.descending ? "↓" : "↑";
    this.direction.ariaLabel = this.direction.title = "Reverse the order";
    this.scale.ariaPressed = chosen.scaled;
    const chips = [...chosen.conditions].map(([name, condition]) => this.chip(name, condition));
    if (this.largest)
      chips.push(h("span.muted", {}, `A tile spans ${this.largest} of the files' pixels.`));
    this.chips.replaceChildren(...chips);
    this.chips.hidden = !chips.length;
  }

  chip(name, condition) {
    const ticked = this.grid.data.categories.filter(({ id }) => condition.categories?.includes(id));
    const tops = ticked.filter(({ parent }) => !condition.categories.includes(parent));
    const told = conditionText(name ? condition : { values: tops.map(({ label }) => label) });
    const title = name || "Category";
    return h(
      "span.joined",
      {},
      button(`${title}: ${told}`, () => this.choose(name), { ariaPressed: true }),
      button("✕", () => this.put(name, null), { ariaLabel: `Stop filtering by ${title}` }),
    );
  }
}
