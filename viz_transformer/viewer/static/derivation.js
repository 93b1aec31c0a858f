// The steps behind one cell of a derived map. Python sends what it was made from; this writes the sums out.

import { el, say } from "./dom.js";
import { written } from "./numbers.js";
import { equation, products, sum } from "./sums.js";

const total = (values) => values.reduce((a, b) => a + b, 0);

/** Each takes one pair of tokens, `i` and `j`, whose value is `value`. */
const MAPS = {
  weights: () => [],
  mean({ heads }, { i, j, value, panel }) {
    const [, count, keys] = heads.sizes;
    const terms = Array.from({ length: count }, (_, head) => heads.row(i)[head * keys + j]);
    const body = sum({ id: "mean", heading: panel.words.head, names: String, rows: [], result: "w", terms, total: total(terms) }, panel);
    return [
      { title: panel.words.step_add_heads, body },
      { title: panel.words.step_mean, aside: equation(`${written(total(terms))} ÷ ${count} =`, written(value)) },
    ];
  },
  rollout({ mixed, before, pieces }, { i, j, value, panel }) {
    const rows = [{ name: "A", values: mixed.row(i) }, { name: "R", values: before.row(j) }];
    const terms = products(mixed.row(i), before.row(j));
    const body = sum({ id: "rollout", heading: panel.words.via, names: (m) => pieces[1][m], rows, result: "A×R", terms, total: value }, panel);
    return [{ title: panel.words.step_paths, body: [el("p", {}, panel.words.paths_note), body] }];
  },
  norm({ weights, norms, totals, pieces }, { i, j, value, panel }) {
    const rows = [{ name: "w", values: weights.row(i) }, { name: "‖v‖", role: "v", values: norms.row(0) }];
    const [terms, [all]] = [products(weights.row(i), norms.row(0)), totals.row(i)];
    const body = sum({ id: "norm", heading: panel.words.key, names: (m) => pieces[1][m], rows, result: "×", terms, total: all, wanted: j }, panel);
    return [
      { title: panel.words.step_norms, body },
      { title: panel.words.step_share, aside: equation(`${written(terms[j])} ÷ ${written(all)} =`, written(value)) },
    ];
  },
  entropy({ weights, totals, byToken, pieces }, { i, j, value, panel }) {
    const [w, rows] = [written(weights.row(i)[j]), [{ name: "w", values: weights.row(i) }]];
    const body = sum({ id: "entropy", heading: panel.words.key, names: (m) => pieces[1][m], rows, result: "", terms: byToken.row(i), total: totals.row(i)[0], wanted: j }, panel);
    return [
      { title: panel.words.step_term, aside: equation(`−${w} × log₂ ${w} =`, written(value)) },
      { title: panel.words.step_entropy, body },
    ];
  },
};

export function derivation(head, { query, key }, panel) {
  const { derived, map } = head;
  const { words } = panel;
  const [queries, keys] = [derived.groups[0][query], derived.groups[1][key]];
  const pairs = queries.flatMap((i) => keys.map((j) => ({ i, j, value: derived.byToken.row(i)[j] })));
  const named = ({ i, j }) => `${derived.pieces[0][i]}→${derived.pieces[1][j]}`;
  const strongest = pairs.reduce((a, b) => (b.value > a.value ? b : a));
  const steps = [{ title: words[`map_${map}`], body: el("p", {}, say(words[`about_${map}`], head)) }, ...MAPS[map](derived, { ...strongest, panel })];
  if (pairs.length > 1 && map !== "weights") steps[0].body.append(` ${say(words.strongest_pair, { pair: named(strongest) })}`);
  if (head.words) {
    const terms = pairs.map(({ value }) => value);
    const body = sum({ id: "pieces", heading: "", names: (at) => named(pairs[at]), rows: [], result: "", terms, total: total(terms) }, panel);
    const result = equation(`${written(total(terms))} ÷ ${queries.length} =`, written(head.stages.weights.row(query)[key] || 0));
    steps.push({ title: words.step_add_pieces, body }, { title: words.step_mean_pieces, aside: result });
  }
  if (head.typed) {
    const share = total(queries.flatMap((i) => derived.hidden.map((j) => derived.byToken.row(i)[j]))) / queries.length;
    const tokens = derived.hidden.map((j) => derived.pieces[1][j]).join(" ");
    steps.push({ title: words.step_hidden, aside: equation("", written(share)), body: el("p", {}, tokens ? say(words.hidden_note, { tokens }) : words.nothing_hidden) });
  }
  return steps;
}
