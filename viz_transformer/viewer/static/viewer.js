// Overview, heatmap and arithmetic, kept in step. Only a change of head needs anything from Python.

import { Arithmetic } from "./arithmetic.js";
import { button, el, say } from "./dom.js";
import { Heatmap } from "./heatmap.js";
import { FAINTEST, Lines } from "./lines.js";
import { mapValues, unpack, written } from "./numbers.js";
import { Overview } from "./overview.js";

const sameCell = (a, b) => a?.query === b?.query && a?.key === b?.key;
const sameHead = (a, b) => a.kind === b.kind && a.layer === b.layer && a.head === b.head;

function unpackHead(head, id) {
  const { scale, ...arrays } = head.sums ?? {};
  return {
    ...head,
    id,
    stages: mapValues(head.maps, (map) => unpack(map.z)),
    sums: head.sums && { scale, ...mapValues(arrays, unpack) },
    origins: head.origins && mapValues(head.origins, (made) => mapValues(made, unpack)),
  };
}

export class Viewer {
  title = el("h2");
  stages = el("div", { class: "vt-stages" });
  legend = el("footer");
  hovered = null;

  /** `report(view)` is told of each change that the user makes, and answers through `show`. */
  constructor(parent, Plotly, report) {
    this.report = report;
    const pointer = { preview: (cell) => this.preview(cell), pin: (cell) => this.change(cell) };
    this.overview = new Overview((head) => this.change(head.kind === this.view.kind ? head : { ...head, query: null, key: null }));
    this.heatmap = new Heatmap(Plotly, pointer);
    this.lines = new Lines(pointer);
    this.arithmetic = new Arithmetic((change) => this.change(change));
    const pictures = el("div", { class: "vt-pictures" }, this.heatmap.node, this.lines.node);
    this.middle = el("div", { class: "vt-heatmap" }, el("header", {}, this.title, this.stages), pictures, this.legend);
    this.node = el("div", { class: "vt-viewer" }, this.overview.node, this.middle, this.arithmetic.node);
    parent.append(this.node);
    this.resizing = new ResizeObserver(() => this.head && this.draw());
    this.resizing.observe(pictures);
  }

  show({ overview, head, view, words, colours, language }) {
    if (overview.id !== this.overview.id) this.hovered = null;
    Object.assign(this, { view, words, head: unpackHead(head, `${overview.id}/${head.kind}`) });
    this.node.lang = language;
    for (const [role, colour] of Object.entries(colours)) this.node.style.setProperty(`--${role}`, colour);
    this.overview.draw(overview, words);
    this.overview.mark(view);
    this.draw();
  }

  change(change) {
    this.view = { ...this.view, ...change };
    this.report(this.view);
    this.overview.mark(this.view);
    this.draw();
  }

  preview(cell) {
    if (sameCell(cell, this.hovered)) return;
    this.hovered = cell;
    this.drawCell();
  }

  get picture() {
    return this.view.stage === "lines" ? this.lines : this.heatmap;
  }

  draw() {
    const { head, view, words } = this;
    if (!sameHead(head, view)) return; // its numbers are on their way
    const { clientWidth, clientHeight } = this.heatmap.node.parentNode;
    const ink = getComputedStyle(this.node).color;
    const look = [head.id, head.layer, head.head, view.stage, this.node.lang, clientWidth, clientHeight, ink].join();
    if (look !== this.look && clientWidth) {
      this.look = look;
      this.title.replaceChildren(words[head.kind], el("span", {}, say(words.layer_head, head)));
      this.drawStages();
      this.drawLegend();
      for (const picture of [this.heatmap, this.lines]) picture.node.hidden = picture !== this.picture;
      this.picture.draw(head, view.stage);
      Object.assign(this.middle.dataset, { testid: "heatmap", kind: head.kind, layer: head.layer, head: head.head, stage: view.stage });
    }
    if (this.look) this.drawCell();
  }

  drawStages() {
    const stages = [...Object.keys(this.head.maps), "lines"];
    const labels = stages.map((stage) => this.words[stage]);
    if (labels.join("") !== this.stages.textContent) {
      this.stages.replaceChildren(...stages.map((stage, i) => button(labels[i], () => this.change({ stage }))));
    }
    stages.forEach((stage, i) => this.stages.children[i].setAttribute("aria-pressed", stage === this.view.stage));
  }

  drawLegend() {
    const { head, view, words } = this;
    if (view.stage === "lines") return this.legend.replaceChildren(say(words.lines_hint, { faintest: FAINTEST }));
    const { zmin, zmax, colorscale } = head.maps[view.stage];
    const stops = colorscale.map(([at, colour]) => `${colour} ${at * 100}%`);
    const ramp = el("i", { class: "vt-ramp", style: `background: linear-gradient(90deg, ${stops})` });
    const digits = view.stage === "weights" ? 0 : 1;
    const masked = head.stages[view.stage].values.includes(NaN);
    this.legend.replaceChildren(
      el("span", {}, written(zmin, digits), ramp, written(zmax, digits)),
      masked ? el("span", {}, el("i", { class: "vt-hatch" }), words.masked_cell) : "",
      el("span", {}, this.heatmap.zooms(head) ? words.zoom_hint : words.pointer_hint),
    );
  }

  drawCell() {
    const { head, view, words } = this;
    if (!sameHead(head, view)) return;
    const pinned = view.query === null ? null : { query: view.query, key: view.key };
    const inside = this.hovered?.query < head.queries.length && this.hovered?.key < head.keys.length;
    const cell = inside ? this.hovered : (pinned ?? head.suggested);
    this.picture.mark(cell, pinned);
    this.arithmetic.draw(head, view, cell, words);
  }

  destroy() {
    this.resizing.disconnect();
    this.heatmap.destroy();
    this.node.remove();
  }
}
