// What lies over the heatmap's colours: gaps between cells, hatching on masked ones, and the numbers.

import { isMasked, written } from "./numbers.js";

const DARK_FROM = 0.55; // of the scale; past it, a number is written in white

let hatch;

function hatching(context) {
  const tile = Object.assign(document.createElement("canvas"), { width: 8, height: 8 });
  const pen = tile.getContext("2d");
  pen.fillStyle = "rgba(128, 128, 136, 0.1)";
  pen.fillRect(0, 0, 8, 8);
  pen.strokeStyle = "rgba(128, 128, 136, 0.4)";
  pen.stroke(new Path2D("M0 8L8 0M-1 1L1 -1M7 9L9 7"));
  return context.createPattern(tile, "repeat");
}

/** Each number of `z` stands for `block` cells a side. Unless it is `whole`, it starts at the first cell in sight. */
export function writeCells(canvas, { z, block, whole }, grid, stage, largest, { fontFamily, ink, page }) {
  const { top, left, width, height } = grid;
  const [rows, columns] = whole ? [grid.rows, grid.columns] : z.sizes;
  const [across, down] = [grid.across * block, grid.down * block];
  const valuesOf = (row) => (whole ? z.row(top + row).subarray(left, left + columns) : z.row(row));
  Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
  const context = canvas.getContext("2d");
  context.scale(devicePixelRatio, devicePixelRatio);

  for (let row = 0; row < rows; row++) {
    const values = valuesOf(row);
    for (let start = 0, end = 0; start < columns; start = ++end) {
      while (isMasked(values[end])) end++;
      if (end > start) context.rect(start * across, row * down, (end - start) * across, down);
    }
  }
  context.fillStyle = hatch ??= hatching(context);
  context.fill();

  if (Math.min(across, down) < 9) return;
  const gap = Math.min(across, down) > 24 ? 2 : 1;
  context.fillStyle = page;
  for (let i = 1; i < columns; i++) context.fillRect(Math.round(i * across - gap / 2), 0, gap, height);
  for (let i = 1; i < rows; i++) context.fillRect(0, Math.round(i * down - gap / 2), width, gap);

  const size = Math.min(across / (stage === "weights" ? 2.3 : 2.9), down * 0.6, Math.max(18, across / 4));
  if (size < 10) return;
  Object.assign(context, { font: `500 ${size}px ${fontFamily}`, textAlign: "center", textBaseline: "middle" });
  for (let row = 0; row < rows; row++) {
    valuesOf(row).forEach((value, column) => {
      if (isMasked(value) && stage === "weights") return;
      context.fillStyle = Math.abs(value) > DARK_FROM * largest ? "#fff" : ink;
      context.globalAlpha = stage === "weights" && Math.abs(value) < 0.05 * largest ? 0.6 : 1;
      context.fillText(written(value, largest >= 100 ? 0 : largest >= 10 ? 1 : 2), (column + 0.5) * across, (row + 0.5) * down + 1);
    });
  }
}
