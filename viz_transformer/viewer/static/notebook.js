// The viewer as a Jupyter widget. One widget may be shown twice, so each showing signs its requests.

import { el, loadPlotly } from "./dom.js";
import { unpack } from "./unpacking.js";
import { Viewer } from "./viewer.js";

const PLOTLY = Symbol.for("viz_transformer.plotly"); // loaded once for all the viewers of a page

function render({ model, el: parent }) {
  const from = crypto.getRandomValues(new Uint32Array(1))[0];
  const reading = el("div");
  const host = el("div", { class: "vt-notebook" }, reading);
  parent.append(host);
  let viewer;
  const receive = async (reply, [data, plotly]) => {
    if (reply.to !== from) return;
    if (plotly) window[PLOTLY] ??= loadPlotly(URL.createObjectURL(new Blob([plotly], { type: "text/javascript" })));
    if (reply.reading) reading.innerHTML = reply.reading; // Python has escaped the user's text
    viewer ??= new Viewer(host, await window[PLOTLY], (request) => model.send({ ...request, from }));
    viewer.show(unpack(new Uint8Array(data.buffer, data.byteOffset, data.byteLength)));
  };
  model.on("msg:custom", receive);
  model.send({ from, view: {}, receipt: null, opening: true, plotly: !window[PLOTLY] });
  return () => {
    model.off("msg:custom", receive);
    viewer?.destroy();
  };
}

export default { render };
