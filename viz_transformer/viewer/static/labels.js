// The tokens along one side of the heatmap. As Plotly ticks they would take most of each redraw.

import { el } from "./dom.js";

export class Labels {
  title = el("b");
  lit = el("span", { class: "vt-lit" });

  /** `side` is "queries" or "keys", and `along` the CSS edge that its labels are spaced from. */
  constructor(side, along) {
    this.along = along;
    this.list = el("div", { "data-labels": side });
    this.node = el("div", { class: `vt-labels vt-${side}` }, this.title, this.list, this.lit);
  }

  /** As many of the `count` labels from `first` on as fit, in cells of `cell` pixels. */
  draw(texts, { first, count, cell, size, title, upright = true }) {
    Object.assign(this, { texts, first, count, cell });
    this.title.textContent = title;
    this.node.classList.toggle("vt-turned", !upright);
    this.node.style.setProperty("--size", `${size}px`);
    this.stride = Math.ceil((size * 1.08) / Math.max(cell, 0.01));
    const labels = [];
    for (let i = first; i < first + count; i += this.stride) labels.push(el("span", { style: this.place(i) }, texts[i]));
    this.list.replaceChildren(...labels);
  }

  place(i) {
    return `${this.along}: ${(i - this.first + 0.5) * this.cell}px`;
  }

  /** Light one label, which may be one that had no room. */
  mark(i) {
    this.lit.hidden = i < this.first || i >= this.first + this.count;
    this.lit.textContent = this.texts[i];
    this.lit.style.cssText = this.place(i);
  }
}
