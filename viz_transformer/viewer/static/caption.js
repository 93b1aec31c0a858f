// Around the heatmap: the head's name and the choice of stage above it, and the legend below.

import { button, el, say } from "./dom.js";
import { zooms } from "./heatmap.js";
import { FAINTEST } from "./lines.js";
import { written } from "./numbers.js";

export class Caption {
  title = el("h2");
  stages = el("div", { class: "vt-stages" });
  header = el("header", {}, this.title, this.stages);
  footer = el("footer");

  constructor(change) {
    this.change = change;
  }

  draw(head, view, words) {
    this.title.replaceChildren(words[head.kind], el("span", {}, say(words.layer_head, head)));
    const labels = head.offered.map((stage) => words[stage.replace(/\d+$/, "")]);
    if (labels.join("") !== this.stages.textContent) {
      const choose = (stage, i) => button(labels[i], () => this.change({ stage }), { "data-stage": stage });
      this.stages.replaceChildren(...head.offered.map(choose));
    }
    for (const choice of this.stages.children) choice.setAttribute("aria-pressed", choice.dataset.stage === view.stage);

    const notes = view.stage === "lines" ? [say(words.lines_hint, { faintest: FAINTEST })] : this.legend(head, view, words);
    if (head.shared) {
      const [number, heads] = head.shared;
      notes.push(say(words.shared, { number, first: heads[0], last: heads.at(-1) }));
    }
    this.footer.replaceChildren(...notes.filter(Boolean).map((note) => el("span", {}, note)));
  }

  legend(head, view, words) {
    const { zmin, zmax, colorscale } = head.style(view);
    const { z, dx } = head.pictureFor(view);
    const stops = colorscale.map(([at, colour]) => `${colour} ${at * 100}%`);
    const ramp = el("i", { class: "vt-ramp", style: `background: linear-gradient(90deg, ${stops})` });
    const digits = head.hidesFirst(view) ? 3 : view.stage === "weights" ? 0 : 1;
    const [top, bottom, , right] = head.window(view);
    const hideFirst = button(words.hide_first, () => this.change({ zoom: [top, bottom, 1, right] }));
    const hint = zooms(head) ? words.zoom_hint : words.pointer_hint;
    return [
      [written(zmin, digits), ramp, written(zmax, digits)],
      z.values.includes(NaN) && [el("i", { class: "vt-hatch" }), words.masked_cell],
      view.zoom ? button(words.zoom_out, () => this.change({ zoom: null })) : hint,
      head.withoutFirst && view.stage === "weights" && !view.zoom && hideFirst,
      head.hidesFirst(view) && say(words.first_hidden, { percent: (100 * head.withoutFirst.share).toFixed(0) }),
      dx > 1 && say(words.pooled, { block: dx }),
    ];
  }
}
