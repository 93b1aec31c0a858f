// The viewer in an exported HTML file, which holds every head and so answers its own requests.

import { unpack } from "./unpacking.js";
import { Viewer } from "./viewer.js";

function decoded(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return bytes;
}

export function start() {
  const { heads, ...common } = unpack(decoded(document.getElementById("data").textContent));
  const parent = document.querySelector("main");
  const answer = ({ view, receipt }) => {
    const head = heads.find((head) => ["kind", "layer", "head"].every((name) => head[name] === view[name]));
    const stage = head.offered.includes(view.stage) ? view.stage : "weights";
    const zoom = view.zoom?.[1] < head.queries.length && view.zoom[3] < head.keys.length ? view.zoom : null;
    viewer.show({ ...common, head, view: { ...view, stage, zoom }, receipt });
  };
  const viewer = new Viewer(parent, window.Plotly, answer);
  viewer.fillFrom(parent.offsetTop);
  answer(common);
}
