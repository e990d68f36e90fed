// Choose which images a grid shows: by a field's values, or by a branch of the category tree.

import { openDialog } from "./dialogs.js";
import { button, dot, h } from "./dom.js";
import { fetchField, valueText } from "./fields.js";
import { inTreeOrder, ranksOf } from "./lineage.js";

export const CATEGORY = ""; // Stands for a field's name, where the categories are meant.
const LISTED_AT_MOST = 200;
const TICKED_NUMBERS = 12; // More are quicker to give as a range.

function tally(keys) {
  const counts = new Map();
  for (const key of keys) counts.set(key, (counts.get(key) ?? 0) + 1);
  return counts;
}

function tick(value, checked, count, ...label) {
  const box = h("input", { type: "checkbox", value, checked });
  return h("label", {}, box, ...label, h("small", {}, count.toLocaleString("en")));
}

// Each form has its `rows`, and `read`, which gives the condition, or nothing for none.

function ticks(rows, condition) {
  const read = () => {
    const ticked = rows.map((row) => row.firstChild).filter((box) => box.checked);
    return ticked.length ? condition(ticked.map((box) => box.value)) : null;
  };
  return { rows, read };
}

function categoryForm(categories, members, before) {
  const own = tally(members.map(({ category }) => category));
  const listed = inTreeOrder(categories);
  const below = (id) => listed.filter(({ ancestry }) => ancestry.includes(id));
  const shown = listed
    .map((each) => [each, below(each.id).reduce((sum, { id }) => sum + (own.get(id) ?? 0), 0)])
    .filter(([, total]) => total);
  const rows = shown.map(([each, total]) => {
    const checked = Boolean(before?.categories.includes(each.id));
    const row = tick(each.id, checked, total, dot(each.colour), h("span", {}, each.label));
    row.style.paddingLeft = `${0.6 + 1.2 * ranksOf(each).length}rem`;
    // A parent's box stands for its branch, and then a child's can be cleared.
    row.firstChild.onchange = ({ target }) => {
      for (const [i, [{ ancestry }]] of shown.entries())
        if (ancestry.includes(each.id)) rows[i].firstChild.checked = target.checked;
    };
    return row;
  });
  return ticks(rows, (values) => ({ categories: values.map(Number) }));
}

function fieldForm(field, members, before) {
  const counts = tally(members.map(({ id }) => field.codes[id]));
  const here = [...field.values.keys()].filter(
    (code) => counts.has(code) || before?.values?.includes(field.values[code]),
  );
  const ranged = field.ordered && field.present > TICKED_NUMBERS;
  if (!ranged && here.length <= LISTED_AT_MOST) {
    const rows = here.map((code) => {
      const value = field.values[code];
      const checked = Boolean(before?.values?.includes(value));
      return tick(value, checked, counts.get(code) ?? 0, h("span", {}, valueText(value)));
    });
    return ticks(rows, (values) => ({ values }));
  }
  const present = here.filter((code) => code < field.present);
  const input = (name, code) =>
    h("input", {
      value: before?.[name] ?? "",
      placeholder: field.values[code] ?? "",
      pattern: field.numbers ? "\\s*-?\\d*[.,]?\\d+([eE][\\-+]?\\d+)?\\s*" : ".*",
      title: field.numbers ? "A number" : "",
    });
  if (!ranged) {
    const text = input("contains");
    const read = () => text.value.trim() && { contains: text.value.trim() };
    return { rows: [h("label", {}, "Contains", text)], read };
  }
  const [low, high] = [input("from", present[0]), input("to", present.at(-1))];
  const read = () => {
    const [from, to] = [low.value.trim(), high.value.trim()];
    return (from || to) && { from, to };
  };
  return { rows: [h("label", {}, "From", low), h("label", {}, "To", high)], read };
}

/** `onChosen` gets a field's name and its condition, or nothing if it is to have none. */
export function chooseFilter({ root, data, members }, conditions, first, onChosen) {
  const several = new Set(members.map(({ category }) => category)).size > 1;
  const names = [...data.fields, ...(several || conditions.has(CATEGORY) ? [CATEGORY] : [])];
  const options = names.map((name) => new Option(name || "Category", name, false, name === first));
  const choice = h("select", { ariaLabel: "Field", autofocus: true }, ...options);
  const list = h("div.options");
  let form = null;
  choice.onchange = async () => {
    const name = choice.value;
    form = null;
    list.replaceChildren();
    const field = name !== CATEGORY && (await fetchField(data, name));
    if (choice.value !== name) return;
    const before = conditions.get(name);
    form = field
      ? fieldForm(field, members, before)
      : categoryForm(data.categories, members, before);
    list.replaceChildren(...form.rows);
  };
  const onsubmit = (event) => {
    event.preventDefault();
    dialog.close();
    if (form) onChosen(choice.value, form.read());
  };
  const footer = h(
    "footer",
    {},
    button("Cancel", () => dialog.close()),
    h("button.primary", { type: "submit" }, "Apply"),
  );
  const header = h("header", {}, h("h2", {}, "Show only images with"), choice);
  const dialog = openDialog(root, "Filter", h("form", { onsubmit }, header, list, footer));
  choice.onchange();
}
