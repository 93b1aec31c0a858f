// The keys of presentation mode. A clicker sends Page Down and Page Up.

import { button } from "./dom.js";

const MOVES = { ArrowRight: 1, PageDown: 1, ArrowLeft: -1, PageUp: -1 };
const OWN_ARROWS = "input:not([type=checkbox], [type=radio]), textarea, select, [role=slider], [role=listbox]";

export class Presenter {
  constructor(parent) {
    this.node = button("✕", () => this.request({ leave: true }), { class: "vt-leave" });
    parent.append(this.node);
    document.addEventListener("keydown", this.pressed);
  }

  pressed = (event) => {
    const move = MOVES[event.key];
    if (event.key === "Escape") return this.request({ leave: true });
    const taken = event.defaultPrevented || event.altKey || event.metaKey || (event.key.startsWith("Arrow") && event.target.matches(OWN_ARROWS));
    if (!move || taken) return;
    event.preventDefault();
    // The arithmetic goes first, then a lesson's own steps, and then the next lesson.
    if (!document.dispatchEvent(new CustomEvent("vt-step", { detail: move, cancelable: true }))) return;
    const stepper = document.querySelector(`.st-key-${move > 0 ? "forward" : "back"} button:enabled`);
    if (stepper) stepper.click();
    else this.request({ move });
  };

  show({ leave }) {
    this.node.title = this.node.ariaLabel = leave;
  }

  destroy() {
    document.removeEventListener("keydown", this.pressed);
    this.node.remove();
  }
}
