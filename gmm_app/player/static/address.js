// The address bar: Python's settings, with the step and presenter mode, which only we know.

import { presenting } from "./dom.js";

const state = { settings: null, run: null, page: null, linked: null, step: null, stepOn: null };
let timer;

/** A shared link leaves presenter mode out: it would hide the controls from students. */
export function address(shared = false) {
  const step = state.stepOn === state.page ? state.step : state.linked; // until the player has loaded
  const parts = [state.settings, step === null ? "" : `step=${step}`, presenting() && !shared ? "present=1" : ""];
  const query = parts.filter(Boolean).join("&");
  return `${location.origin}${location.pathname}${query && "?"}${query}`;
}

export function note(changes) {
  Object.assign(state, changes);
  const { pathname } = location;
  clearTimeout(timer); // browsers limit how often the address may change
  timer = setTimeout(() => {
    if (state.settings !== null && pathname === location.pathname) history.replaceState({ run: state.run }, "", address());
  }, 80);
}

addEventListener("gmm-present", () => note({}));
