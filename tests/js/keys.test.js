import assert from "node:assert/strict";
import { test } from "node:test";
import { load, openTab } from "./browser.js";

const UNMODIFIED = { ctrlKey: false, metaKey: false, altKey: false, shiftKey: false };

openTab();
const { keyName } = await load("keys");

for (const [pressed, event, name] of [
  ["a letter", { key: "m" }, "m"],
  ["a letter under Caps Lock", { key: "M" }, "m"],
  ["Shift and a letter", { key: "A", shiftKey: true }, "shift+a"],
  ["Ctrl+Z", { key: "z", ctrlKey: true }, "mod+z"],
  ["Cmd+Z", { key: "z", metaKey: true }, "mod+z"],
  ["Ctrl+Shift+Z", { key: "Z", ctrlKey: true, shiftKey: true }, "mod+shift+z"],
  ["Alt+Left", { key: "ArrowLeft", altKey: true }, "alt+arrowleft"],
  ["Shift+Space", { key: " ", shiftKey: true }, "shift+ "],
  ["a sign made with Shift", { key: "?", shiftKey: true }, "?"],
  ["a digit on AZERTY", { key: "1", shiftKey: true }, "1"],
  ["a sign made with AltGr", { key: "[", ctrlKey: true, altKey: true }, "["],
  ["the browser's Ctrl+1", { key: "1", ctrlKey: true }, "mod+1"],
  ["the browser's Cmd+-", { key: "-", metaKey: true }, "mod+-"],
]) {
  test(`${pressed} is "${name}"`, () => {
    assert.equal(keyName({ ...UNMODIFIED, ...event }), name);
  });
}
