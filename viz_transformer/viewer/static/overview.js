// A thumbnail of every head: one block for each kind of attention, one row for each layer.

import { button, el, say } from "./dom.js";
import { unpack } from "./numbers.js";

const MASKED = 255;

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

  constructor(choose) {
    this.choose = choose;
  }

  draw({ id, text, groups, colorscale }, words) {
    if (id === this.id && words.head === this.headWord) return;
    const shape = JSON.stringify([words.head, groups.map((group) => [group.kind, group.heads])]);
    if (shape !== this.shape) this.build(groups, words);
    Object.assign(this, { id, shape, headWord: words.head });
    this.colours ??= palette(colorscale);
    for (const group of groups) this.paint(group);
    Object.assign(this.node.dataset, { testid: "overview", text });
  }

  build(groups, words) {
    this.buttons = new Map();
    const blocks = groups.map(({ kind, heads }) => {
      const across = heads.at(-1)[1] + 1;
      const cells = [el("small", {}, words.layer_short)];
      for (let head = 0; head < across; head++) cells.push(el("small", {}, head));
      for (const [layer, head] of heads) {
        if (head === 0) cells.push(el("small", {}, layer));
        const name = `${words[kind]} · ${say(words.layer_head, { layer, head })}`;
        const marks = { title: name, "aria-label": name, "data-kind": kind, "data-layer": layer, "data-head": head };
        cells.push(button(el("canvas"), () => this.choose({ kind, layer, head }), marks));
        this.buttons.set(`${kind}/${layer}/${head}`, cells.at(-1));
      }
      const title = el("h3", {}, words[kind], el("small", {}, `${words.head} →`));
      return el("section", {}, title, el("div", { class: "vt-thumbnails", style: `--across: ${across}` }, cells));
    });
    this.node.replaceChildren(...blocks);
  }

  paint({ kind, heads, levels }) {
    const { row, sizes } = unpack(levels);
    const [, height, width] = sizes;
    const image = new ImageData(width, height);
    const pixels = new Uint32Array(image.data.buffer);
    heads.forEach(([layer, head], i) => {
      row(i).forEach((level, at) => (pixels[at] = this.colours[level]));
      const canvas = Object.assign(this.buttons.get(`${kind}/${layer}/${head}`).firstChild, { width, height });
      canvas.getContext("2d", { willReadFrequently: true }).putImageData(image, 0, 0);
    });
  }

  mark({ kind, layer, head }) {
    this.marked?.removeAttribute("aria-current");
    this.marked = this.buttons.get(`${kind}/${layer}/${head}`);
    this.marked.setAttribute("aria-current", "true");
  }
}
