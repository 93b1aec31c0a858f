// The panel beside the heatmap: which cell it is about, and its steps, all at once or one at a time.

import { button, el, say } from "./dom.js";
import { derivation } from "./derivation.js";
import { isMasked } from "./numbers.js";
import { stepsOf } from "./steps.js";

/** Step `i`, of which the first `revealed` are open; all are, if that is not given. */
function item({ title, aside, body }, i, revealed) {
  const state = !revealed ? undefined : i >= revealed ? "vt-later" : i + 1 === revealed ? "vt-now" : undefined;
  const shown = state !== "vt-later";
  const top = el("div", { class: "vt-step" }, el("i", {}, i + 1), el("h3", {}, title), shown && aside);
  return el("li", { class: state }, top, shown && body);
}

export class Arithmetic {
  heading = el("div", { class: "vt-about" });
  controls = el("div", { class: "vt-controls" });
  prediction = el("p", { class: "vt-prediction" });
  list = el("ol", { class: "vt-steps" });
  node = el("div", { class: "vt-arithmetic" }, el("header", {}, this.heading, this.controls), this.prediction, this.list);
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
    Object.assign(this, { words, steps: head.sums ? stepsOf(head) : [] });
    this.drawHeading(head, view, cell);
    this.drawControls(head.sums && view.step);
    this.list.classList.toggle("vt-stepping", Boolean(view.step || head.derived));
    const steps = head.derived ? derivation(head, cell, this) : this.write(head, view, cell);
    this.list.replaceChildren(...(steps.length ? steps.map((step, i) => item(step, i, head.sums && view.step)) : [el("li", {}, words.steps_unknown)]));
    Object.assign(this.node.dataset, { testid: "arithmetic", query: cell.query, key: cell.key });
    this.node.ariaBusy = false;
  }

  /** Dim the last cell's numbers until those of the next have come. */
  wait() {
    this.node.ariaBusy = true;
  }

  drawHeading(head, view, { query, key }) {
    const { words } = this;
    const chip = (role, token, position) => {
      const title = say(token.id === null ? words.position_hint : words.token_hint, { ...token, position });
      return el("b", { class: `vt-chip vt-${role}`, title }, token.label);
    };
    const pinned = view.query === query && view.key === key;
    const unpin = button(`${words.pinned} ✕`, () => this.change({ query: null, key: null }), { title: words.unpin });
    const verb = isMasked(head.stages.weights.row(query)[key]) ? words.cannot_see : words.looks_at;
    const pair = [chip("q", head.queries[query], query), el("span", {}, verb), chip("k", head.keys[key], key)];
    this.heading.replaceChildren(...pair, pinned ? unpin : "");

    const [next, probability, likeliest] = head.predictions[query] ?? [];
    const details = { read: head.queries[query].label, next, likeliest, percent: (100 * probability).toFixed(1), query, key };
    const phrase = head.derived ? words.not_a_score : next === undefined ? words.place : next === likeliest ? words.predicts : words.is_given;
    this.prediction.textContent = this.prediction.title = say(phrase, details);
  }

  /** Rebuilt only when they change, so that a button keeps the focus and can be pressed again. */
  drawControls(step) {
    const { words } = this;
    const go = (to) => {
      this.change({ step: to, stage: to ? this.steps[to - 1].stage : "weights" });
      this.list.querySelector(".vt-now")?.scrollIntoView({ block: "nearest" });
    };
    const shape = [this.steps.length, Boolean(step), words.next_step].join();
    this.step = step;
    if (shape !== this.shape) {
      this.shape = shape;
      this.back = button("‹", () => go(this.step - 1), { "aria-label": words.previous_step });
      this.next = button(`${words.next_step} ›`, () => go(this.step + 1), { class: "vt-primary" });
      const stepping = [this.back, this.next, button(words.all_steps, () => go(null))];
      this.controls.replaceChildren(...(step ? stepping : this.steps.length ? [button(words.step_by_step, () => go(1))] : []));
    }
    this.back.disabled = step === 1;
    this.next.disabled = step >= this.steps.length;
  }

  write(head, view, cell) {
    const at = (stage) => head.stage(stage).row(cell.query)[cell.key];
    return this.steps.map(({ write }) => write({ head, view, cell, at, panel: this }));
  }
}
