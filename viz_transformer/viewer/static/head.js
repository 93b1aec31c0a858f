// One head's data, and the questions that the pictures ask of it.

import { isMasked } from "./numbers.js";
import { Rows } from "./unpacking.js";

const tokens = (list) => list.map(([label, raw, id]) => ({ label, raw, id }));

const strongest = (values) => values.reduce((best, value, i) => (value > (values[best] || 0) ? i : best), 0);

export const placeOf = ({ kind, layer, head }) => `${kind}/${layer}/${head}`;

export const formOf = ({ map, words, typed }) => [map ?? "weights", words, typed].join();

export class Head {
  constructor(data, run) {
    const [queries, keys, [query, key]] = [tokens(data.queries), tokens(data.keys), data.suggested];
    Object.assign(this, data, { run, queries, keys, suggested: { query, key }, stages: { ...data.stages } });
    this.keyLabels = keys.map((token) => token.label);
  }

  /** The exact numbers of a stage. "masked" is the stage before it, with the gaps that the weights have. */
  stage(name) {
    if (name === "masked" && this.sums && !this.stages.masked) {
      const { values, sizes, first } = this.stages[this.sums.adjustments.at(-1).stage];
      const weights = this.stages.weights.values;
      this.stages.masked = new Rows(values.map((value, i) => (isMasked(weights[i]) ? NaN : value)), sizes, first);
    }
    return this.stages[name];
  }

  is(view) {
    return placeOf(this) === placeOf(view) && formOf(this) === formOf(view);
  }

  /** What to draw for a view, or null if a long text's picture of it is still on its way. */
  pictureFor({ stage, zoom }) {
    if (!this.picture) return { z: this.stage(stage) ?? this.stages.weights, x0: 0, dx: 1, y0: 0, dy: 1 };
    return this.picture.stage === stage && String(this.picture.zoom) === String(zoom) ? this.picture : null;
  }

  /** Whether a first key that takes most of the weight is out of sight, so that the colours can stretch. */
  hidesFirst(view) {
    return Boolean(this.withoutFirst) && view.stage === "weights" && this.window(view)[2] > 0;
  }

  style(view) {
    return this.hidesFirst(view) ? { ...this.styles.weights, zmax: this.withoutFirst.zmax } : this.styles[view.stage];
  }

  /** Whether all the numbers for a cell's arithmetic are here. */
  covers({ query, key }) {
    if (this.derived) return this.stages.weights.has(query) && key >= this.derived.columns[0] && key <= this.derived.columns[1];
    const made = this.origins?.k ?? this.origins?.v;
    return this.stages.weights.has(query) && (made?.stages.projected.has(key) ?? true);
  }

  strongestKey(query) {
    return strongest(this.stages.weights.row(query));
  }

  strongestQuery(key) {
    return strongest(this.stages.weights.column(key));
  }

  /** The first and last query in sight, then the first and last key. */
  window(view) {
    return view.zoom ?? [0, this.queries.length - 1, 0, this.keys.length - 1];
  }
}
