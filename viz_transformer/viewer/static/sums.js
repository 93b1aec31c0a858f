// The two things that the arithmetic is written with: a vector as bars, and a sum term by term.

import { button, el, say, svg } from "./dom.js";
import { fold, rounded, written } from "./numbers.js";

const KEEP = 4; // terms of a folded sum

export const products = (a, b) => Array.from(a, (value, i) => value * b[i]);
export const equation = (left, result) => el("span", { class: "vt-equation" }, `${left} `, el("b", {}, result));

const signed = (value, first) => {
  const text = written(value);
  return first ? text : text.startsWith("−") ? `− ${text.slice(1)}` : `+ ${text}`;
};

/** A bar for each number of a vector, and the number at `dim` in full. A click on a bar chooses that one. */
export function bars(role, name, values, dim, choose, caption = name) {
  const reach = Math.max(...values.map(Math.abs)) || 1;
  dim = Math.min(dim, values.length - 1);
  const d = Array.from(values, (value, i) => `M${i + 0.12} 0h0.76V${(-value / reach).toFixed(3)}h-0.76z`).join("");
  const onclick = (event) => {
    const { left, width } = event.currentTarget.getBoundingClientRect();
    choose(Math.min(values.length - 1, Math.floor(((event.clientX - left) / width) * values.length)));
  };
  const shape = { viewBox: `0 -1 ${values.length} 2`, preserveAspectRatio: "none", "aria-hidden": true, onclick };
  const picture = svg("svg", shape, svg("rect", { x: dim, y: -1, width: 1, height: 2 }), svg("path", { d }));
  const number = el("span", {}, name, el("sub", {}, dim), ` = ${written(values[dim])}`);
  return el("div", { class: `vt-bars vt-${role}`, "data-vector": role }, el("b", {}, caption), picture, number);
}

/**
 * A sum laid out in columns: each term's name, its factors and, under the rule, its value.
 * `rows` are the factors ({name, role, values}); `extra` is one more term that is never folded.
 */
export function sum({ id, heading, names, rows, result, terms, total, wanted, extra }, { words, opened, toggle }) {
  const all = opened.has(id);
  const keep = all ? Infinity : KEEP - Boolean(extra);
  const { shown, folded, rest } = fold(terms, rounded(total) - rounded(extra?.value ?? 0), keep, wanted);
  const column = (name, factors, value, attributes = {}) =>
    el(
      "div",
      attributes,
      el("small", {}, name),
      rows.map(({ role }, r) => el("span", { class: role && `vt-${role}` }, factors?.[r] ?? "")),
      value,
    );
  const part = (value, first) => el("b", { "data-part": "" }, signed(value, first));

  const columns = [column(heading, rows.map((row) => row.name), el("b", {}, result), { class: "vt-names" })];
  for (const i of shown) {
    const factors = rows.map((row) => written(row.values[i]));
    columns.push(column(names(i), factors, part(terms[i], i === shown[0]), { class: i === wanted ? "vt-wanted" : undefined }));
  }
  if (folded) columns.push(column(button(say(words.more, { count: folded }), () => toggle(id)), rows.map(() => "⋯"), part(rest)));
  else if (rest) columns.push(column(words.rounding, null, part(rest), { class: "vt-rounding" }));
  if (extra) columns.push(column(extra.name, extra.factors, part(extra.value)));
  const close = all && terms.length > KEEP && button(words.fewer, () => toggle(id));
  columns.push(column(close, null, el("b", { "data-total": "" }, `= ${written(total)}`), { class: "vt-total" }));
  return el("div", { class: `vt-sum${all ? " vt-unfolded" : ""}`, "data-sum": id }, columns);
}
