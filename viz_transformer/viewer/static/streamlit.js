// The viewer, the comparison and the lessons' board as Streamlit components.

import { Board } from "./board.js";
import { Compare } from "./compare.js";
import { el, loadPlotly, loaded } from "./dom.js";
import { unpack } from "./unpacking.js";
import { Viewer } from "./viewer.js";

const beside = (name) => new URL(name, import.meta.url);
const styles = ["viewer.css", "questions.css", "board.css"].map((name) => loaded(el("link", { rel: "stylesheet", href: beside(name) })));
const [Plotly] = await Promise.all([loadPlotly(beside("plotly.min.js")), ...styles]);
const mounted = new WeakMap();

const component = (Kind) => ({ data, parentElement, setTriggerValue }) => {
  if (!mounted.has(parentElement)) mounted.set(parentElement, new Kind(parentElement, Plotly));
  const instance = mounted.get(parentElement);
  instance.request = (request) => setTriggerValue("request", request);
  instance.fillFrom?.(parentElement.getBoundingClientRect().top + parentElement.closest("[data-testid=stMain]").scrollTop);
  instance.show(unpack(data));
  return () => {
    instance.destroy();
    mounted.delete(parentElement);
  };
};

export const viewer = component(Viewer);
export const compare = component(Compare);
export const board = component(Board);
