// The chosen head as a Plotly heatmap. The pointer is followed here: Plotly's own hover waits 50 ms.

import { writeCells } from "./cells.js";
import { el, widest } from "./dom.js";

const ZOOM_FROM = 20; // tokens on a side
const CLICK_SLACK = 5; // pixels that a click may move before it is a drag
const CONFIG = { displayModeBar: false, typesetMath: false, showTips: false, doubleClick: false };

const unescaped = (text) => text.replaceAll("&lt;", "<").replaceAll("&gt;", ">").replaceAll("&amp;", "&");

/** As many of an axis's labels as fit side by side in the part that is in sight. */
function ticks({ tickvals, ticktext }, range, pixels, lineHeight) {
  const stride = Math.ceil((Math.abs(range[1] - range[0]) * lineHeight) / pixels);
  const shown = (_, i) => i % stride === 0;
  return { tickvals: tickvals.filter(shown), ticktext: ticktext.filter(shown) };
}

export class Heatmap {
  plot = el("div", { class: "vt-plot" });
  cells = el("canvas", { class: "vt-cells" });
  marks = ["row", "column", "cell", "pin"].map((name) => el("div", { class: `vt-mark-${name}` }));
  area = el("div", { class: "vt-area" }, this.cells, this.marks);
  node = el("div", { class: "vt-canvas" }, this.plot, this.area);

  constructor(Plotly, { preview, pin }) {
    this.Plotly = Plotly;
    this.node.onpointermove = (event) => preview(this.cellAt(event));
    this.node.onpointerleave = () => preview(null);
    this.node.addEventListener("pointerdown", (down) => {
      // While a button is held, Plotly covers the page, so the release does not come to this node.
      const release = (up) => {
        const still = Math.hypot(up.clientX - down.clientX, up.clientY - down.clientY) < CLICK_SLACK;
        if (still && down.button === 0 && this.cellAt(down)) pin(this.cellAt(down));
      };
      window.addEventListener("pointerup", release, { once: true });
    });
  }

  zooms(head) {
    return Math.max(head.queries.length, head.keys.length) >= ZOOM_FROM;
  }

  draw(head, stage) {
    const { xaxis, yaxis } = head.layout;
    const sameTokens = this.head?.id === head.id;
    Object.assign(this, { head, stage });
    if (!sameTokens) this.ranges = { x: xaxis.range, y: yaxis.range };

    const { fontSize, fontFamily } = getComputedStyle(this.node);
    const longest = Math.max(head.queries.length, head.keys.length);
    const size = parseFloat(fontSize) * (longest <= 8 ? 1.2 : longest <= 16 ? 1.05 : 0.9);
    const { width, height } = this.node.getBoundingClientRect();
    const { box, angle } = this.arrange(width, height, size, `${size}px ${fontFamily}`);
    this.box = box;

    const axis = (whole, range, pixels) => ({
      ...whole,
      ...ticks(whole, range, pixels, size * 1.1),
      range: [...range],
      fixedrange: !this.zooms(head),
      ticklabelstandoff: 4,
      title: { ...whole.title, font: { ...whole.title.font, size: parseFloat(fontSize), weight: 600 } },
    });
    const layout = {
      width,
      height,
      margin: { l: box.left, t: box.top, r: width - box.left - box.width, b: height - box.top - box.height },
      xaxis: { ...axis(xaxis, this.ranges.x, box.width), tickangle: angle },
      yaxis: axis(yaxis, this.ranges.y, box.height),
      font: { size, family: fontFamily },
      paper_bgcolor: "rgba(0,0,0,0)",
      plot_bgcolor: "rgba(0,0,0,0)",
      hovermode: false,
    };
    this.Plotly.react(this.plot, [{ ...head.maps[stage] }], layout, CONFIG);
    this.listen();
    for (const [side, pixels] of Object.entries(box)) this.area.style[side] = `${pixels}px`;
    writeCells(this.cells, this, fontFamily);
  }

  /** Leave the labels their room, and fill the rest with cells that are near to square. */
  arrange(width, height, size, font) {
    const { xaxis, yaxis } = this.head.layout;
    const [rows, columns] = [yaxis.ticktext.length, xaxis.ticktext.length];
    const title = 2.1 * size;
    const left = Math.min(width / 2, title + widest(yaxis.ticktext.map(unescaped), font) + 4);
    const keyWidth = widest(xaxis.ticktext.map(unescaped), font);
    const across = Math.min((width - left - 6) / columns, 4.6 * size);
    const angle = keyWidth <= Math.max(across - 4, size * 1.05) ? 0 : -90;
    const top = Math.min(height / 3, title + 4 + (angle ? keyWidth : size * 1.2));
    const down = Math.min((height - top - 6) / rows, Math.max(across * 1.3, size * 1.8), 4.6 * size);
    const spare = { x: width - left - across * columns, y: height - top - down * rows };
    const box = { left: left + spare.x / 2, top: top + spare.y / 2, width: across * columns, height: down * rows };
    for (const side in box) box[side] = Math.floor(box[side]);
    return { box, angle };
  }

  listen() {
    if (this.listening) return;
    this.listening = true;
    const zoomTo = (x, y) => {
      this.ranges = { x, y };
      this.draw(this.head, this.stage);
      this.mark(...this.marked);
    };
    // Zoom to whole cells.
    const whole = (range) => range.map((end, i) => (end < range[1 - i] ? Math.round(end) - 0.5 : Math.round(end) + 0.5));
    const inside = (range, count) => whole(range.map((end) => Math.min(count - 0.51, Math.max(-0.49, end))));
    this.plot.on("plotly_relayout", () => {
      const { xaxis, yaxis } = this.plot.layout;
      zoomTo(inside(xaxis.range, this.head.keys.length), inside(yaxis.range, this.head.queries.length));
    });
    this.plot.on("plotly_doubleclick", () => zoomTo(this.head.layout.xaxis.range, this.head.layout.yaxis.range));
  }

  /** The first row and column in sight, how many there are, and a cell's size in pixels. */
  get grid() {
    const { x, y } = this.ranges;
    const [columns, rows] = [x[1] - x[0], y[0] - y[1]];
    const [across, down] = [this.box.width / columns, this.box.height / rows];
    return { firstKey: x[0] + 0.5, firstQuery: y[1] + 0.5, columns, rows, across, down };
  }

  cellAt({ clientX, clientY }) {
    const { left, top } = this.area.getBoundingClientRect();
    const { firstKey, firstQuery, columns, rows, across, down } = this.grid;
    const [column, row] = [Math.floor((clientX - left) / across), Math.floor((clientY - top) / down)];
    const inside = column >= 0 && column < columns && row >= 0 && row < rows;
    return inside ? { query: firstQuery + row, key: firstKey + column } : null;
  }

  /** Outline the cell that the arithmetic is about, with its row and column, and the pinned one. */
  mark(cell, pinned) {
    this.marked = [cell, pinned];
    const { firstKey, firstQuery, across, down } = this.grid;
    const x = ({ key }) => `left: ${(key - firstKey) * across}px; width: ${across}px;`;
    const y = ({ query }) => `top: ${(query - firstQuery) * down}px; height: ${down}px;`;
    const styles = [y(cell), x(cell), x(cell) + y(cell), pinned ? x(pinned) + y(pinned) : "display: none"];
    this.marks.forEach((mark, i) => (mark.style.cssText = styles[i]));
  }

  destroy() {
    this.Plotly.purge(this.plot);
  }
}
