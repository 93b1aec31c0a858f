// A thumbnail of every head: one block for each kind of attention and one row for each layer, or a ranked list.

import { button, chooser, el, say } from "./dom.js";
import { placeOf } from "./head.js";
import { Ranking } from "./ranking.js";

const MASKED = 255;
const REST = 50; // ms
const PIXELS = 32; // across a thumbnail, at least
const GUTTER = 0.06; // of its width, on each side
const LISTED = 40; // heads in a ranking
const SIGNS = { previous: "←", next: "→", self: "=", first: "1", punctuation: ",", duplicate: "2", induction: "↻", breadth: "≈" };

/** The RGBA of each level, read off the heatmap's own colour scale. */
function palette(colorscale) {
  const context = el("canvas", { width: 256, height: 1 }).getContext("2d", { willReadFrequently: true });
  const gradient = context.createLinearGradient(0, 0, MASKED, 0);
  for (const [at, colour] of colorscale) gradient.addColorStop(at, colour);
  context.fillStyle = gradient;
  context.fillRect(0, 0, MASKED, 1);
  context.fillStyle = "rgba(128, 128, 136, 0.3)";
  context.fillRect(MASKED, 0, 1, 1);
  return new Uint32Array(context.getImageData(0, 0, 256, 1).data.buffer);
}

export class Overview {
  tools = el("div", { class: "vt-tools" });
  note = el("p", { class: "vt-about-order" });
  blocks = el("div", { class: "vt-blocks" });
  node = el("div", { class: "vt-overview" }, this.tools, this.note, this.blocks);

  /** `choose(head)` is called on a click, and `approach(head)` once the pointer has rested on a thumbnail. */
  constructor(choose, approach, change) {
    Object.assign(this, { choose, change, ranking: new Ranking(choose) });
    this.node.append(this.ranking.node);
    this.node.onpointerover = this.node.onpointerleave = ({ target: { dataset } }) => {
      clearTimeout(this.resting);
      const head = { kind: dataset.kind, layer: Number(dataset.layer), head: Number(dataset.head) };
      if (head.kind) this.resting = setTimeout(approach, REST, head);
    };
  }

  draw({ id, text, layers, colorscale }, words, orders) {
    if (id === this.id && words.head === this.headWord) return;
    const shape = JSON.stringify([words.head, layers.map(({ kind, layer, heads }) => [kind, layer, heads])]);
    if (shape !== this.shape) this.build(layers, words, orders);
    Object.assign(this, { id, shape, layers, headWord: words.head, arranged: null });
    this.colours ??= palette(colorscale);
    for (const { kind, layer, levels } of layers) this.paint(this.parts.get([kind, layer].join()), levels, 0, levels.sizes[0]);
    Object.assign(this.node.dataset, { testid: "overview", text });
  }

  /** A layer is one canvas with its heads' buttons over it: hundreds of canvases would be slow to show. */
  build(layers, words, orders) {
    this.parts = new Map();
    this.order = chooser(words.order, orders.map((order) => [order, words[`order_${order}`]]), (order) => this.change({ order }));
    this.tools.replaceChildren(this.order);
    const blocks = [...new Set(layers.map((layer) => layer.kind))].map((kind) => {
      const own = layers.filter((layer) => layer.kind === kind);
      const numbers = own.map((layer) => layer.heads).reduce((a, b) => (b.length > a.length ? b : a));
      const rows = own.flatMap(({ layer, heads }) => {
        const buttons = heads.map((head) => {
          const name = `${words[kind]} · ${say(words.layer_head, { layer, head })}`;
          const marks = { title: name, "aria-label": name, "data-kind": kind, "data-layer": layer, "data-head": head };
          return this.keep([placeOf({ kind, layer, head })], button("", () => this.choose({ kind, layer, head }), marks));
        });
        const style = `width: ${(100 * heads.length) / numbers.length}%`;
        return [el("small", {}, layer), el("div", { style }, this.keep([kind, layer], el("canvas")), buttons)];
      });
      const top = [el("small", {}, words.layer_short), el("div", {}, numbers.map((head) => el("small", {}, head)))];
      const title = el("h3", {}, words[kind], el("small", {}, `${words.head} →`));
      const style = `--across: ${numbers.length}; --down: ${own.length}`;
      return el("section", { style }, title, el("div", { class: "vt-thumbnails" }, top, rows));
    });
    this.blocks.replaceChildren(...blocks);
  }

  keep(place, node) {
    this.parts.set(place.join(), node);
    return node;
  }

  /** `scores` has a label and each score for every head, in the order of the layers. */
  arrange(order, scores, words) {
    const arranged = JSON.stringify([order, scores?.link, scores?.pair]);
    if (arranged === this.arranged) return;
    const ranked = order !== "layers" && order !== "labels";
    const heads = this.layers.flatMap(({ kind, layer, heads, levels }) => heads.map((head, slot) => ({ kind, layer, head, levels, slot })));
    heads.forEach((head, i) => Object.assign(head, { label: scores?.label[i], score: scores?.[order]?.[i] ?? null }));
    if (order === "labels" || this.labelled) for (const head of heads) this.parts.get(placeOf(head)).dataset.sign = (order === "labels" && SIGNS[head.label]) || "";
    Object.assign(this, { arranged, labelled: order === "labels" });
    this.order.value = order;
    this.blocks.hidden = ranked;
    this.note.hidden = order === "layers";
    this.ranking.node.hidden = !ranked;
    const best = heads.filter(({ score }) => ranked && score !== null).sort((a, b) => b.score - a.score).slice(0, LISTED);
    this.ranking.draw(best, words, ({ levels, slot }) => this.paint(el("canvas"), levels, slot, 1));
    this.ranking.node.scrollTop = 0;
    if (order === "labels") {
      const present = Object.keys(SIGNS).filter((name) => scores.label.includes(name));
      this.note.replaceChildren(...(present.length ? present.map((name) => el("span", {}, el("i", { "data-sign": SIGNS[name] }), words[`score_${name}`])) : [words.no_labels]));
    } else if (ranked) {
      const probed = scores.probed && (order === "duplicate" || order === "induction");
      this.note.textContent = [say(words[`means_${order}`], scores.pair ?? {}), probed && words.probed, !best.length && words.no_scores].filter(Boolean).join(" ");
    }
  }

  paint(canvas, levels, first, heads) {
    const [, height, width] = levels.sizes;
    const zoom = Math.ceil(PIXELS / width); // so that the gutter can be narrower than a cell
    const gutter = Math.round(GUTTER * zoom * width);
    const pitch = zoom * width + 2 * gutter;
    const image = new ImageData(heads * pitch, height);
    const pixels = new Uint32Array(image.data.buffer);
    for (let head = 0, at = first * height * width; head < heads; head++) {
      for (let y = 0; y < height; y++) {
        let to = (y * heads + head) * pitch + gutter;
        for (let x = 0; x < width; x++, at++) {
          for (let i = 0; i < zoom; i++) pixels[to++] = this.colours[levels.values[at]];
        }
      }
    }
    Object.assign(canvas, { width: image.width, height });
    canvas.getContext("2d", { willReadFrequently: true }).putImageData(image, 0, 0);
    return canvas;
  }

  mark(view) {
    this.marked?.removeAttribute("aria-current");
    this.marked = this.parts.get(placeOf(view));
    this.marked.setAttribute("aria-current", "true");
    this.ranking.mark(view);
  }
}
