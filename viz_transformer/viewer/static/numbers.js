// Writing numbers out.

/** Masked cells arrive as NaN, which Plotly leaves blank. */
export const isMasked = Number.isNaN;

const DIGITS = 3;

export function written(value, digits = DIGITS) {
  if (isMasked(value)) return "−∞";
  const text = Math.abs(value).toFixed(digits);
  return value < 0 && Number(text) ? `−${text}` : text;
}

/** `value` as it reads once written. */
export const rounded = (value) => Number(value.toFixed(DIGITS));

/**
 * Which terms of a sum to show: the `keep` largest, always with the one at `wanted`.
 * `rest` takes up the others and the rounding, so what is shown adds up to the total as shown.
 */
export function fold(terms, total, keep, wanted) {
  let shown = Array.from(terms.keys());
  if (terms.length > keep + 1) {
    const size = (i) => (i === wanted ? Number.MAX_VALUE : Math.abs(terms[i]));
    shown = shown.sort((a, b) => size(b) - size(a)).slice(0, keep).sort((a, b) => a - b);
  }
  const rest = rounded(shown.reduce((left, i) => left - rounded(terms[i]), rounded(total)));
  return { shown, folded: terms.length - shown.length, rest };
}
