// The Review screen: one question at a time. Keys pressed before it has arrived wait for it.

import { pickCategory } from "./dialogs.js";
import { button, component, h } from "./dom.js";
import { onKey } from "./keys.js";
import { Marking } from "./marking.js";
import { after, send } from "./outbox.js";
import { PASSES, wording } from "./questions.js";

const DONE = "There is nothing left to ask. Run a spot check to measure the dataset, or export it.";

class Review {
  root = h("div.ncd.review");
  early = [];

  constructor() {
    onKey(this.root, (key, typed) => {
      if (!this.waiting) return this.press(key, typed);
      const ours = key === "mod+z" || /^(shift\+)?(.|enter|arrow\w+)$/.test(key);
      if (ours) this.early.push([key, typed]);
      return ours;
    });
  }

  get waiting() {
    return after(this.data.handled).length > 0;
  }

  find(id) {
    return this.known.get(id) ?? { label: "a former cluster", size: 0 };
  }

  update(data) {
    const shows = JSON.stringify([data.images, data.number, data.suggestions[data.question?.category]]);
    this.data = data;
    if (shows !== this.shows) this.draw();
    this.shows = shows;
    this.root.classList.toggle("waiting", this.waiting);
    while (this.early.length && !this.waiting) this.replay(...this.early.shift());
  }

  draw() {
    const { question, categories, suggestions, number } = this.data;
    this.known = new Map(categories.map((category) => [category.id, category]));
    Object.assign(this.root.dataset, { kind: question?.kind ?? "none", number });
    if (!question) return this.root.replaceChildren(h("p.empty", {}, DONE));
    const { title, hint, sections, marks, answers } = wording(question, (id) => this.find(id), suggestions[question.category]);
    this.answers = question.kind === "check" ? answers : [...answers, ...PASSES];
    this.marking = new Marking(this, question, marks);
    const buttons = this.answers.map((answer) => {
      const key = answer.key === "enter" ? "↵" : answer.key.toUpperCase();
      return button(answer.label, () => this.waiting || this.choose(answer), { key, style: answer.style, title: answer.title ?? "" });
    });
    this.root.replaceChildren(
      h("header", {}, h("h1", {}, title), h("div.row.answers", {}, ...buttons), hint && h("p.muted", {}, hint)),
      h("div.sections", {}, ...sections.map(([heading, field]) => this.marking.section(heading, question[field]))),
    );
  }

  press(key, typed) {
    if (!this.data.question) return false;
    const letter = /^\p{L}$/u.test(typed) && !key.includes("mod+") && typed;
    if (this.marking.press(key, letter)) return true;
    const answer = this.answers.find((each) => each.key === key);
    const begins = this.data.question.kind === "identify" && Boolean(letter);
    if (answer) this.choose(answer);
    else if (begins) this.choose({ picks: true }, typed);
    return Boolean(answer) || begins;
  }

  replay(key, typed) {
    const field = this.root.querySelector("dialog[open] input");
    if (key === "mod+z") send("undo");
    else if (!field) this.press(key, typed);
    else if (typed.length > 1) field.dispatchEvent(new KeyboardEvent("keydown", { key: typed }));
    else {
      field.value += typed;
      field.dispatchEvent(new Event("input"));
    }
  }

  choose({ response, name = null, picks }, begun = "") {
    const { question, categories } = this.data;
    if (picks) {
      const others = categories.filter(({ id, named }) => named && id !== question.category);
      return pickCategory(this.root, "What is it?", others, (picked) => this.choose({ response: "name", name: picked }), { creates: true, begun });
    }
    send("answer", { question, answer: { response, name, wrong: [...this.marking.wrong] } });
    this.root.classList.add("waiting");
  }
}

export default component(Review);
