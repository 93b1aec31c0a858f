// The panel beside the heatmap: which cell it is about, and its steps, all at once or one at a time.

import { button, el, say } from "./dom.js";
import { isMasked } from "./numbers.js";
import { STEPS } from "./steps.js";

export class Arithmetic {
  heading = el("div", { class: "vt-about" });
  controls = el("div", { class: "vt-controls" });
  prediction = el("p", { class: "vt-prediction" });
  steps = el("ol", { class: "vt-steps" });
  node = el("div", { class: "vt-arithmetic" }, el("header", {}, this.heading, this.controls), this.prediction, this.steps);
  opened = new Set(); // the sums that are unfolded
  dim = 0; // which number of the vectors is written out

  constructor(change) {
    this.change = change;
  }

  toggle = (id) => {
    if (!this.opened.delete(id)) this.opened.add(id);
    this.draw(...this.drawn);
  };

  chooseDim = (dim) => {
    this.dim = dim;
    this.draw(...this.drawn);
  };

  draw(head, view, cell, words) {
    this.drawn = [head, view, cell, words];
    this.words = words;
    this.drawHeading(head, view, cell);
    this.drawControls(head.sums && view.step, Boolean(head.sums));
    this.steps.classList.toggle("vt-stepping", Boolean(view.step));
    this.steps.replaceChildren(...(head.sums ? this.write(head, view, cell) : [el("p", {}, words.steps_unknown)]));
    Object.assign(this.node.dataset, { testid: "arithmetic", query: cell.query, key: cell.key });
  }

  drawHeading(head, view, { query, key }) {
    const { words } = this;
    const chip = (role, token, position) =>
      el("b", { class: `vt-chip vt-${role}`, title: say(words.token_hint, { ...token, position }) }, token.label);
    const pinned = view.query === query && view.key === key;
    const unpin = button(`${words.pinned} ✕`, () => this.change({ query: null, key: null }), { title: words.unpin });
    const verb = isMasked(head.stages.weights.row(query)[key]) ? words.cannot_see : words.looks_at;
    const pair = [chip("q", head.queries[query], query), el("span", {}, verb), chip("k", head.keys[key], key)];
    this.heading.replaceChildren(...pair, pinned ? unpin : "");

    const [next, probability, likeliest] = head.predictions[query] ?? [];
    const details = { read: head.queries[query].label, next, likeliest, percent: (100 * probability).toFixed(1) };
    this.prediction.textContent = next ? say(next === likeliest ? words.predicts : words.is_given, details) : words.reads_only;
  }

  /** Rebuilt only when they change, so that a button keeps the focus and can be pressed again. */
  drawControls(step, available) {
    const { words } = this;
    const go = (to) => {
      this.change({ step: to, stage: to ? STEPS[to - 1].stage : "weights" });
      this.steps.querySelector(".vt-now")?.scrollIntoView({ block: "nearest" });
    };
    const shape = `${available}/${Boolean(step)}/${words.next_step}`;
    this.step = step;
    if (shape !== this.shape) {
      this.shape = shape;
      this.back = button("‹", () => go(this.step - 1), { "aria-label": words.previous_step });
      this.next = button(`${words.next_step} ›`, () => go(this.step + 1), { class: "vt-primary" });
      const stepping = [this.back, this.next, button(words.all_steps, () => go(null))];
      this.controls.replaceChildren(...(step ? stepping : available ? [button(words.step_by_step, () => go(1))] : []));
    }
    this.back.disabled = step === 1;
    this.next.disabled = step === STEPS.length;
  }

  write(head, view, cell) {
    const at = (stage) => head.stages[stage].row(cell.query)[cell.key];
    const context = { head, view, cell, at, dim: Math.min(this.dim, head.sums.q.sizes[1] - 1), panel: this };
    return STEPS.map(({ write }, i) => {
      const { title, aside, body } = write(context);
      const state = !view.step ? undefined : i >= view.step ? "vt-later" : i + 1 === view.step ? "vt-now" : undefined;
      const shown = state !== "vt-later";
      const top = el("div", { class: "vt-step" }, el("i", {}, i + 1), el("h3", {}, title), shown && aside);
      return el("li", { class: state }, top, shown && body);
    });
  }
}
