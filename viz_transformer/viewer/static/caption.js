// Around the heatmap: the head's name, the choice of stage and of map above it, and the legend below.

import { button, chooser, el, say } from "./dom.js";
import { zooms } from "./heatmap.js";
import { FAINTEST } from "./lines.js";
import { written } from "./numbers.js";

export function ramp({ zmin, zmax, colorscale }, digits) {
  const stops = colorscale.map(([at, colour]) => `${colour} ${at * 100}%`);
  return [written(zmin, digits), el("i", { class: "vt-ramp", style: `background: linear-gradient(90deg, ${stops})` }), written(zmax, digits)];
}

export class Caption {
  title = el("h2");
  stages = el("div", { class: "vt-stages" });
  tools = el("div", { class: "vt-tools" });
  header = el("header", {}, this.title, this.stages, this.tools);
  footer = el("footer");

  constructor(change) {
    this.change = change;
  }

  /** `maps` are those that can be asked for; an exported file has none. */
  draw(head, view, words, maps, whatIf) {
    const place = { mean: words.layer_mean, rollout: words.layer_rollout }[view.map] ?? words.layer_head;
    const altered = whatIf && el("mark", { title: whatIf }, head.off && !head.derived ? words.turned_off : words.altered);
    this.title.replaceChildren(words[head.kind], el("span", {}, say(place, head)), altered || "");
    const labels = head.offered.map((stage) => words[stage === "weights" && head.derived ? "map" : stage.replace(/\d+$/, "")]);
    if (labels.join("") !== this.stages.textContent) {
      const choose = (stage, i) => button(labels[i], () => this.change({ stage }), { "data-stage": stage });
      this.stages.replaceChildren(...head.offered.map(choose));
    }
    for (const choice of this.stages.children) choice.setAttribute("aria-pressed", choice.dataset.stage === view.stage);
    this.drawTools(view, words, maps);

    const hints = { lines: [say(words.lines_hint, { faintest: FAINTEST })], text: [words.text_hint] };
    const notes = hints[view.stage] ?? this.legend(head, view, words);
    if (head.typed) notes.push(say(words.special_hidden, { percent: (100 * head.derived.hiddenShare).toFixed(0) }));
    if (head.shared) {
      const [number, heads] = head.shared;
      notes.push(say(words.shared, { number, first: heads[0], last: heads.at(-1) }));
    }
    this.footer.replaceChildren(...notes.filter(Boolean).map((note) => el("span", {}, note)));
  }

  drawTools(view, words, maps) {
    this.view = view;
    if (this.built !== (this.built = [maps, words.map].join())) {
      const options = maps.map((map) => [map, words[`map_${map}`]]);
      this.map = chooser(words.map, options, (map) => this.change({ map, step: null, origin: null }));
      // Rows and columns mean other tokens afterwards.
      const toggle = (name) => this.change({ [name]: this.view[name] ? null : 1, query: null, key: null, zoom: null, step: null, origin: null });
      this.toggles = ["words", "typed"].map((name) => button(words[`toggle_${name}`], () => toggle(name), { "data-toggle": name }));
      this.tools.replaceChildren(...(maps.length ? [this.map, ...this.toggles] : []));
    }
    this.map.value = view.map;
    for (const toggle of this.toggles) toggle.ariaPressed = Boolean(view[toggle.dataset.toggle]);
  }

  legend(head, view, words) {
    const { z, dx } = head.pictureFor(view);
    const digits = head.hidesFirst(view) ? 3 : head.derived ? 2 : view.stage === "weights" ? 0 : 1;
    const [top, bottom, , right] = head.window(view);
    const hideFirst = button(words.hide_first, () => this.change({ zoom: [top, bottom, 1, right] }));
    const hint = !head.typed && (zooms(head) ? words.zoom_hint : words.pointer_hint);
    return [
      ramp(head.style(view), digits),
      z.values.includes(NaN) && [el("i", { class: "vt-hatch" }), words.masked_cell],
      view.zoom ? button(words.zoom_out, () => this.change({ zoom: null })) : hint,
      head.withoutFirst && view.stage === "weights" && !view.zoom && hideFirst,
      head.hidesFirst(view) && say(words.first_hidden, { percent: (100 * head.withoutFirst.share).toFixed(0) }),
      dx > 1 && say(words.pooled, { block: dx }),
    ];
  }
}
