// The viewer as a Streamlit component.

import { el, loadPlotly, loaded } from "./dom.js";
import { unpack } from "./unpacking.js";
import { Viewer } from "./viewer.js";

const beside = (name) => new URL(name, import.meta.url);
const styles = loaded(el("link", { rel: "stylesheet", href: beside("viewer.css") }));
const [Plotly] = await Promise.all([loadPlotly(beside("plotly.min.js")), styles]);
const viewers = new WeakMap();

export default function render({ data, parentElement, setTriggerValue }) {
  if (!viewers.has(parentElement)) viewers.set(parentElement, new Viewer(parentElement, Plotly));
  const viewer = viewers.get(parentElement);
  viewer.request = (request) => setTriggerValue("request", request);
  viewer.fillFrom(parentElement.getBoundingClientRect().top + parentElement.closest("[data-testid=stMain]").scrollTop);
  viewer.show(unpack(data));
  return () => {
    viewer.destroy();
    viewers.delete(parentElement);
  };
}
