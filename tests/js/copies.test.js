import assert from "node:assert/strict";
import { test } from "node:test";
import { openSets } from "../../assets/js/copies.js";

const SIZES = [
  [9, 9],
  [9, 9],
  [9, 9],
];
// 0 and 2 are confirmed alike. 3 and 4 were given different labels.
const DATA = {
  ids: [0, 1, 2, 3, 4],
  category: [1, 2, 1, 1, 2],
  source: [1, 0, 1, 2, 2],
  confidence: [100, 50, 100, 100, 100],
  discarded: [0, 0, 0, 0, 0],
  decided: [0, 2],
  sets: [
    { images: [3, 4], sizes: SIZES },
    { images: [0, 2, 1], sizes: SIZES },
  ],
};

function spare(waiting, chosen) {
  return openSets(DATA, waiting, new Set(chosen)).map((set) => set.spare.map(({ id }) => id));
}

test("nothing confirmed is spare, and nothing in a conflict until one is chosen", () => {
  assert.deepEqual(spare([], []), [[], [1]]);
  assert.deepEqual(spare([], [4, 1]), [[3], []]);
});

test("a set goes as soon as it is settled", () => {
  assert.deepEqual(spare([{ type: "discard", details: { images: [3] } }], []), [[1]]);
  assert.deepEqual(spare([{ type: "not_duplicates", details: { images: [0, 1, 2] } }], []), [[]]);
});
