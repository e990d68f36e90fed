import assert from "node:assert/strict";
import { test } from "node:test";
import { corners } from "../../assets/js/outline.js";

test("a path's rings are closed, and joined at the first corner", () => {
  const path = "M0,0L1e-3,-2L3,0ZM5,5L6,5L6,6Z";
  assert.equal(corners({ path }).join(" "), "0,0 0.001,-2 3,0 0,0 0,0 5,5 6,5 6,6 5,5 0,0");
});

test("a rectangle has four corners", () => {
  assert.equal(corners({ x0: 0, x1: 1, y0: 2, y1: 3 }).join(" "), "0,2 1,2 1,3 0,3");
});
