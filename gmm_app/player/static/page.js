// What the shell needs from the browser: the address bar, the language, links and presenter mode.

import { note } from "./address.js";
import { setPresenting } from "./presenter.js";

let [shown, follow] = [null, null];

const toTop = () => document.querySelector("[data-testid=stMain]")?.scrollTo(0, 0);

// A link to a lesson stays in this session, which holds the visitor's data.
addEventListener("click", (event) => {
  const href = event.target.closest?.("[data-testid=stMain] a[href]")?.getAttribute("href");
  if (!href || !shown?.pages.includes(href.split("?")[0]) || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  toTop();
  follow(href);
}, true);

export default function ({ data, setTriggerValue }) {
  document.documentElement.lang = data.language;
  if (data.visit !== shown?.visit && data.present) setPresenting(true);
  if (shown && data.page !== shown.page) toTop();
  shown = data;
  follow = (href) => setTriggerValue("follow", href);
  note({ settings: data.query, page: data.page });
}
