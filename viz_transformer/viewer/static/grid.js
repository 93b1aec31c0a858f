// One matrix of a lesson. Python has written out every cell's sum; this lights cells and passes on edits.

import { el } from "./dom.js";

const LONGEST = 24; // characters that are kept of a cell

export class Grid {
  /** `board.point(grid, row, column)` follows the pointer, and `board.send(changes)` changes the link. */
  constructor(panel, board) {
    this.board = board;
    const { name, texts, rows, columns, edit, toggle, groups, look, large, dense, wide } = panel;
    this.cells = texts.map((row, r) => row.map((_, c) => this.cell(panel, r, c)));
    const heading = columns.length > 0 && el("tr", {}, rows.length > 0 && el("td"), columns.map((text) => el("th", { scope: "col", title: text, class: dense && text.length > 1 ? "vt-upright" : undefined }, text)));
    const body = this.cells.map((cells, r) => {
      const boxes = cells.map((cell, c) => el("td", { class: groups && c && c % groups === 0 ? "vt-gap" : undefined }, cell));
      return el("tr", {}, rows.length > 0 && el("th", { scope: "row" }, rows[r]), boxes);
    });
    this.shape = el("small");
    this.message = el("p", { class: "vt-problem", role: "alert", hidden: "" });
    const kind = ["vt-grid", `vt-look-${look}`, (edit || toggle) && "vt-editable", large && "vt-large", dense && "vt-dense", wide && "vt-wide"].filter(Boolean).join(" ");
    const caption = el("figcaption", {}, el("b", {}, name), this.shape);
    this.node = el("figure", { class: kind, "data-grid": name, style: `--side: calc(var(--room, 12em) / ${Math.max(texts.length, texts[0].length, 9)})` }, caption, el("table", {}, heading, body), this.message);
  }

  cell({ edit, toggle }, r, c) {
    const point = () => this.board.point(this, r, c);
    const common = { "data-cell": `${r},${c}`, onpointerenter: point, onfocus: point };
    if (toggle) return el("button", { ...common, type: "button", onclick: () => this.toggle(`${r},${c}`) });
    if (!edit) return el("span", common);
    const onfocus = (event) => (event.target.select(), point());
    const typing = { onchange: () => this.edited(), onpaste: (event) => this.paste(event, r, c), onfocus };
    return el("input", { ...common, ...typing, inputmode: "decimal", autocomplete: "off", maxlength: LONGEST });
  }

  update(panel) {
    this.panel = panel;
    const { texts, heat, tints, look, errors = {}, fresh } = panel;
    this.shape.textContent = panel.shape;
    this.each((cell, r, c) => {
      if (!panel.edit) cell.textContent = texts[r][c];
      else if (cell !== document.activeElement) cell.value = texts[r][c];
      if (panel.edit || panel.toggle) cell.ariaLabel = `${panel.name} [${r}, ${c}] ${cell.textContent}`.trim();
      const scaled = look === "weights" || look === "signed";
      cell.style.cssText = tints ? `--tint: var(--token-${tints[r][c] % 4})` : scaled ? `--heat: ${Math.abs(heat[r][c])}` : "";
      cell.className = [
        scaled && heat[r][c] < 0 && "vt-negative",
        look === "weights" && heat[r][c] > 0.87 && "vt-dark",
        ["−∞", "−1e9", ""].includes(texts[r][c]) && !panel.edit && "vt-hidden",
        (texts[r][c] === "NaN" || errors[`${r},${c}`]) && "vt-wrong",
        r === fresh && "vt-fresh",
      ].filter(Boolean).join(" ");
      if (panel.pressable) cell.ariaPressed = panel.toggled.includes(`${r},${c}`);
      if (panel.edit) Object.assign(cell, { title: errors[`${r},${c}`] ?? "", ariaInvalid: `${r},${c}` in errors });
    });
    const [place, text] = Object.entries(errors)[0] ?? [];
    this.complain(text, ...(place?.split(",") ?? []));
  }

  each(visit) {
    this.cells.forEach((cells, r) => cells.forEach((cell, c) => visit(cell, r, c)));
  }

  /** A message under one cell, or none. */
  complain(text, r, c) {
    Object.assign(this.message, { hidden: !text, textContent: text ?? "" });
    if (text) this.cells[r][c].after(this.message);
  }

  /** Rows and columns of null mean all of them. */
  light(row, column) {
    this.each((cell, r, c) => (row ?? r) === r && (column ?? c) === c && cell.setAttribute("data-lit", ""));
  }

  edited() {
    const typed = {};
    this.each((cell, r, c) => cell.value !== this.panel.first[r][c] && (typed[`${r},${c}`] = cell.value));
    this.send(this.panel.edit, typed);
  }

  toggle(place) {
    const { toggled } = this.panel;
    this.panel.toggled = toggled.includes(place) ? toggled.filter((other) => other !== place) : [...toggled, place];
    this.send(this.panel.toggle, Object.fromEntries(this.panel.toggled.map((at) => [at, 1])));
  }

  send(key, cells) {
    this.board.send({ [key]: Object.keys(cells).length ? JSON.stringify(cells) : null });
  }

  /** A block from a spreadsheet, or rows of numbers with spaces, fills from this cell to the right and down. */
  paste(event, top, left) {
    const text = event.clipboardData.getData("text").replace(/[\r\n]+$/, "");
    const block = text.split(/\r\n?|\n/).map((line) => (text.includes("\t") ? line.split("\t") : line.trim().split(/\s+/)));
    if (block.length === 1 && block[0].length === 1) return;
    event.preventDefault();
    const fits = top + block.length <= this.cells.length && block.every((row) => left + row.length <= this.cells[0].length);
    if (!fits) return this.complain(this.board.words.too_big, top, left);
    block.forEach((row, r) => row.forEach((value, c) => (this.cells[top + r][left + c].value = value.trim().slice(0, LONGEST))));
    this.edited();
  }
}
