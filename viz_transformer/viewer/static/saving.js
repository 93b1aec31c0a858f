// Any figure as an SVG or PNG file. It is redrawn from the page, so it has the page's own labels and fonts.

import { button, el, svg } from "./dom.js";

const SHARPNESS = 3; // pixels of a picture to one of the page
const MARGIN = 12;
const CONTROLS = ".vt-save, .vt-tools, .vt-controls, .vt-hint, .vt-lit, .vt-line, footer button, .vt-stages [aria-pressed=false]";
const PAINT = ["fill", "stroke", "stroke-width", "stroke-dasharray", "stroke-linecap", "opacity", "font-size", "font-weight", "dominant-baseline"];
const FONTS = "'Source Sans', 'Segoe UI', Helvetica, Arial, 'PingFang SC', 'Microsoft YaHei', 'Noto Sans CJK SC', sans-serif";

const pen = el("canvas", { width: 1, height: 1 }).getContext("2d", { willReadFrequently: true });

/** Any CSS colour in the plain form that drawing programs read. */
function paint(colour) {
  pen.clearRect(0, 0, 1, 1);
  pen.fillStyle = colour;
  pen.fillRect(0, 0, 1, 1);
  const [r, g, b, a] = pen.getImageData(0, 0, 1, 1).data;
  return { fill: `rgb(${r},${g},${b})`, "fill-opacity": (a / 255).toFixed(3) };
}

const place = ({ x, y, width, height }) => ({ x, y, width, height });
const overlaps = (a, b) => a.right > b.left + 1 && a.left < b.right - 1 && a.bottom > b.top + 1 && a.top < b.bottom - 1;

/** The characters of a text node that are in sight, in one run for each line. */
function runsOf(node, along, clip) {
  const [range, runs] = [new Range(), []];
  for (const { segment, index } of new Intl.Segmenter().segment(node.data)) {
    range.setStart(node, index);
    range.setEnd(node, index + segment.length);
    const [box, last] = [range.getBoundingClientRect(), runs.at(-1)];
    if (!overlaps(box, clip)) continue;
    const sameLine = last && Math.abs(along ? box.left - last.left : box.top - last.top) < 2;
    const run = sameLine ? last : runs[runs.push({ text: "", left: box.left, top: box.top, right: box.right, bottom: box.bottom }) - 1];
    Object.assign(run, { text: run.text + segment, top: Math.min(run.top, box.top), right: Math.max(run.right, box.right), bottom: Math.max(run.bottom, box.bottom) });
  }
  return runs;
}

const label = (text, x, y, { fontSize, fontWeight, color }, more) =>
  svg("text", { x, y, dy: "0.35em", "text-anchor": "middle", "font-size": fontSize, "font-weight": fontWeight, ...paint(color), ...more }, text);

function texts(node, clip) {
  const style = getComputedStyle(node.parentElement);
  const [vertical, turned] = [style.writingMode !== "horizontal-tb", new DOMMatrix(style.transform).b < -0.5];
  return runsOf(node, vertical || turned, clip).map(({ text, left, top, right, bottom }) => {
    const [x, y] = [(left + right) / 2, (top + bottom) / 2];
    // Another machine's font may be wider.
    const fit = { textLength: vertical || turned ? bottom - top : right - left, lengthAdjust: "spacingAndGlyphs" };
    const sideways = turned || (vertical && !/\p{Script=Han}/u.test(text));
    if (vertical && !sideways && text.length > 1) return label(text, x, y, style, { dy: 0, style: "writing-mode: vertical-rl" });
    return label(text, x, y, style, { ...(text.length > 1 && fit), transform: sideways ? `rotate(${turned ? -90 : 90} ${x} ${y})` : undefined });
  });
}

function drawing(node, box) {
  const copy = node.cloneNode(true);
  const originals = node.querySelectorAll("*");
  copy.querySelectorAll("*").forEach((part, i) => {
    const style = getComputedStyle(originals[i]);
    part.style.removeProperty("vector-effect"); // or lines would not grow with the picture
    for (const name of PAINT) if (!style.getPropertyValue(name).startsWith("url")) part.style.setProperty(name, style.getPropertyValue(name));
  });
  for (const [name, value] of Object.entries(place(box))) copy.setAttribute(name, value);
  copy.removeAttribute("style");
  return copy;
}

function shapesOf(node, clip) {
  if (node.nodeType === Node.TEXT_NODE) return node.data.trim() ? texts(node, clip) : [];
  if (!node.checkVisibility() || node.matches(CONTROLS)) return [];
  const [box, style] = [node.getBoundingClientRect(), getComputedStyle(node)];
  if (box.width && box.height && !overlaps(box, clip)) return [];
  if (node instanceof SVGSVGElement) return [drawing(node, box)];
  if (node instanceof HTMLCanvasElement) {
    const href = (node.sharper?.(SHARPNESS) ?? node).toDataURL();
    return [svg("image", { ...place(box), href, preserveAspectRatio: "none" })];
  }
  const ground = paint(style.backgroundColor);
  const back = Number(ground["fill-opacity"]) ? [svg("rect", { ...place(box), rx: parseFloat(style.borderTopLeftRadius), ...ground })] : [];
  if (node instanceof HTMLInputElement) return [...back, label(node.value, box.x + box.width / 2, box.y + box.height / 2, style)];
  const inside = [...node.childNodes].flatMap((child) => shapesOf(child, style.overflow === "visible" ? clip : box));
  return [...back, ...inside];
}

/** A heatmap is an image with a pixel for each cell, which drawing programs would blur as they stretch it. */
async function enlarge(image) {
  const source = el("img", { src: image.href.baseVal });
  await source.decode();
  const [width, height] = ["width", "height"].map((side) => Math.ceil(SHARPNESS * image.getAttribute(side)));
  const context = Object.assign(el("canvas", { width, height }).getContext("2d"), { imageSmoothingEnabled: false });
  context.drawImage(source, 0, 0, width, height);
  image.href.baseVal = context.canvas.toDataURL();
}

async function save(node, name, format) {
  const box = node.getBoundingClientRect();
  const area = { x: box.x - MARGIN, y: box.y - MARGIN, width: Math.ceil(box.width + 2 * MARGIN), height: Math.ceil(box.height + 2 * MARGIN) };
  const page = svg("rect", { ...area, ...paint(getComputedStyle(node).getPropertyValue("--page")) });
  const frame = { viewBox: Object.values(area).join(" "), width: area.width, height: area.height, "font-family": FONTS, style: "white-space: pre" };
  const figure = svg("svg", frame, page, shapesOf(node, box));
  await Promise.all(Array.from(figure.querySelectorAll("image"), enlarge));
  const markup = new XMLSerializer().serializeToString(figure);
  let file = new Blob(['<?xml version="1.0" encoding="UTF-8"?>\n', markup], { type: "image/svg+xml" });
  if (format === "png") {
    const image = el("img", { src: URL.createObjectURL(file) });
    await image.decode();
    const canvas = el("canvas", { width: SHARPNESS * area.width, height: SHARPNESS * area.height });
    canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
    URL.revokeObjectURL(image.src);
    file = await new Promise((done) => canvas.toBlob(done));
  }
  el("a", { href: URL.createObjectURL(file), download: `${name}.${format}` }).click();
}

/** Put PNG and SVG buttons in a corner of `node`. `name()` gives the file's name. */
export function saveable(node, name) {
  const formats = ["png", "svg"].map((format) => button(`↓ ${format.toUpperCase()}`, () => save(node, name(), format), { "data-format": format }));
  node.classList.add("vt-saveable");
  node.append(el("div", { class: "vt-save" }, formats));
  return node;
}
