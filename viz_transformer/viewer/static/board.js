// A lesson's board: rows of matrices, charts and diagrams, over one line that writes out the cell pointed at.

import { button, el } from "./dom.js";
import { Grid } from "./grid.js";
import { Rows } from "./unpacking.js";

const CLEAR = "rgba(0,0,0,0)";
const CONFIG = { displayModeBar: false, typesetMath: false, responsive: true };

const forPlotly = (value) => {
  if (!(value instanceof Rows)) return value;
  return value.sizes.length === 1 ? value.values : Array.from({ length: value.sizes[0] }, (_, i) => value.row(i));
};

/** What has to stay the same for a panel to be updated in place, and so keep the focus. */
const formOf = ({ type, name, rows, columns, texts, groups, large, text, tree, panels }) =>
  [type, name, rows, columns, texts?.length, texts?.[0].length, groups, large, text, tree, panels?.map(formOf)];

export class Board {
  list = el("div", { class: "vt-rows" });
  line = el("p", { class: "vt-line", "aria-live": "polite" });
  node = el("div", { class: "vt-board", "data-testid": "board" }, this.list, this.line);
  parts = [];
  awaited = null;

  constructor(parent, Plotly) {
    this.Plotly = Plotly;
    parent.append(this.node);
  }

  send(changes) {
    this.unsent = { ...(this.awaited === null ? {} : this.unsent), ...changes }; // Streamlit may merge quick requests
    this.awaited = crypto.getRandomValues(new Uint32Array(1))[0];
    this.request({ changes: this.unsent, receipt: this.awaited });
  }

  show({ rows, words, colours, receipt, part, state }) {
    if (this.awaited !== null && receipt !== this.awaited && part === this.node.dataset.part) return; // it would undo a later edit
    Object.assign(this, { words, awaited: null });
    for (const [name, colour] of Object.entries(colours)) this.node.style.setProperty(`--${name}`, colour);
    const form = JSON.stringify(rows.map((row) => row.map(formOf)));
    if (form !== this.form) {
      const spare = this.parts.filter((old) => old.plot); // Plotly redraws a chart far faster than it makes one
      Object.assign(this, { form, parts: [], pointed: null });
      const grows = (row) => row.some(({ type }) => type === "figure" || type === "diagram");
      this.list.replaceChildren(...rows.map((row) => el("div", { class: grows(row) ? "vt-row vt-grows" : "vt-row" }, row.map((panel) => this.make(panel, spare)))));
      for (const old of spare) this.Plotly.purge(old.plot);
    }
    const panels = rows.flat().flatMap((panel) => panel.panels ?? [panel]).filter(({ type }) => type === "grid" || type === "figure");
    this.line.hidden = !panels.some((panel) => panel.why || panel.edit || panel.pressable);
    panels.forEach((panel, i) => (panel.type === "grid" ? this.parts[i].update(panel) : this.chart(this.parts[i], panel)));
    this.point(...(this.pointed ?? []));
    Object.assign(this.node.dataset, { part, state });
  }

  make(panel, spare) {
    if (panel.type === "sign") return el("span", { class: "vt-sign" }, panel.text);
    if (panel.type === "column") return el("div", { class: "vt-column" }, panel.panels.map((inner) => this.make(inner, spare)));
    if (panel.type === "diagram") return el("div", { class: "vt-diagram" }, this.box(panel.tree, panel.key));
    const part = panel.type === "grid" ? new Grid(panel, this) : (spare.shift() ?? { title: el("b"), plot: el("div") });
    this.parts.push(part);
    return part.node ?? el("figure", { class: "vt-chart" }, el("figcaption", {}, part.title), el("div", {}, part.plot));
  }

  chart(part, { title, data, layout }) {
    part.title.textContent = title;
    const { color, fontFamily: family } = getComputedStyle(this.node);
    const { clientWidth: width, clientHeight: height } = part.plot.parentNode;
    const traces = data.map((trace) => Object.fromEntries(Object.entries(trace).map(([name, value]) => [name, forPlotly(value)])));
    const drawn = JSON.stringify([traces, layout, color, width, height]);
    if (drawn === part.drawn) return;
    part.drawn = drawn;
    for (const axis of [layout.xaxis, layout.yaxis]) Object.assign(axis, { gridcolor: "rgba(128,128,144,0.2)", fixedrange: true });
    const look = { font: { color, family, size: 14 }, paper_bgcolor: CLEAR, plot_bgcolor: CLEAR };
    this.Plotly.react(part.plot, traces, { ...layout, ...look }, CONFIG);
    if (part.size && part.size !== `${width},${height}`) this.Plotly.Plots.resize(part.plot);
    part.size = `${width},${height}`;
  }

  /** One part of a model, with its own parts in running order. Stacks of layers stand side by side. */
  box({ path, name, gloss, chosen, children, layers, stack }, key) {
    const open = (part, more) => button(part.name, () => this.send({ [key]: part.path }), { "aria-pressed": part.chosen, "data-path": part.path, ...more });
    const tabs = layers?.map((layer) => open(layer, { class: layer.open ? "vt-open" : undefined }));
    const inside = [];
    for (const child of children) {
      const node = this.box(child, key);
      if (child.stack && inside.at(-1)?.className === "vt-stacks") inside.at(-1).append(node);
      else inside.push(child.stack ? el("div", { class: "vt-stacks" }, node) : node);
    }
    const kind = children.length ? `vt-part vt-holder${stack ? "" : " vt-across"}` : "vt-part";
    return el("div", { class: kind }, el("header", {}, open({ path, name: [name, gloss && el("small", {}, ` · ${gloss}`)], chosen }), tabs), inside.length > 0 && el("div", { class: "vt-inside" }, inside));
  }

  point(grid, row, column) {
    this.pointed = grid && [grid, row, column];
    for (const cell of this.list.querySelectorAll("[data-lit]")) cell.removeAttribute("data-lit");
    const [text, sources] = grid?.panel.why?.[row][column] ?? [grid?.panel.errors?.[`${row},${column}`], []];
    this.line.replaceChildren(text ?? el("small", {}, this.words.hint));
    for (const [name, r, c] of sources) this.parts.find((part) => part.panel?.name === name)?.light(r, c);
    if (sources.length) grid.cells[row][column].setAttribute("data-lit", "pointed");
  }

  destroy() {
    for (const { plot } of this.parts) if (plot) this.Plotly.purge(plot);
    this.node.remove();
  }
}
