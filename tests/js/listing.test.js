import assert from "node:assert/strict";
import { test } from "node:test";
import { anticipateList } from "../../assets/js/listing.js";

// The first three of 900 images that pass a filter, in a category of 1,000.
const PART = {
  ids: [7, 8, 9],
  category: [1, 1, 2],
  source: [0, 0, 0],
  confidence: [60, 60, 60],
  discarded: [0, 0, 0],
  dimmed: [],
  described: 2,
  captions: ["a", "b"],
  total: 900,
  passing: 900,
  members: 1000,
  home: 1,
};

function listed(type, details, filters = {}, part = PART) {
  const choices = { branch: new Set([1, 2]), ...filters };
  const { items, total, passing, members } = anticipateList(part, [{ type, details }], choices);
  return [items.map(({ id }) => id), total, passing, members];
}

test("an image that leaves the category leaves every count", () => {
  assert.deepEqual(listed("move", { images: [8], to: 3 }), [[7, 9], 899, 899, 999]);
  assert.deepEqual(listed("move", { images: [8], to: 2 }), [[7, 8, 9], 900, 900, 1000]);
});

test("an image that a filter now hides is still a member", () => {
  const [unconfirmed, ticked] = [{ unconfirmed: true }, { ticked: [1] }];
  assert.deepEqual(listed("confirm", { images: [7] }, unconfirmed), [[8, 9], 899, 900, 1000]);
  assert.deepEqual(listed("move", { images: [7], to: 2 }, ticked), [[8], 898, 898, 1000]);
});

test("a list that is shown whole keeps its dimmed images", () => {
  const part = { ...PART, home: null, whole: true, dimmed: [2], total: 1000 };
  assert.deepEqual(listed("discard", { images: [7] }, {}, part), [[8, 9], 999, 899, 999]);
  assert.deepEqual(listed("discard", { images: [9] }, {}, part), [[7, 8], 999, 900, 999]);
});

test("a caption stays with its image", () => {
  const waiting = [{ type: "discard", details: { images: [7] } }];
  const { items } = anticipateList(PART, waiting, { branch: new Set([1, 2]) });
  assert.deepEqual(
    items.map(({ note }) => note),
    ["b", undefined],
  );
});
