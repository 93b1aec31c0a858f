// The same weights as lines between two rows of tokens: keys above, queries below.

import { el, svg, widest } from "./dom.js";

export const FAINTEST = 0.02; // weaker lines could not be seen, and a long sentence has thousands

export class Lines {
  node = el("div", { class: "vt-canvas vt-lines" });

  constructor({ preview, change }) {
    this.node.onpointermove = (event) => preview(this.cellAt(event));
    this.node.onpointerleave = () => preview(null);
    this.node.onclick = (event) => this.cellAt(event) && change(this.cellAt(event));
  }

  draw(head, _view, _words, room) {
    this.head = head;
    const { fontFamily } = room;
    const size = room.fontSize * 1.15;
    const [keys, queries] = [head.keyLabels, head.rowLabels];
    const width = Math.max(room.width, size * 1.2 * Math.max(keys.length, queries.length));
    const height = room.height - (width > room.width ? 18 : 4);

    const row = (labels, side, above) => {
      const step = width / labels.length;
      const longest = widest(labels, `600 ${size}px ${fontFamily}`);
      const level = longest < step - 2;
      const depth = 14 + (level ? size * 1.4 : longest);
      const y = above ? depth : height - depth;
      const x = (i) => (i + 0.5) * step;
      const texts = labels.map((label, i) => {
        const away = (above ? -1 : 1) * (level ? 8 + size / 2 : 8);
        // Vertical writing turns words on their side and keeps Chinese characters upright.
        const style = level ? "text-anchor: middle" : `writing-mode: vertical-rl; text-anchor: ${above ? "end" : "start"}`;
        return svg("text", { x: x(i), y: y + away, style, "font-size": size, [`data-${side}`]: i }, label);
      });
      return { x, y, texts };
    };
    const [top, bottom] = [row(keys, "key", true), row(queries, "query", false)];
    this.ends = ({ query, key }) => ({ x1: bottom.x(query), y1: bottom.y, x2: top.x(key), y2: top.y });

    this.fans = queries.map((_, query) => {
      const lines = Array.from(head.stages.weights.row(query), (weight, key) => {
        if (!(weight >= FAINTEST)) return null;
        const look = { "stroke-width": 1.5 + 7 * weight, "stroke-opacity": 0.1 + 0.9 * weight };
        return svg("line", { ...this.ends({ query, key }), ...look, "data-query": query, "data-key": key });
      });
      return svg("g", {}, lines);
    });
    this.chosen = svg("line", { class: "vt-chosen" });
    this.node.replaceChildren(svg("svg", { width, height }, this.fans, this.chosen, top.texts, bottom.texts));
  }

  /** A line is its cell. A token stands for its strongest line. */
  cellAt({ target }) {
    const { query, key } = target.dataset;
    if (query === undefined && key === undefined) return null;
    return { query: Number(query ?? this.head.strongestQuery(Number(key))), key: Number(key ?? this.head.strongestKey(Number(query))) };
  }

  mark(cell) {
    this.fans.forEach((fan, query) => fan.classList.toggle("vt-lit", query === cell.query));
    for (const [name, value] of Object.entries(this.ends(cell))) this.chosen.setAttribute(name, value);
  }
}
