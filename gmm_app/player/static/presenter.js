// Presenter mode is a class on the page; the style sheets do the rest.

import { presenting } from "./dom.js";
import { isTaken } from "./keys.js";

const page = document.documentElement;

export function setPresenting(on) {
  if (on === presenting()) return;
  page.classList.toggle("gmm-present", on);
  dispatchEvent(new Event("gmm-present"));
  dispatchEvent(new Event("resize"));
}

let wantsFullScreen = true;

function fillScreen() {
  if (!wantsFullScreen || !presenting() || document.fullscreenElement) return;
  wantsFullScreen = false;
  page.requestFullscreen?.().catch(() => {}); // refused in a frame; the mode works without it
}

export function togglePresenting() {
  setPresenting(!presenting());
  wantsFullScreen = true;
  if (presenting()) fillScreen();
  else if (document.fullscreenElement) document.exitFullscreen();
}

addEventListener(
  "keydown",
  (event) => {
    // A clicker's "start show" button sends F5, and a reload would lose an upload.
    if (event.key === "F5" && presenting()) {
      event.preventDefault();
      wantsFullScreen = true;
    } else if (isTaken(event)) return;
    if (event.key.toLowerCase() === "p" || (event.key === "Escape" && presenting())) togglePresenting();
    // A browser grants full screen only on a key press, so a present=1 link waits for the first.
    else fillScreen();
  },
  true,
);
