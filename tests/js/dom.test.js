import assert from "node:assert/strict";
import { test } from "node:test";
import { counted } from "../../assets/js/dom.js";

test("a count has separators and the right number", () => {
  assert.deepEqual(
    [0, 1, 12345].map((count) => counted(count, "image")),
    ["0 images", "1 image", "12,345 images"],
  );
});
