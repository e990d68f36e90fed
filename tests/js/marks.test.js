import assert from "node:assert/strict";
import { test } from "node:test";
import { Marks } from "../../assets/js/marks.js";

// Four images proposed for category 1, then three for category 2.
const SHOWN = [40, 10, 30, 20, 70, 60, 50];
const PAGE = { kind: "doubtful", shown: SHOWN, choices: SHOWN.map((id) => [id < 50 ? 1 : 2, 3]) };

function tab() {
  const items = new Map();
  const storage = {
    getItem: (key) => items.get(key),
    setItem: (key, text) => items.set(key, text),
  };
  return (page = PAGE, project = "birds", exists = () => true) =>
    new Marks(page, project, exists, storage);
}

test("a run goes from the last mark, in either direction, and takes its category", () => {
  const marks = tab()();
  marks.set([30], 3);
  marks.setRun(40);
  assert.deepEqual(Object.fromEntries(marks.wrong), { 40: 3, 10: 3, 30: 3 });
});

test("a run needs a first mark, and an image in it that is right stays unmarked", () => {
  const marks = tab()();
  marks.setRun(30);
  assert.deepEqual(marks.unplaced, [30]);
  marks.setRun(60, 2);
  assert.deepEqual(Object.fromEntries(marks.wrong), { 30: 2, 20: 2 });
});

test("moving marked images to the category of some of them clears those marks", () => {
  const marks = tab()();
  marks.set([40, 70], null);
  marks.set(marks.unplaced, 2);
  assert.deepEqual([...marks.wrong], [[40, 2]]);
});

test("marks return with their images, under the same proposal and in the same project", () => {
  const draw = tab();
  const marks = draw();
  marks.set([40], "wren");
  marks.set([10, 30], 3);
  marks.set([30], undefined);

  assert.deepEqual(draw().wrong, marks.wrong);
  assert.deepEqual([...draw({ ...PAGE, shown: [10, 40], choices: [[1], [2]] }).wrong], [[10, 3]]);
  assert.equal(draw(PAGE, "moths").wrong.size, 0);
  assert.deepEqual(draw(PAGE, "birds", (id) => id !== 3).unplaced, [10]);
});
