// The sentence itself, each word tinted by the weight that one chosen word gives it.

import { el } from "./dom.js";
import { isMasked, written } from "./numbers.js";

const DARK_FROM = 0.55; // of the scale; past it, a word is written in white

/** A row of weights as words. `largest` gets the full colour. */
export const tinted = (labels, weights, largest = 1) =>
  labels.map((label, key) => {
    const heat = Math.min(1, weights[key] / largest);
    const look = isMasked(heat) ? "vt-unseen" : heat > DARK_FROM ? "vt-dark" : undefined;
    const number = el("small", {}, isMasked(heat) ? "–" : written(weights[key], 2));
    return el("span", { class: look, style: `--heat: ${heat || 0}`, "data-key": key }, label, number);
  });

export class Sentence {
  queries = el("div", { class: "vt-words vt-asking" });
  keys = el("div", { class: "vt-words vt-tinted", "data-testid": "tinted" });
  titles = [el("h3", { class: "vt-q" }), el("h3", { class: "vt-k" })];
  node = el("div", { class: "vt-canvas vt-sentence" }, el("div", {}, this.titles[0], this.queries, this.titles[1], this.keys));

  constructor({ preview, change }) {
    this.node.onpointermove = (event) => preview(this.cellAt(event));
    this.node.onpointerleave = () => preview(null);
    this.node.onclick = (event) => this.cellAt(event) && change(this.cellAt(event));
  }

  draw(head, view, words) {
    Object.assign(this, { head, largest: head.style({ ...view, stage: "weights" }).zmax, query: null });
    this.node.style.fontSize = `${Math.max(0.9, Math.min(1.6, 9 / Math.sqrt(head.queries.length + head.keys.length)))}em`;
    this.titles[0].textContent = words.choose_token;
    this.titles[1].textContent = words.it_looks_at;
    this.queries.replaceChildren(...head.rowLabels.map((label, query) => el("span", { "data-query": query }, label)));
  }

  cellAt({ target }) {
    const { query, key } = target.closest("span")?.dataset ?? {};
    if (key !== undefined) return { query: this.query, key: Number(key) };
    return query === undefined ? null : { query: Number(query), key: this.head.strongestKey(Number(query)) };
  }

  mark({ query, key }) {
    if (query !== this.query) this.keys.replaceChildren(...tinted(this.head.keyLabels, this.head.stages.weights.row(query), this.largest));
    this.query = query;
    for (const [list, at] of [[this.queries, query], [this.keys, key]]) {
      list.querySelector(".vt-here")?.classList.remove("vt-here");
      list.children[at].classList.add("vt-here");
    }
  }
}
