// Mounts the viewer as a Streamlit component, and gives it the rest of the window's height.

import { el } from "./dom.js";
import { Viewer } from "./viewer.js";

const load = (tag, attributes) =>
  new Promise((onload, onerror) => document.head.append(el(tag, { ...attributes, onload, onerror })));

const beside = (name) => new URL(name, import.meta.url);

// Streamlit's own charts also set window.Plotly, so take ours the moment it has run.
const [Plotly] = await Promise.all([
  load("script", { src: beside("plotly.min.js") }).then(() => window.Plotly),
  load("link", { rel: "stylesheet", href: beside("viewer.css") }),
]);

const mounted = new WeakMap();

function mount(parent) {
  const state = { reported: null };
  state.viewer = new Viewer(parent, Plotly, (view) => {
    state.reported = crypto.getRandomValues(new Uint32Array(1))[0];
    state.setTriggerValue("view", { view, receipt: state.reported });
  });
  return state;
}

export default function render({ data, parentElement, setTriggerValue }) {
  if (!mounted.has(parentElement)) mounted.set(parentElement, mount(parentElement));
  const state = Object.assign(mounted.get(parentElement), { setTriggerValue });
  const { viewer } = state;

  // An answer to an earlier click must not undo a later one.
  const overtaken = state.reported !== null && data.receipt !== state.reported && data.overview.id === viewer.overview.id;
  if (!overtaken) {
    state.reported = null;
    const scrolled = parentElement.closest("[data-testid=stMain]")?.scrollTop ?? 0;
    viewer.node.style.setProperty("--above", `${Math.round(viewer.node.getBoundingClientRect().top + scrolled)}px`);
    viewer.show(data);
  }
  return () => {
    viewer.destroy();
    mounted.delete(parentElement);
  };
}
