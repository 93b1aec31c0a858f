// What lies over the heatmap's colours: gaps between cells, hatching on masked ones, and the numbers.

import { isMasked, written } from "./numbers.js";

const DARK_FROM = 0.55; // of the scale; past it, a number is written in white

function hatching(context) {
  const tile = Object.assign(document.createElement("canvas"), { width: 8, height: 8 });
  const pen = tile.getContext("2d");
  pen.fillStyle = "rgba(128, 128, 136, 0.1)";
  pen.fillRect(0, 0, 8, 8);
  pen.strokeStyle = "rgba(128, 128, 136, 0.4)";
  pen.stroke(new Path2D("M0 8L8 0M-1 1L1 -1M7 9L9 7"));
  return context.createPattern(tile, "repeat");
}

export function writeCells(canvas, { head, stage, box, grid }, fontFamily) {
  const { firstKey, firstQuery, columns, rows, across, down } = grid;
  Object.assign(canvas, { width: box.width * devicePixelRatio, height: box.height * devicePixelRatio });
  const context = canvas.getContext("2d");
  context.scale(devicePixelRatio, devicePixelRatio);
  const { color, outlineColor: page } = getComputedStyle(canvas);
  const valuesOf = (row) => head.stages[stage].row(firstQuery + row).subarray(firstKey, firstKey + columns);

  context.fillStyle = hatching(context);
  for (let row = 0; row < rows; row++) {
    const values = valuesOf(row);
    for (let start = 0, end = 0; start < columns; start = ++end) {
      while (isMasked(values[end])) end++;
      if (end > start) context.fillRect(start * across, row * down, (end - start) * across, down);
    }
  }

  if (Math.min(across, down) < 9) return;
  const gap = Math.min(across, down) > 24 ? 2 : 1;
  context.fillStyle = page;
  for (let i = 1; i < columns; i++) context.fillRect(Math.round(i * across - gap / 2), 0, gap, box.height);
  for (let i = 1; i < rows; i++) context.fillRect(0, Math.round(i * down - gap / 2), box.width, gap);

  const { zmax } = head.maps[stage];
  const digits = zmax >= 10 ? 1 : 2;
  const size = Math.min(across / (stage === "weights" ? 2.5 : 3), down * 0.6, Math.max(18, across / 4));
  if (size < 10) return;
  Object.assign(context, { font: `500 ${size}px ${fontFamily}`, textAlign: "center", textBaseline: "middle" });
  for (let row = 0; row < rows; row++) {
    valuesOf(row).forEach((value, column) => {
      if (isMasked(value) && stage === "weights") return;
      context.fillStyle = Math.abs(value) > DARK_FROM * zmax ? "#fff" : color;
      context.globalAlpha = stage === "weights" && value < 0.05 ? 0.6 : 1;
      context.fillText(written(value, digits), (column + 0.5) * across, (row + 0.5) * down + 1);
    });
  }
}
