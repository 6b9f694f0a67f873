// What the shell needs from the browser: the address bar, the language, links and presenter mode.

import { note } from "./address.js";
import { setPresenting } from "./presenter.js";

let shown = null;

const openAddress = () => void dispatchEvent(new PopStateEvent("popstate"));
const toTop = () => document.querySelector("[data-testid=stMain]")?.scrollTo(0, 0);

// A link to a lesson is followed as Back and Forward are: in this session, which holds the data.
function follow(event) {
  const href = event.target.closest?.("[data-testid=stMain] a[href]")?.getAttribute("href");
  if (!href || !shown?.pages.includes(href.split("?")[0]) || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  toTop();
  history.pushState({}, "", href);
  openAddress();
}

addEventListener("click", follow, true);
addEventListener("popstate", ({ state }) => {
  note({ settings: null });
  if (!state?.run) return;
  // Back or Forward: ask again, for the run that this entry last showed.
  const url = new URL(location);
  url.searchParams.set("run", state.run);
  history.replaceState(state, "", url);
  openAddress();
});

export default function ({ data }) {
  document.documentElement.lang = data.language;
  const before = shown;
  shown = data;
  // After a restart or a long sleep, the server was told only the link that opened this tab.
  if (before && data.visit !== before.visit && data.page === before.page) return openAddress();
  if (!before && data.present) setPresenting(true);
  if (before && data.page !== before.page) toTop();
  note({ settings: data.query, run: data.run, page: data.page, linked: data.step });
}
