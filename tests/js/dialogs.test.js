import assert from "node:assert/strict";
import { test } from "node:test";
import { meanings } from "../../assets/js/dialogs.js";
import { fold } from "../../assets/js/lineage.js";

test("names are the same whatever their case, spacing and Unicode form", () => {
  assert.equal(fold("  Blue \t TIT "), "blue tit");
  assert.equal(fold("Me\u0301sange"), fold("m\u00e9sange"));
  assert.notEqual(fold("m\u00e9sange"), fold("mesange"));
});

const CATEGORIES = ["open pen", "pencil", "Pen knife"].map((label, id) => ({ id, label }));
const meant = (text, creates) => meanings(text, CATEGORIES, creates).map(({ value }) => value);

test("Enter takes a name as typed, and the names that it begins come next", () => {
  assert.deepEqual(meant("pen", true), ["pen", 1, 2, 0]);
  assert.deepEqual(meant(" PENCIL", true), [1]);
});

test("where no name can be new, the text is a search", () => {
  assert.deepEqual(meant("pen", false), [1, 2, 0]);
});

test("Enter takes nothing for a name that is reserved", () => {
  for (const name of ["Discarded", "unsorted ", "new-07"])
    assert.deepEqual(meant(name, true), [undefined]);
});
