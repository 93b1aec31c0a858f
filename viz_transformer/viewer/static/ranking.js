// A list of heads, best first, each with its score.

import { button, el, say } from "./dom.js";
import { placeOf } from "./head.js";
import { written } from "./numbers.js";

export class Ranking {
  node = el("div", { class: "vt-ranking", "data-testid": "ranking" });

  constructor(choose) {
    this.choose = choose;
  }

  /** An entry is a head with its `score`, and perhaps a `label`. `picture(entry)` makes its thumbnail. */
  draw(entries, words, picture) {
    const several = new Set(entries.map(({ kind }) => kind)).size > 1;
    const reach = Math.max(...entries.map(({ score }) => Math.abs(score)), 0.05);
    this.buttons = new Map();
    for (const entry of entries) {
      const { kind, layer, head, score, label } = entry;
      const notes = [several && words[`short_${kind}`], label && words[`score_${label}`]].filter(Boolean).join(" · ");
      const name = el("span", {}, say(words.layer_head, entry), notes && el("small", {}, notes));
      const marks = { "data-kind": kind, "data-layer": layer, "data-head": head, style: `--share: ${(100 * Math.abs(score)) / reach}%` };
      const content = [picture?.(entry), name, el("b", {}, score === null ? "–" : written(score))];
      this.buttons.set(placeOf(entry), button(content, () => this.choose({ kind, layer, head }), marks));
    }
    this.node.replaceChildren(...this.buttons.values());
  }

  mark(head) {
    for (const [place, node] of this.buttons ?? []) node.ariaCurrent = place === placeOf(head) ? "true" : null;
  }
}
