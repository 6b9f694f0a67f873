// How much room the plots get, so that they, the controls and the sentence fit the window.

import { presenting } from "./dom.js";

const longest = (items, text = (item) => item ?? "") =>
  items.reduce((a, b) => (text(b).length > text(a).length ? b : a), items[0]);

/** Leaves room for each text at its longest, so that stepping moves nothing and plots line up. */
export function reserveText({ parts, areas, narrator, show, frame, playing }, stacked) {
  const panels = parts.filter((part) => part.plot);
  const inLine = (panel) => !stacked && panel.node.parentElement === areas.panels;
  const groups = [panels.filter(inLine), ...panels.filter((panel) => !inLine(panel)).map((panel) => [panel])];
  const rows = [[narrator.sentence]];
  for (const name of ["title", "caption"]) {
    for (const panel of panels) panel[name].textContent = longest(panel.spec[name].values ?? [panel.spec[name]]);
    rows.push(...groups.map((group) => group.map((panel) => panel[name])));
  }
  narrator.say(longest(show.frames, (each) => each.label + each.sentence), true);
  for (const node of rows.flat()) node.style.minHeight = "";
  const heights = rows.map((row) => Math.max(...row.map((node) => node.offsetHeight)));
  rows.forEach((row, i) => row.forEach((node) => (node.style.minHeight = `${heights[i]}px`)));
  narrator.say(show.frames[frame], playing);
  for (const part of parts) part.label(frame);
}

export function roomForStage({ show, context, root, stage, controls, narrator, areas }) {
  if (show.height && !(presenting() && context.main)) return show.height;
  let top = root.getBoundingClientRect().top;
  for (let node = root; node; node = node.parentElement) top += node.scrollTop;
  const below = presenting() ? root.offsetHeight - stage.offsetHeight : controls.offsetHeight + narrator.node.offsetHeight;
  const room = innerHeight - (top > innerHeight * 0.6 ? 120 : top) - below - 14;
  if (presenting()) return Math.max(200, room);
  // The cards get what the plot can spare.
  const cards = areas.cards.offsetHeight + 8;
  return Math.round(Math.max(240, Math.min(720, room, Math.max(room - cards, 0.52 * innerHeight))));
}
