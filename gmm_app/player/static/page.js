// What the shell needs from the browser: the address bar, the language, links and presenter mode.

import { note } from "./address.js";
import { setPresenting } from "./presenter.js";

let shown = null;

const toTop = () => document.querySelector("[data-testid=stMain]")?.scrollTo(0, 0);

// A link to a lesson is followed as Back and Forward are: in this session, which holds the data.
function follow(event) {
  const href = event.target.closest?.("[data-testid=stMain] a[href]")?.getAttribute("href");
  if (!href || !shown?.pages.includes(href.split("?")[0]) || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  toTop();
  history.pushState({}, "", href);
  dispatchEvent(new PopStateEvent("popstate"));
}

addEventListener("click", follow, true);
addEventListener("popstate", () => note({ settings: null }));

export default function ({ data }) {
  document.documentElement.lang = data.language;
  if (data.visit !== shown?.visit && data.present) setPresenting(true);
  if (shown && data.page !== shown.page) toTop();
  shown = data;
  note({ settings: data.query, page: data.page, linked: data.step });
}
