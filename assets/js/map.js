// The map, drawn by the plotly.js that comes with the Python package.

import { button, component, dot, h, picture } from "./dom.js";
import { anticipateItems, categoryOf, standing } from "./items.js";
import { ranksOf } from "./lineage.js";
import { send } from "./outbox.js";
import { corners } from "./outline.js";

const LABELS_AT_MOST = 45;
const SCALES = {
  novelty: { colorscale: [[0, "#7f9bb5"], [0.5, "#c9b458"], [1, "#e0532f"]], ticktext: ["Known", "New"] },
  confidence: { colorscale: [[0, "#e0532f"], [0.5, "#e0a23a"], [1, "#2a9d8f"]], ticktext: ["Doubtful", "Sure"] },
};

// Streamlit may put a plotly of its own in `window`, so keep hold of this one.
const loading = new Promise((resolve) => {
  const src = new URL("plotly.js", import.meta.url).href;
  document.head.append(h("script", { src, onload: () => resolve(window.Plotly) }));
});

// Plotly reads a few HTML tags in its text.
function asText(text) {
  return text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}

function median(values) {
  return values.toSorted((a, b) => a - b)[values.length >> 1];
}

class Scatter {
  plot = h("div.plot");
  tip = h("div.tip", { hidden: true });
  modes = Object.entries({ lasso: "Lasso", pan: "Pan" }).map(([value, label]) => button(label, () => this.setMode(value), { value }));
  tools = h("div.row.tools", {}, h("span.joined", {}, ...this.modes), button("Show all", () => this.showAll()));
  legend = h("div.legend");
  root = h("div.ncd.map", {}, this.plot, this.tools, this.legend, this.tip);
  mode = "lasso";

  async update(data) {
    this.data = data;
    this.items = anticipateItems(data, []);
    this.legend.hidden = !data.field;
    const entries = data.field?.legend.map(([colour, value]) => h("div.row", {}, dot(colour), value)) ?? [];
    this.legend.replaceChildren(h("strong", {}, data.field?.name), ...entries);
    this.Plotly = await loading;
    if (this.data !== data || !this.root.isConnected) return;
    this.setMode(this.mode);
  }

  setMode(mode) {
    this.mode = mode;
    for (const each of this.modes) each.ariaPressed = each.value === mode;
    const style = getComputedStyle(this.root);
    const [ink, paper] = [style.color, style.getPropertyValue("--st-background-color")];
    const axis = { visible: false };
    const layout = {
      xaxis: { ...axis },
      yaxis: { ...axis, scaleanchor: "x" },
      margin: { l: 0, r: 0, t: 0, b: 0 },
      paper_bgcolor: "transparent",
      plot_bgcolor: "transparent",
      font: { color: ink, family: style.fontFamily },
      dragmode: mode,
      hovermode: "closest",
      uirevision: this.data.layout,
      newselection: { line: { color: ink } },
      annotations: this.labels(paper),
    };
    const config = { displayModeBar: false, showSendToCloud: false, scrollZoom: true, responsive: true };
    this.Plotly.react(this.plot, [this.trace()], layout, config);
    this.listen();
  }

  trace() {
    const { x, y, colour, categories } = this.data;
    const marker = { size: x.length > 5000 ? 4 : 7, opacity: 0.85 };
    if (colour in SCALES) {
      const { colorscale, ticktext } = SCALES[colour];
      const colorbar = { tickvals: [4, 96], ticktext, thickness: 8, len: 0.3, outlinewidth: 0, x: 1, xanchor: "right", y: 0.2 };
      Object.assign(marker, { color: this.data[colour], cmin: 0, cmax: 100, colorscale, colorbar });
    } else {
      marker.color = this.data.field?.colours ?? this.items.map((item) => categoryOf(item, categories).colour);
    }
    return { type: "scattergl", mode: "markers", x, y, marker, hoverinfo: "none", unselected: { marker: { opacity: 0.3 } } };
  }

  // Each name sits on the point nearest the middle of its category, which may be in two places.
  labels(paper) {
    const { x, y, category, categories } = this.data;
    const members = Map.groupBy(category.keys(), (i) => category[i]);
    return categories.filter(({ id }) => members.has(id)).slice(0, LABELS_AT_MOST).map(({ id, label, colour }) => {
      const points = members.get(id);
      const [midX, midY] = [x, y].map((values) => median(points.map((i) => values[i])));
      const distance = (i) => Math.hypot(x[i] - midX, y[i] - midY);
      const at = points.reduce((best, i) => (distance(i) < distance(best) ? i : best));
      const text = asText(label.length > 24 ? `${label.slice(0, 23)}…` : label);
      return { x: x[at], y: y[at], text, showarrow: false, yshift: 18, bgcolor: paper, bordercolor: this.data.field ? paper : colour, opacity: 0.88, font: { size: 11 } };
    });
  }

  listen() {
    if (this.listening) return;
    this.listening = true;
    this.plot.on("plotly_hover", ({ points, event }) => this.showTip(points[0].pointIndex, event));
    this.plot.on("plotly_unhover", () => (this.tip.hidden = true));
    this.plot.on("plotly_relayout", (changes) => {
      if (Object.keys(changes).some((key) => key.startsWith("selections"))) this.catchImages();
    });
    new ResizeObserver(() => this.root.isConnected ? this.Plotly.Plots.resize(this.plot) : this.Plotly.purge(this.plot)).observe(this.root);
  }

  // From the loop as it is drawn. Plotly's own event lists the corners only for some loops.
  catchImages() {
    const loops = this.plot.layout.selections ?? [];
    this.tip.hidden = true;
    if (loops.length > 1) this.Plotly.relayout(this.plot, { selections: loops.slice(-1) });
    else if (loops.length) send("lasso", { layout: this.data.layout, polygon: corners(loops[0]) });
  }

  showTip(index, { clientX, clientY }) {
    const { images, categories, doubtfulBelow, field } = this.data;
    const item = this.items[index];
    const category = categoryOf(item, categories);
    const { label, colour } = category;
    const lines = [category.parent && `in ${ranksOf(category).join(" > ")}`, standing(item, doubtfulBelow).words, field && `${field.name}: ${field.values[index]}`];
    const words = h("small.muted", {}, ...lines.filter(Boolean).map((line) => h("div", {}, line)));
    this.tip.replaceChildren(picture(images, item.id), h("div.row", {}, dot(colour), h("strong", {}, label)), words);
    Object.assign(this.tip.style, { left: `${clientX + 14}px`, top: `${Math.min(clientY + 14, innerHeight - 280)}px` });
    this.tip.hidden = false;
  }

  showAll() {
    this.Plotly.relayout(this.plot, { "xaxis.autorange": true, "yaxis.autorange": true });
  }
}

export default component(Scatter);
