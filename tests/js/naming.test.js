import assert from "node:assert/strict";
import { test } from "node:test";
import { load, openTab } from "./browser.js";

openTab();
const { anticipate, merge } = await load("naming");
const { after } = await load("outbox");

const KNOWN = { id: 1, label: "wren", origin: "known", named: true, size: 5 };
const NAMED = { id: 2, label: "robin", origin: "new", named: true, size: 10 };
const SMALL = { id: 3, label: "new-01", origin: "new", named: false, size: 20 };
const LARGE = { id: 4, label: "new-02", origin: "new", named: false, size: 40 };

// `merge` calls toSorted, which browsers have and Node 18 lacks.
const sorting = { skip: !Array.prototype.toSorted && "needs Node 20" };

test("waiting names and merges show, and the drawn categories stay as they are", () => {
  const drawn = [KNOWN, SMALL, LARGE];
  const copy = structuredClone(drawn);
  const shown = anticipate(drawn, [
    { type: "name", details: { category: SMALL.id, name: "tit" } },
    { type: "merge", details: { categories: [SMALL.id, LARGE.id], into: SMALL.id } },
    { type: "undo", details: {} },
  ]);
  assert.deepEqual(shown, [KNOWN, { ...SMALL, label: "tit", named: true }]);
  assert.deepEqual(drawn, copy);
});

test("a merge goes into a known category, else a named one, else the largest", sorting, () => {
  assert.equal(merge([LARGE, NAMED, KNOWN]).into, KNOWN);
  assert.equal(merge([LARGE, NAMED, SMALL]).into, NAMED);
  assert.equal(merge([SMALL, LARGE]).into, LARGE);
});

test("a merge is sent only when asked, with its target", sorting, () => {
  const proposed = merge([SMALL, NAMED]);
  assert.deepEqual(after(null), []);
  proposed.send();
  const [{ type, details }] = after(null);
  assert.deepEqual([type, details], ["merge", { categories: [3, 2], into: 2 }]);
});
