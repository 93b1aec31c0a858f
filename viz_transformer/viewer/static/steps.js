// The steps from a query and a key to the head's output, written out for one cell.

import { button, el, say } from "./dom.js";
import { isMasked, written } from "./numbers.js";
import { bars, equation, products, sum } from "./sums.js";

const plus = (value) => (value < 0 ? `− ${written(-value)}` : `+ ${written(value)}`);

/** One of q, k and v through each of its stages, with x·W + b for one of its numbers. */
function origin(role, token, { head, panel }) {
  const made = head.origins[role];
  const final = head.sums[role].row(token);
  const dim = Math.min(panel.dim, final.length - 1);
  const stages = Object.entries(made?.stages ?? {});
  const caption = (stage) => `${role} ${panel.words[`made_${stage}`]}`;
  const rows =
    stages.length > 1
      ? stages.map(([stage, values]) => bars(role, role, values.row(token), dim, panel.chooseDim, caption(stage)))
      : [bars(role, role, final, dim, panel.chooseDim)];
  if (made?.projection) {
    const [x, weight] = [made.projection.x.row(token), made.projection.weight.column(dim)];
    const factors = [{ name: "x", values: x }, { name: "W", role, values: weight }];
    const extra = { name: "b", value: made.projection.bias.values[dim] };
    const total = made.stages.projected.row(token)[dim];
    rows.splice(1, 0, sum({ id: `origin-${role}`, heading: "j", names: String, rows: factors, result: "x·W", terms: products(x, weight), total, extra }, panel));
  }
  return el("div", { class: stages.length > 1 ? "vt-staged" : undefined }, rows);
}

function vectors(context) {
  const { head, view, cell, panel } = context;
  const { words } = panel;
  const open = Boolean(view.origin && head.origins);
  const later = [...new Set([...(head.made.q ?? []), ...(head.made.k ?? [])])].slice(1).map((stage) => words[`by_${stage}`]);
  const toggle = () => panel.change({ origin: view.origin ? null : 1 });
  const ask = button(later.length ? later.join(", ") : "x·W + b", toggle, { "aria-pressed": open, title: words.origin_hint });
  const tokens = { q: cell.query, k: cell.key, v: cell.key };
  const body = open
    ? [...Object.entries(tokens).map(([role, token]) => origin(role, token, context)), el("p", {}, words.origin_note)]
    : ["q", "k"].map((role) => bars(role, role, head.sums[role].row(tokens[role]), panel.dim, panel.chooseDim));
  const title = say(later.length ? words.step_vectors_after : words.step_vectors, { count: head.sums.q.stride });
  return { title, aside: Object.keys(head.made).length > 0 && ask, body };
}

function score({ head, cell, at, panel }) {
  const [q, k] = [head.sums.q.row(cell.query), head.sums.k.row(cell.key)];
  const rows = [{ name: "q", role: "q", values: q }, { name: "k", role: "k", values: k }];
  const body = sum({ id: "score", heading: "i", names: String, rows, result: "q×k", terms: products(q, k), total: at("scores") }, panel);
  return { title: panel.words.step_score, body };
}

/** A scale, a cap or a bias, applied to the stage `before`. */
const adjustment = ({ kind, stage, value }, before) => ({ head, cell, at, panel: { words } }) => {
  const from = written(at(before));
  const step = (title, left) => ({ title, aside: equation(`${left} =`, written(at(stage))) });
  if (kind === "bias") return step(words.step_bias, `${from} ${plus(value.row(cell.query)[cell.key])}`);
  const constant = Number(value.toPrecision(5));
  if (kind === "cap") return step(words.step_cap, `${constant} × tanh(${from} ÷ ${constant})`);
  const dims = head.sums.q.stride;
  if (Math.abs(value * Math.sqrt(dims) - 1) < 1e-6) return step([words.step_divide, " √d", el("sub", {}, "k")], `${from} ÷ √${dims}`);
  const already = head.made.q?.includes("scaled");
  return step(value !== 1 ? words.step_scale : already ? words.step_scaled_before : words.step_no_scale, `${from} × ${constant}`);
};

function mask({ head, at, panel: { words } }) {
  const verdict = isMasked(at("masked")) ? words.hidden : words.visible;
  const before = at(head.sums.adjustments.at(-1).stage);
  return { title: words.step_mask, aside: equation(`${verdict} ${written(before)} →`, written(at("masked"))) };
}

function softmax({ head, cell, at, panel }) {
  const { words } = panel;
  const of = (name) => head.sums[name].row(cell.query);
  const [powers, [total], [peak], [sinkPower]] = ["powers", "totals", "peaks", "sinkPowers"].map(of);
  if (!total) return { title: words.step_softmax, aside: equation("", words.no_visible_key) };
  const rows = [{ name: "s", values: head.stage("masked").row(cell.query) }];
  const names = (i) => head.keyLabels[i];
  const result = ["e", el("sup", {}, "s−m")];
  const extra = head.sums.sink === null ? null : { name: words.sink, factors: [written(head.sums.sink)], value: sinkPower };
  const terms = sum({ id: "softmax", heading: words.key, names, rows, result, terms: powers, total, wanted: cell.key, extra }, panel);
  const weight = equation(`${words.weight} = ${written(powers[cell.key])} ÷ ${written(total)} =`, written(at("weights") || 0));
  weight.lastChild.className = "vt-weight";
  return { title: words.step_softmax, aside: el("small", {}, say(words.peak, { peak: written(peak) })), body: [terms, weight] };
}

function output({ head, cell, panel }) {
  const { words } = panel;
  if (!head.sums.totals.row(cell.query)[0]) return { title: words.step_output };
  const result = head.sums.output.row(cell.query);
  const dim = Math.min(panel.dim, result.length - 1);
  const [weights, values] = [head.stages.weights.row(cell.query).map((weight) => weight || 0), head.sums.v.column(dim)];
  const rows = [{ name: "w", values: weights }, { name: el("span", {}, "v", el("sub", {}, dim)), role: "v", values }];
  const names = (i) => head.keyLabels[i];
  const terms = products(weights, values);
  const mixed = sum({ id: "output", heading: words.key, names, rows, result: "w×v", terms, total: result[dim], wanted: cell.key }, panel);
  return { title: words.step_output, body: [mixed, bars("output", words.output, result, dim, panel.chooseDim)] };
}

/** The steps that this head takes, each with the stage of the heatmap that goes with it. */
export function stepsOf({ sums: { adjustments } }) {
  return [
    { write: vectors, stage: "scores" },
    { write: score, stage: "scores" },
    ...adjustments.map((step, i) => ({ write: adjustment(step, adjustments[i - 1]?.stage ?? "scores"), stage: step.stage })),
    { write: mask, stage: "masked" },
    { write: softmax, stage: "weights" },
    { write: output, stage: "weights" },
  ];
}
