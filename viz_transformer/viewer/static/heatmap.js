// The chosen head as a Plotly heatmap. The pointer is followed here: Plotly's own hover waits 50 ms.

import { writeCells } from "./cells.js";
import { el, widest } from "./dom.js";
import { formOf } from "./head.js";
import { Labels } from "./labels.js";

const ZOOM_FROM = 20; // tokens on a side
const SMALLEST = 0.72; // of the usual type, for a label
const CLICK_SLACK = 5; // pixels that a click may move before it is a drag
const CONFIG = { displayModeBar: false, typesetMath: false, showTips: false, doubleClick: false };
const CLEAR = "rgba(0,0,0,0)";

export const zooms = (head) => !head.fixed && Math.max(head.queries.length, head.keys.length) >= ZOOM_FROM;

export class Heatmap {
  plot = el("div", { class: "vt-plot" });
  cells = el("canvas", { class: "vt-cells" });
  marks = ["row", "column", "cell", "pin"].map((name) => el("div", { class: `vt-mark-${name}` }));
  queries = new Labels("queries", "top");
  keys = new Labels("keys", "left");
  area = el("div", { class: "vt-area" }, this.cells, this.marks);
  box = el("div", { class: "vt-box" }, this.plot, this.area, this.keys.node, this.queries.node);
  node = el("div", { class: "vt-canvas" }, this.box);

  constructor(Plotly, { preview, change }) {
    Object.assign(this, { Plotly, change });
    this.box.onpointermove = (event) => preview(this.cellAt(event));
    this.box.onpointerleave = () => preview(null);
    this.box.addEventListener("pointerdown", (down) => {
      // While a button is held, Plotly covers the page, so the release does not come to this node.
      const release = (up) => {
        const still = Math.hypot(up.clientX - down.clientX, up.clientY - down.clientY) < CLICK_SLACK;
        if (still && down.button === 0 && this.cellAt(down)) change(this.cellAt(down));
      };
      window.addEventListener("pointerup", release, { once: true });
    });
  }

  /** `room` is the size and the type of the space to fill. */
  draw(head, view, words, room) {
    const [top, bottom, left, right] = head.window(view);
    const shape = [head.run, head.kind, head.queries.length, head.keys.length, view.zoom, formOf(head), words.key_axis, ...Object.values(room)].join();
    this.head = head;
    if (shape !== this.shape) this.arrange({ top, left, rows: bottom - top + 1, columns: right - left + 1 }, words, room);
    this.shape = shape;

    const { z, x0, dx, y0, dy } = head.pictureFor(view);
    const numbers = { z: Array.from({ length: z.sizes[0] }, (_, i) => z.row(i)), x0, dx, y0, dy, hoverinfo: "skip" };
    const axis = (from, to) => ({ range: [from, to], visible: false, fixedrange: !zooms(head) });
    const layout = {
      width: Math.max(10, this.grid.width),
      height: Math.max(10, this.grid.height),
      minreducedwidth: 2,
      minreducedheight: 2,
      margin: { l: 0, r: 0, t: 0, b: 0 },
      xaxis: axis(left - 0.5, right + 0.5),
      yaxis: axis(bottom + 0.5, top - 0.5),
      paper_bgcolor: CLEAR,
      plot_bgcolor: CLEAR,
      hovermode: false,
    };
    this.Plotly.react(this.plot, [{ ...head.style(view), ...numbers }], layout, CONFIG);
    this.listen();
    writeCells(this.cells, { z, block: dx, whole: !head.picture }, this.grid, head.fixed ? "weights" : view.stage, head.style(view).zmax, room);
  }

  /** Leave the labels their room, and fill the rest with cells that are near to square. */
  arrange({ top, left, rows, columns }, words, { width, height, fontSize, fontFamily }) {
    const { rowLabels, keyLabels, predicts } = this.head;
    const longest = Math.max(rows, columns);
    const size = fontSize * (longest <= 8 ? 1.2 : longest <= 16 ? 1.05 : 0.9);
    const font = `${size}px ${fontFamily}`;
    const title = 1.7 * fontSize;
    const before = Math.min(width * 0.45, title + widest(rowLabels.slice(top, top + rows), font) + 10);
    const keyWidth = widest(keyLabels.slice(left, left + columns), font);
    const widestCell = 4.6 * size;
    const across = Math.min((width - before - 6) / columns, widestCell);
    const upright = keyWidth <= Math.max(across - 4, size * 1.05);
    const above = Math.min(height * 0.3, title + 8 + (upright ? size * 1.2 : keyWidth));
    const down = Math.min((height - above - 4) / rows, Math.max(across * 1.3, rows > 64 ? 0 : size * 1.8), widestCell);

    const grid = { top, left, rows, columns, width: Math.floor(across * columns), height: Math.floor(down * rows) };
    this.grid = { ...grid, across: grid.width / columns, down: grid.height / rows };
    const x = Math.floor(before + (width - before - grid.width) / 2);
    const y = Math.floor(above + (height - above - grid.height) / 2);
    this.box.style.cssText = `left: ${x}px; top: ${y}px; width: ${grid.width}px; height: ${grid.height}px; --before: ${before}px; --over: ${above}px`;
    const rowTitle = predicts ? words.query_predicts_axis : words.query_axis;
    // Somewhat smaller type is better than leaving every other token out.
    const fitted = (cell) => (cell / 1.09 >= SMALLEST * fontSize ? Math.min(size, cell / 1.09) : size);
    this.queries.draw(rowLabels, { first: top, count: rows, cell: this.grid.down, size: fitted(this.grid.down), title: rowTitle });
    this.keys.draw(keyLabels, { first: left, count: columns, cell: this.grid.across, size: fitted(this.grid.across), title: words.key_axis, upright });
  }

  listen() {
    if (this.listening) return;
    this.listening = true;
    const cells = (range, count) => range.map((end) => Math.min(count - 1, Math.max(0, Math.round(end)))).sort((a, b) => a - b);
    this.plot.on("plotly_relayout", () => {
      const { xaxis, yaxis } = this.plot.layout;
      this.change({ zoom: [...cells(yaxis.range, this.head.queries.length), ...cells(xaxis.range, this.head.keys.length)] });
    });
    this.plot.on("plotly_doubleclick", () => this.change({ zoom: null }));
  }

  cellAt({ clientX, clientY }) {
    const corner = this.box.getBoundingClientRect();
    const { top, left, rows, columns, across, down } = this.grid;
    const [column, row] = [Math.floor((clientX - corner.left) / across), Math.floor((clientY - corner.top) / down)];
    const inside = column >= 0 && column < columns && row >= 0 && row < rows;
    return inside ? { query: top + row, key: left + column } : null;
  }

  /** Outline the cell that the arithmetic is about, with its row and column, and the pinned one. */
  mark(cell, pinned) {
    const { top, left, across, down } = this.grid;
    const x = ({ key }) => `left: ${(key - left) * across}px; width: ${Math.max(across, 1.5)}px;`;
    const y = ({ query }) => `top: ${(query - top) * down}px; height: ${Math.max(down, 1.5)}px;`;
    const styles = [y(cell), x(cell), x(cell) + y(cell), pinned ? x(pinned) + y(pinned) : "display: none"];
    this.marks.forEach((mark, i) => (mark.style.cssText = styles[i]));
    this.queries.mark(cell.query);
    this.keys.mark(cell.key);
  }

  destroy() {
    this.Plotly.purge(this.plot);
  }
}
