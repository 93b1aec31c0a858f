// Overview, heatmap and arithmetic, kept in step. Python is needed only for numbers that are not here yet.

import { Arithmetic } from "./arithmetic.js";
import { Caption } from "./caption.js";
import { Component } from "./component.js";
import { el } from "./dom.js";
import { Head, formOf, placeOf } from "./head.js";
import { Heatmap } from "./heatmap.js";
import { Lines } from "./lines.js";
import { Overview } from "./overview.js";
import { Sentence } from "./sentence.js";

const sameCell = (a, b) => a?.query === b?.query && a?.key === b?.key;

export class Viewer extends Component {
  hovered = null;
  ahead = new Map(); // heads that came before they were chosen
  awaited = null; // the receipt of the last request, until its answer comes

  /** `request({view, receipt})` is told of each change that the user makes, and answers through `show`. */
  constructor(parent, Plotly, request) {
    super(parent, "");
    this.request = request;
    const change = (change) => this.change(change);
    const pointer = { preview: (cell) => this.preview(cell), change };
    const otherTokens = { query: null, key: null, zoom: null };
    const choose = (head) => change(head.kind === this.view.kind ? head : { ...head, ...otherTokens });
    this.overview = new Overview(choose, (head) => this.approach(head), change);
    this.heatmap = new Heatmap(Plotly, pointer);
    this.lines = new Lines(pointer);
    this.sentence = new Sentence(pointer);
    this.caption = new Caption(change);
    this.arithmetic = new Arithmetic(change);
    this.pictures = el("div", { class: "vt-pictures" }, this.heatmap.node, this.lines.node, this.sentence.node);
    this.middle = el("div", { class: "vt-heatmap" }, this.caption.header, this.pictures, this.caption.footer);
    this.node.append(this.overview.node, this.middle, this.arithmetic.node);
    this.watch(this.pictures);
  }

  show({ overview, head, ahead = [], view, words, colours, language, receipt, orders, maps = [], scores, altered }) {
    const sameRun = overview.id === this.overview.id;
    if (!sameRun || ahead.length) this.ahead = new Map(ahead.map((data) => [placeOf(data), data]));
    if (sameRun && this.awaited !== null && receipt !== this.awaited) return; // it would undo a later click
    if (!sameRun) this.hovered = null;
    Object.assign(this, { view, words, maps, altered, awaited: null, head: new Head(head, overview.id) });
    this.style({ language, colours });
    this.node.classList.toggle("vt-single", overview.layers.length === 1 && overview.layers[0].heads.length === 1);
    this.overview.draw(overview, words, orders);
    this.overview.arrange(view.order, scores, words);
    this.draw();
  }

  change(change) {
    this.view = { ...this.view, near: null, ...change };
    const early = !this.head.is(this.view) && !this.view.origin && formOf(this.view) === formOf({}) && this.ahead.get(placeOf(this.view));
    if (early) this.head = new Head(early, this.head.run);
    this.ask();
    this.draw();
  }

  approach(head) {
    const worthwhile = !(this.head.is(head) || this.head.derived || this.head.picture || this.view.origin || this.ahead.has(placeOf(head)));
    if (worthwhile && this.awaited === null) this.ask({ ahead: head });
  }

  ask(more) {
    this.awaited = crypto.getRandomValues(new Uint32Array(1))[0];
    this.request({ view: this.view, receipt: this.awaited, ...more });
  }

  preview(cell) {
    if (sameCell(cell, this.hovered)) return;
    this.hovered = cell;
    if (this.head.is(this.view)) this.drawCell();
  }

  get picture() {
    return { lines: this.lines, text: this.sentence }[this.view.stage] ?? this.heatmap;
  }

  draw() {
    const { head, view, words } = this;
    if (!head) return;
    this.overview.mark(view);
    if (!head.is(view) || !head.pictureFor(view)) return; // its numbers are on their way
    const shown = [head.run, head.kind, head.layer, head.head, formOf(head), view.stage, view.zoom, this.node.lang].join();
    if (shown !== this.shown) this.caption.draw(head, view, words, this.maps, this.altered);
    const room = this.room(this.pictures);
    if (!room.width) return;
    if (shown !== this.shown || JSON.stringify(room) !== this.drawnIn) {
      Object.assign(this, { shown, drawnIn: JSON.stringify(room) });
      for (const picture of [this.heatmap, this.lines, this.sentence]) picture.node.hidden = picture !== this.picture;
      this.picture.draw(head, view, words, room);
      Object.assign(this.middle.dataset, { testid: "heatmap", kind: head.kind, layer: head.layer, head: head.head, stage: view.stage, map: view.map });
    }
    this.drawCell();
  }

  drawCell() {
    const { head, view, words } = this;
    const inside = (cell) => (cell?.query < head.queries.length && cell.key < head.keys.length ? cell : null);
    const pinned = view.query === null ? null : inside({ query: view.query, key: view.key });
    const cell = inside(this.hovered) ?? pinned ?? head.suggested;
    this.picture.mark(cell, pinned);
    if (head.covers(cell)) return this.arithmetic.draw(head, view, cell, words);
    this.arithmetic.wait();
    if (this.awaited === null) this.change({ near: [cell.query, cell.key] });
  }

  destroy() {
    clearTimeout(this.overview.resting);
    this.heatmap.destroy();
    super.destroy();
  }
}
