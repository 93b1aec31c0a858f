// What the viewer and the comparison share: a frame that fills the window, and redrawing when its size changes.

import { el } from "./dom.js";

export class Component {
  constructor(parent, name) {
    this.node = el("div", { class: `vt-viewer ${name}` });
    this.frame = el("div", { class: "vt-frame" }, this.node);
    parent.append(this.frame);
  }

  watch(pictures) {
    this.resizing = new ResizeObserver(() => this.draw());
    this.resizing.observe(pictures);
  }

  style({ language, colours }) {
    if (this.node.lang === language) return;
    this.node.lang = language;
    for (const [role, colour] of Object.entries(colours)) this.node.style.setProperty(`--${role}`, colour);
  }

  /** Take the window's height from `top` pixels down. */
  fillFrom(top) {
    if (Math.round(top) !== this.top) this.node.style.setProperty("--above", `${(this.top = Math.round(top))}px`);
  }

  /** The size and the type of the space that a picture has. */
  room(pictures) {
    const { fontSize, fontFamily, color, outlineColor } = getComputedStyle(pictures);
    return { width: pictures.clientWidth, height: pictures.clientHeight, fontSize: parseFloat(fontSize), fontFamily, ink: color, page: outlineColor };
  }

  destroy() {
    this.resizing.disconnect();
    this.frame.remove();
  }
}
