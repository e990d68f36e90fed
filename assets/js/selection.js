// Which images of a list are selected, and where the keyboard's cursor is.

export class Selection {
  ids = new Set();
  swept = new Set(); // those that were selected only as part of a page, or of all pages
  anchor = null; // the id from which a range runs
  cursor = null; // a position in the list, once the arrow keys have been used

  toggle(id) {
    if (!this.ids.delete(id)) this.ids.add(id);
    this.swept.delete(id);
    this.anchor = id;
  }

  extendTo(items, index) {
    const found = items.findIndex(({ id }) => id === this.anchor);
    const from = found < 0 ? index : found;
    this.add(items.slice(Math.min(from, index), Math.max(from, index) + 1));
    this.anchor ??= items[index].id;
  }

  add(items) {
    for (const { id } of items) {
      this.ids.add(id);
      this.swept.delete(id);
    }
  }

  sweep(items) {
    for (const { id } of items) if (!this.ids.has(id)) this.swept.add(id);
    for (const { id } of items) this.ids.add(id);
  }

  clear() {
    this.ids.clear();
    this.swept.clear();
    this.anchor = null;
  }

  keepWithin(items) {
    this.ids = new Set(items.filter(({ id }) => this.ids.has(id)).map(({ id }) => id));
    if (this.cursor !== null) this.cursor = items.length ? Math.min(this.cursor, items.length - 1) : null;
  }

  // What an action applies to: the selection, or else the image under the cursor.
  targets(items) {
    if (this.ids.size) return items.filter(({ id }) => this.ids.has(id));
    return this.cursor === null ? [] : [items[this.cursor]];
  }
}
