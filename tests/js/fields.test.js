import assert from "node:assert/strict";
import { test } from "node:test";
import { byField, meets } from "../../assets/js/fields.js";

const IDS = [0, 1, 2, 3];
const depth = {
  values: ["2,5", "10", "30", ""],
  numbers: [2.5, 10, 30],
  present: 3,
  codes: [2, 3, 0, 1],
};
const time = {
  values: ["2024-05-01T09:00", "2024-05-02T23:00", "2024-05-03T00:00", ""],
  present: 3,
  codes: IDS,
};

test("a range is of numbers, holds its ends, and leaves out what is missing", () => {
  assert.deepEqual(IDS.filter(meets({ from: "2.5", to: "10" }, depth)), [2, 3]);
  assert.deepEqual(IDS.filter(meets({ from: "3,0", to: "" }, depth)), [0, 3]);
  assert.deepEqual(IDS.filter(meets({ values: [""] }, depth)), [1]);
});

test("a range of days holds the whole of its last day", () => {
  assert.deepEqual(IDS.filter(meets({ from: "", to: "2024-05-02" }, time)), [0, 1]);
  assert.deepEqual(IDS.filter(meets({ from: "2024-05-02", to: "" }, time)), [1, 2]);
});

test("images without a value come last in both directions", () => {
  assert.deepEqual([...IDS].sort(byField(depth, false)), [2, 3, 0, 1]);
  assert.deepEqual([...IDS].sort(byField(depth, true)), [0, 3, 2, 1]);
});
