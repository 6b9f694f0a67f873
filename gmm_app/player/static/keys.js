// Keys work anywhere on the page, unless the focused control needs them itself.

import { presenting } from "./dom.js";

const ACTIONS = {
  ArrowRight: "forward",
  PageDown: "forward",
  ArrowLeft: "back",
  PageUp: "back",
  " ": "toggle",
  Home: "first",
  End: "last",
};
// Clickers differ: some send the vertical arrows, and their "blank screen" button sends . or b.
const WHILE_PRESENTING = { ArrowDown: "forward", ArrowUp: "back", ".": "toggle", b: "toggle", f: "formulas" };

// Whether the focus got where it is without a click: by Tab, or through a screen reader.
let [tabbedTo, pointedAt, focused] = [false, -Infinity, null];
for (const type of ["pointerdown", "pointerup"]) addEventListener(type, (event) => ([tabbedTo, pointedAt] = [false, event.timeStamp]), true);
addEventListener("keydown", (event) => event.key === "Tab" && (pointedAt = -Infinity), true);
addEventListener("focusin", (event) => {
  if (event.target !== focused) tabbedTo = event.timeStamp - pointedAt > 1000; // not on a return to the window
  focused = event.target;
}, true);

export const reachedByKeyboard = () => tabbedTo;

export function isTaken(event) {
  const { target, key } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || (event.shiftKey && key.length > 1)) return true;
  if (!target.closest) return false;
  if (target.closest("textarea, [role=listbox], [role=grid], [aria-modal=true], input[aria-expanded=true]")) return true;
  if (key.startsWith("Page")) return false;
  if (target.matches("input[role=combobox]")) return !/^(Arrow(Left|Right)| )$/.test(key) || (tabbedTo && key === " ");
  if (target.matches("input:not([type=range], [type=checkbox], [type=radio])")) return true;
  // A control that was clicked keeps the focus, but whoever clicked it wants to go on stepping.
  if (!tabbedTo) return false;
  if (key === " ") return Boolean(target.closest("button, summary, select, input:not([type=range])"));
  return key.length > 1 && Boolean(target.closest("input, select, [role=slider], [role=radio], [role=tab]"));
}

export function listenForKeys(player, signal) {
  const press = (event) => {
    const action = ACTIONS[event.key] ?? (presenting() ? WHILE_PRESENTING[event.key] : null);
    if (!action || !player.hasKeys() || isTaken(event)) return;
    event.preventDefault();
    event.stopPropagation();
    player[action]();
  };
  addEventListener("keydown", press, { capture: true, signal });
}
