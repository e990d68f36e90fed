// How each kind of review question is worded, and the keys that answer it.

import { counted } from "./dom.js";

const yes = (label) => ({ key: "y", label, response: "yes", style: "primary" });
const no = (label) => ({ key: "n", label, response: "no" });
const accept = { key: "enter", label: "Accept the page", response: "yes", style: "primary" };

export const PASSES = [
  { key: ".", label: "Skip", response: "skip", title: "Ask again later" },
  { key: "/", label: "Not sure", response: "unsure", title: "Do not ask again" },
];

// `find` gives a category by its id. A section is a title and the field that holds its images.
export function wording(question, find, suggestions = []) {
  const [here, there] = [find(question.category), find(question.other)];
  const sized = ({ label, size }) => `${label} · ${counted(size, "image")}`;
  const option = (label, name, i) => ({ key: `${i + 1}`, label, response: "name", name });
  switch (question.kind) {
    case "identify": {
      const offered = suggestions.map((name) => [name, name]);
      for (const id of question.choices[0]) if (!suggestions.includes(find(id).label)) offered.push([`Same as ${find(id).label}`, id]);
      return {
        title: "What is this cluster?",
        hint: `Just start typing its name. ${sized(here)}`,
        sections: [["Typical", "shown"], ["Least alike", "beside"]],
        answers: [
          { key: "enter", label: "Name it…", picks: true, style: "primary" },
          ...offered.map(([label, name], i) => option(label, name, i)),
          { key: "-", label: "More than one thing", response: "mixed" },
        ],
      };
    }
    case "same":
      return {
        title: "Are these two the same?",
        sections: [[sized(here), "shown"], [sized(there), "beside"]],
        answers: [yes("Yes, merge them"), no("No, they differ")],
      };
    case "split":
      return {
        title: `Is ${here.label} two things?`,
        sections: [["These would stay", "shown"], [`These would become a new cluster · ${counted(question.affected.length, "image")}`, "beside"]],
        answers: [yes("Yes, split it"), no("No, it is one")],
      };
    case "group":
      return {
        title: `Should this group move to ${there.label}?`,
        hint: `${counted(question.affected.length, "image")} like these, now in ${here.label}. Click any that is an exception.`,
        sections: [["", "shown"]],
        marks: true,
        answers: [
          yes(`Yes, move to ${there.label}`),
          no(`No, they are ${here.label}`),
          { key: "m", label: "Something else…", picks: true },
          { key: "-", label: "A mixture", response: "mixed" },
        ],
      };
    case "grow":
      return {
        title: `Are these ${here.label} too?`,
        hint: "Click any that is not. If they are, the images ranked before them follow, and the next page looks further out.",
        sections: [["", "shown"]],
        marks: true,
        answers: [yes("Yes"), no("No, mostly not")],
      };
    default:
      return {
        title: question.kind === "check" ? "Spot check: is each label right?" : "Do these doubtful images belong there?",
        hint: "Under a wrong one, click what it is, or point at it and type the name. Click the image to say just “not this”. Keys: arrows, then 1 2 3, M (other), D (discard) or Space.",
        sections: [["", "shown"]],
        marks: true,
        answers: [accept],
      };
  }
}
