// The images' fields, fetched when first needed, and the conditions that a grid puts on them.

const fetched = new Map();

/** `path` is "sides", or "fields/" and a field's number. A run may bring further images. */
export function fetchColumn({ images, run }, path) {
  const url = `${images}/${path}?run=${run}`;
  if (!fetched.has(url)) {
    const answer = fetch(url).then((response) => response.json());
    answer.catch(() => fetched.delete(url));
    fetched.set(url, answer);
  }
  return fetched.get(url);
}

export function fetchField(data, name) {
  return fetchColumn(data, `fields/${data.fields.indexOf(name)}`);
}

export function valueText(value) {
  return value === "" ? "(none)" : value;
}

/** A condition has `values`; or `from` and `to`, of which either may be empty; or `contains`. */
export function meets(condition, field) {
  const { values, from, to, contains } = condition;
  const number = (text) => Number(text.replace(",", "."));
  const allowed = field.values.map((value, i) => {
    if (values) return values.includes(value);
    if (contains) return value.toLowerCase().includes(contains.toLowerCase());
    if (i >= field.present) return false;
    // A time within the last day counts as up to that day.
    if (!field.numbers) return value >= from && value.slice(0, to.length) <= to;
    const own = field.numbers[i];
    return (!from || own >= number(from)) && (!to || own <= number(to));
  });
  return (id) => allowed[field.codes[id]];
}

export function conditionText({ values, from, to, contains }) {
  if (values)
    return values.length > 3 ? `${values.length} values` : values.map(valueText).join(", ");
  if (contains) return `contains “${contains}”`;
  return from && to ? `${from} to ${to}` : from ? `from ${from}` : `up to ${to}`;
}

/** Compares two image ids. Those without a value come last, whichever the direction. */
export function byField({ codes, present }, descending) {
  const place = (id) => (codes[id] >= present ? present : descending ? -codes[id] : codes[id]);
  return (a, b) => place(a) - place(b);
}
