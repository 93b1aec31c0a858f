// The six steps from a query and a key to the head's output, written out for one cell.

import { button, el, say } from "./dom.js";
import { isMasked, written } from "./numbers.js";
import { bars, sum } from "./sums.js";

const products = (a, b) => Array.from(a, (value, i) => value * b[i]);
const column = (matrix, j) => Array.from({ length: matrix.sizes[0] }, (_, i) => matrix.row(i)[j]);
const equation = (left, result) => el("span", { class: "vt-equation" }, `${left} `, el("b", {}, result));

/** x·W + b for one number of q, k or v. */
function origin(role, token, { head, view, dim, panel }) {
  const made = view.origin && head.origins?.[role];
  if (!made) return null;
  const [x, weight] = [made.x.row(token), column(made.weight, dim)];
  const rows = [{ name: "x", values: x }, { name: "W", role, values: weight }];
  const extra = { name: "b", value: made.bias.values[dim] };
  const total = head.sums[role].row(token)[dim];
  return sum({ id: `origin-${role}`, heading: "j", names: String, rows, result: "x·W", terms: products(x, weight), total, extra }, panel);
}

function vectors(context) {
  const { head, view, cell, dim, panel } = context;
  const { words } = panel;
  const ask = button("x·W + b", () => panel.change({ origin: view.origin ? null : 1 }), {
    "aria-pressed": Boolean(view.origin),
    title: words.origin_hint,
  });
  const vector = (role, token) => [bars(role, role, head.sums[role].row(token), dim, panel.chooseDim), origin(role, token, context)];
  const body = [...vector("q", cell.query), ...vector("k", cell.key)];
  if (view.origin) body.push(...vector("v", cell.key), el("p", {}, words.origin_note));
  return { title: say(words.step_vectors, { count: head.sums.q.sizes[1] }), aside: ask, body };
}

function score({ head, cell, at, panel }) {
  const [q, k] = [head.sums.q.row(cell.query), head.sums.k.row(cell.key)];
  const rows = [{ name: "q", role: "q", values: q }, { name: "k", role: "k", values: k }];
  const body = sum({ id: "score", heading: "i", names: String, rows, result: "q×k", terms: products(q, k), total: at("scores") }, panel);
  return { title: panel.words.step_score, body };
}

function scale({ head, at, panel: { words } }) {
  const { scale: factor, q } = head.sums;
  const textbook = Math.abs(factor * Math.sqrt(q.sizes[1]) - 1) < 1e-6;
  const operation = textbook ? `÷ √${q.sizes[1]}` : `× ${written(factor, 4)}`;
  const title = textbook ? [words.step_divide, " √d", el("sub", {}, "k")] : words.step_scale;
  return { title, aside: equation(`${written(at("scores"))} ${operation} =`, written(at("scaled"))) };
}

function mask({ at, panel: { words } }) {
  const verdict = isMasked(at("masked")) ? words.hidden : words.visible;
  return { title: words.step_mask, aside: equation(`${verdict} ${written(at("scaled"))} →`, written(at("masked"))) };
}

function softmax({ head, cell, at, panel }) {
  const { words } = panel;
  const [powers, total] = [head.sums.powers.row(cell.query), head.sums.totals.values[cell.query]];
  if (!total) return { title: words.step_softmax, aside: equation("", words.no_visible_key) };
  const rows = [{ name: "s", values: head.stages.masked.row(cell.query) }];
  const names = (i) => head.keys[i].label;
  const result = ["e", el("sup", {}, "s−m")];
  const terms = sum({ id: "softmax", heading: words.key, names, rows, result, terms: powers, total, wanted: cell.key }, panel);
  const peak = el("small", {}, say(words.peak, { peak: written(head.sums.peaks.values[cell.query]) }));
  const weight = equation(`${words.weight} = ${written(powers[cell.key])} ÷ ${written(total)} =`, written(at("weights") || 0));
  weight.lastChild.className = "vt-weight";
  return { title: words.step_softmax, aside: peak, body: [terms, weight] };
}

function output({ head, cell, dim, panel }) {
  const { words } = panel;
  const weights = head.stages.weights.row(cell.query).map((weight) => weight || 0);
  const [values, result] = [column(head.sums.v, dim), head.sums.output.row(cell.query)];
  const rows = [{ name: "w", values: weights }, { name: el("span", {}, "v", el("sub", {}, dim)), role: "v", values }];
  const names = (i) => head.keys[i].label;
  const terms = products(weights, values);
  const mixed = sum({ id: "output", heading: words.key, names, rows, result: "w×v", terms, total: result[dim], wanted: cell.key }, panel);
  return { title: words.step_output, body: [mixed, bars("output", words.output, result, dim, panel.chooseDim)] };
}

/** Each step, and the stage of the heatmap that goes with it. */
export const STEPS = [
  { write: vectors, stage: "scores" },
  { write: score, stage: "scores" },
  { write: scale, stage: "scaled" },
  { write: mask, stage: "masked" },
  { write: softmax, stage: "weights" },
  { write: output, stage: "weights" },
];
