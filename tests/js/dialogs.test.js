import assert from "node:assert/strict";
import { test } from "node:test";
import { fold } from "../../assets/js/dialogs.js";

test("names are the same whatever their case, spacing and Unicode form", () => {
  assert.equal(fold("  Blue \t TIT "), "blue tit");
  assert.equal(fold("Me\u0301sange"), fold("m\u00e9sange"));
  assert.notEqual(fold("m\u00e9sange"), fold("mesange"));
});
