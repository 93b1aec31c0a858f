// Two runs side by side, their difference, and the heads that differ most.

import { Component } from "./component.js";
import { el, say } from "./dom.js";
import { Head } from "./head.js";
import { Heatmap } from "./heatmap.js";
import { ramp } from "./caption.js";
import { isMasked, written } from "./numbers.js";
import { Ranking } from "./ranking.js";
import { tinted } from "./sentence.js";

const STAGES = ["weights", "weights", "scores"];

export class Compare extends Component {
  hovered = null;

  constructor(parent, Plotly) {
    super(parent, "vt-compare");
    this.ranking = new Ranking((head) => this.request({ changes: head.kind === this.view.kind ? head : { ...head, query: null, key: null, against: null } }));
    this.title = el("h3");
    this.panes = STAGES.map((_, side) => {
      const change = (cell) => (cell = this.inFirst(cell, side)) && this.request({ changes: cell });
      const heatmap = new Heatmap(Plotly, { preview: (cell) => this.preview(cell && this.inFirst(cell, side)), change });
      const [title, pictures, legend] = [el("h2"), el("div", { class: "vt-pictures" }, heatmap.node), el("footer")];
      return { heatmap, title, pictures, legend, node: el("div", { class: "vt-heatmap" }, title, pictures, legend) };
    });
    this.rows = el("div", { class: "vt-both" });
    this.node.append(el("div", { class: "vt-overview" }, this.title, this.ranking.node), ...this.panes.map(({ node }) => node), this.rows);
    this.watch(this.panes[0].pictures);
  }

  show({ sides, aligned, ranking, view, words, titles, rankedBy, against, text, ...look }) {
    this.style(look);
    Object.assign(this, { view, words, against, aligned: aligned.map((pairs) => new Map(pairs)) });
    this.heads = sides.map((side) => new Head(side, Math.random()));
    this.title.textContent = rankedBy;
    this.ranking.draw(ranking.map(([kind, layer, head, score]) => ({ kind, layer, head, score })), words);
    this.ranking.mark(view);
    this.panes.forEach(({ title, legend }, side) => {
      title.replaceChildren(el("b", {}, ["A", "B", "B − A"][side]), el("span", { title: titles[side] }, titles[side]));
      const { picture, styles } = this.heads[side];
      const pooled = picture && say(side < 2 ? words.pooled : words.pooled_difference, { block: picture.dx });
      const gaps = side === 2 && this.heads[2].pictureFor({ stage: "scores", zoom: null }).z.values.includes(NaN);
      const notes = [ramp(styles[STAGES[side]], side < 2 ? 0 : 2), gaps && [el("i", { class: "vt-hatch" }), words.unaligned], pooled];
      legend.replaceChildren(...notes.filter(Boolean).map((note) => el("span", {}, note)));
    });
    this.drawRows(this.cell);
    this.draw();
    Object.assign(this.node.dataset, { testid: "comparison", text, layer: view.layer, head: view.head });
  }

  /** The first run's cell for one of any side. */
  inFirst({ query, key }, side) {
    if (side !== 1) return { query, key };
    const [row, column] = [query, key].map((at, axis) => [...this.aligned[axis]].find(([, theirs]) => theirs === at)?.[0]);
    return row === undefined || column === undefined ? null : { query: row, key: column };
  }

  inSecond({ query, key }) {
    return { query: this.aligned[0].get(query) ?? -2, key: this.aligned[1].get(key) ?? -2 };
  }

  get cell() {
    const { query, key } = this.view;
    const inside = this.hovered?.query < this.heads[0].queries.length && this.hovered.key < this.heads[0].keys.length;
    return inside ? this.hovered : query === null ? this.heads[0].suggested : { query, key };
  }

  preview(cell) {
    this.hovered = cell;
    this.mark();
    this.drawRows(this.cell);
  }

  draw() {
    if (!this.heads) return;
    this.panes.forEach(({ heatmap, pictures }, side) => {
      heatmap.draw(this.heads[side], { stage: STAGES[side], zoom: null }, this.words, this.room(pictures));
    });
    this.mark();
  }

  mark() {
    this.panes.forEach(({ heatmap }, side) => heatmap.mark(side === 1 ? this.inSecond(this.cell) : this.cell, null));
  }

  /** The chosen row of each run, as a tinted sentence. */
  drawRows(cell) {
    const lines = [cell, this.inSecond(cell)].flatMap(({ query, key }, side) => {
      const head = this.heads[side];
      if (query < 0 || head.picture) return [];
      const row = head.stages.weights.row(query);
      const words = el("div", { class: "vt-words vt-tinted" }, tinted(head.keyLabels, row));
      words.children[key]?.classList.add("vt-here");
      const keys = [key, this.against === null ? -1 : side ? this.aligned[1].get(this.against) : this.against].filter((at) => at >= 0);
      const numbers = keys.map((at) => el("span", {}, `${head.keyLabels[at]} `, el("b", {}, isMasked(row[at]) ? "–" : written(row[at]))));
      return [el("div", { class: "vt-about" }, el("b", {}, "AB"[side]), el("b", { class: "vt-chip vt-q" }, head.rowLabels[query]), "→"), words, el("div", { class: "vt-numbers" }, numbers)];
    });
    this.rows.replaceChildren(...lines);
  }

  destroy() {
    for (const { heatmap } of this.panes) heatmap.destroy();
    super.destroy();
  }
}
