// A thumbnail of every head: one block for each kind of attention, one row for each layer.

import { button, el, say } from "./dom.js";

const MASKED = 255;
const REST = 50; // ms
const PIXELS = 32; // across a thumbnail, at least
const GUTTER = 0.06; // of its width, on each side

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
  node = el("div", { class: "vt-overview" });

  /** `choose(head)` is called on a click, and `approach(head)` once the pointer has rested on a thumbnail. */
  constructor(choose, approach) {
    this.choose = choose;
    this.node.onpointerover = this.node.onpointerleave = ({ target: { dataset } }) => {
      clearTimeout(this.resting);
      const head = { kind: dataset.kind, layer: Number(dataset.layer), head: Number(dataset.head) };
      if (head.kind) this.resting = setTimeout(approach, REST, head);
    };
  }

  draw({ id, text, layers, colorscale }, words) {
    if (id === this.id && words.head === this.headWord) return;
    const shape = JSON.stringify([words.head, layers.map(({ kind, layer, heads }) => [kind, layer, heads])]);
    if (shape !== this.shape) this.build(layers, words);
    Object.assign(this, { id, shape, headWord: words.head });
    this.colours ??= palette(colorscale);
    for (const layer of layers) this.paint(layer);
    Object.assign(this.node.dataset, { testid: "overview", text });
  }

  /** A layer is one canvas with its heads' buttons over it: hundreds of canvases would be slow to show. */
  build(layers, words) {
    this.parts = new Map();
    const blocks = [...new Set(layers.map((layer) => layer.kind))].map((kind) => {
      const own = layers.filter((layer) => layer.kind === kind);
      const numbers = own.map((layer) => layer.heads).reduce((a, b) => (b.length > a.length ? b : a));
      const rows = own.flatMap(({ layer, heads }) => {
        const buttons = heads.map((head) => {
          const name = `${words[kind]} · ${say(words.layer_head, { layer, head })}`;
          const marks = { title: name, "aria-label": name, "data-kind": kind, "data-layer": layer, "data-head": head };
          return this.keep([kind, layer, head], button("", () => this.choose({ kind, layer, head }), marks));
        });
        const style = `width: ${(100 * heads.length) / numbers.length}%`;
        return [el("small", {}, layer), el("div", { style }, this.keep([kind, layer], el("canvas")), buttons)];
      });
      const top = [el("small", {}, words.layer_short), el("div", {}, numbers.map((head) => el("small", {}, head)))];
      const title = el("h3", {}, words[kind], el("small", {}, `${words.head} →`));
      const style = `--across: ${numbers.length}; --down: ${own.length}`;
      return el("section", { style }, title, el("div", { class: "vt-thumbnails" }, top, rows));
    });
    this.node.replaceChildren(...blocks);
  }

  keep(place, node) {
    this.parts.set(place.join(), node);
    return node;
  }

  paint({ kind, layer, levels }) {
    const [heads, height, width] = levels.sizes;
    const zoom = Math.ceil(PIXELS / width); // so that the gutter can be narrower than a cell
    const gutter = Math.round(GUTTER * zoom * width);
    const pitch = zoom * width + 2 * gutter;
    const image = new ImageData(heads * pitch, height);
    const pixels = new Uint32Array(image.data.buffer);
    for (let head = 0, at = 0; head < heads; head++) {
      for (let y = 0; y < height; y++) {
        let to = (y * heads + head) * pitch + gutter;
        for (let x = 0; x < width; x++, at++) {
          for (let i = 0; i < zoom; i++) pixels[to++] = this.colours[levels.values[at]];
        }
      }
    }
    const canvas = Object.assign(this.parts.get([kind, layer].join()), { width: image.width, height });
    canvas.getContext("2d", { willReadFrequently: true }).putImageData(image, 0, 0);
  }

  mark({ kind, layer, head }) {
    this.marked?.removeAttribute("aria-current");
    this.marked = this.parts.get([kind, layer, head].join());
    this.marked.setAttribute("aria-current", "true");
  }
}
