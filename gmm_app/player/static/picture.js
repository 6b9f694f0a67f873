// The frame on screen as a PNG or SVG file, for slides.

import { html, set, svg } from "./dom.js";

const MARGIN = 12;
const PNG_SCALE = 2;

async function figure(panel) {
  const { width, height } = panel.plot._fullLayout;
  const url = await Plotly.toImage(panel.plot, { format: "svg", width, height });
  const text = decodeURIComponent(url.slice(url.indexOf(",") + 1));
  return new DOMParser().parseFromString(text, "image/svg+xml").documentElement;
}

/** An element's text as SVG, line by line, where the browser has put it. */
function lettering(element, origin) {
  const lines = [];
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  const range = document.createRange();
  while (walker.nextNode()) {
    const node = walker.currentNode;
    const { color, fontSize, fontWeight } = getComputedStyle(node.parentElement);
    let [top, left] = [null, 0];
    for (let i = 0; i < node.length; i++) {
      range.setStart(node, i);
      range.setEnd(node, i + 1);
      const box = range.getBoundingClientRect();
      if (!box.width) continue;
      if (top === null || box.top > top + box.height / 2) {
        ({ top, left } = box);
        const place = { x: box.left - origin.left, y: top - origin.top + 0.8 * box.height };
        lines.push(svg("text", { ...place, fill: color, "font-size": fontSize, "font-weight": fontWeight }));
      }
      lines.at(-1).textContent += node.data[i];
      // A file cannot use the page's font, and a wider one would run off the edge.
      if (node.data[i].trim()) set(lines.at(-1), { textLength: box.right - left, lengthAdjust: "spacingAndGlyphs" });
    }
  }
  return lines;
}

async function compose(player) {
  const panels = player.parts.filter((part) => part.plot && part.node.offsetParent);
  const origin = player.stage.getBoundingClientRect();
  const right = Math.max(...panels.map((panel) => panel.node.getBoundingClientRect().right));
  const [width, height] = [right - origin.left + 2 * MARGIN, origin.height + 2 * MARGIN].map(Math.ceil);
  const content = svg("g", { transform: `translate(${MARGIN} ${MARGIN})`, "font-family": `${player.look.font}, sans-serif` });
  for (const panel of panels) {
    const { left, top } = panel.box.getBoundingClientRect();
    const place = { transform: `translate(${left - origin.left} ${top - origin.top})` };
    content.append(svg("g", place, await figure(panel), panel.marksAsSvg(player.frame)));
    content.append(...lettering(panel.title, origin), ...lettering(panel.caption, origin));
  }
  const paper = svg("rect", { width, height, fill: player.look.named["@paper"] });
  return [svg("svg", { width, height, viewBox: `0 0 ${width} ${height}` }, paper, content), width, height];
}

export async function savePicture(player, format) {
  player.pause();
  player.draw(player.frame, 1);
  const [picture, width, height] = await compose(player);
  let blob = new Blob([new XMLSerializer().serializeToString(picture)], { type: "image/svg+xml" });
  if (format === "png") {
    const image = html("img", { src: URL.createObjectURL(blob) });
    await image.decode();
    const canvas = html("canvas", { width: width * PNG_SCALE, height: height * PNG_SCALE });
    canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
    URL.revokeObjectURL(image.src);
    blob = await new Promise((resolve) => canvas.toBlob(resolve));
  }
  const href = URL.createObjectURL(blob);
  html("a", { href, download: `gmm-lab-step-${player.step}.${format}` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 10_000);
}
