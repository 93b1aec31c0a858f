// Building elements. Children are nodes or plain text, so a user's text is never read as markup.

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node[name] = value;
    else if (value !== undefined) node.setAttribute(name, value);
  }
  node.append(...children.flat().filter((child) => child || child === 0));
  return node;
}

export const el = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export const button = (label, onclick, attributes = {}) => el("button", { type: "button", onclick, ...attributes }, label);

/** A drop-down list of [value, label] pairs. */
export const chooser = (name, options, choose) =>
  el("select", { "aria-label": name, onchange: ({ target }) => choose(target.value) }, options.map(([value, label]) => el("option", { value }, label)));

/** Put details into a phrase's {gaps}. */
export const say = (phrase, details) => phrase.replace(/\{(\w+)\}/g, (_, name) => details[name]);

const ruler = document.createElement("canvas").getContext("2d");

/** The width in pixels of the widest text. */
export function widest(texts, font) {
  ruler.font = font;
  return Math.max(...texts.map((text) => ruler.measureText(text).width));
}

/** Put a script or a style sheet into the page, and wait for it. */
export const loaded = (node) => new Promise((onload, onerror) => document.head.append(Object.assign(node, { onload, onerror })));

/** Other charts on the page also set window.Plotly, so take ours the moment it has run. */
export const loadPlotly = (src) => loaded(el("script", { src })).then(() => window.Plotly);
