// Points, on a canvas: thousands of SVG elements would be too slow to recolour.

import { svg } from "./dom.js";
import { CORNERS, symbolPath } from "./look.js";
import { at } from "./wire.js";

const REACH = 22; // pixels from a click to the point that it picks

/** Calls paint(x, y, radius, symbol, colour, opacity) for each point of a mark, in pixels. */
function each(mark, frame, view, paint) {
  const [xs, ys, shares, labels] = [mark.x, mark.y, mark.shares, mark.labels].map((v) => at(v, frame));
  if (!xs) return;
  const { look } = view;
  const room = Math.sqrt((view.width * view.height) / xs.length);
  const radius = (mark.size ? mark.size * look.zoom : Math.max(3.2, Math.min(11 * look.zoom, 0.42 * room))) / 2;
  const plain = look.colour(at(mark.colour, frame));
  const K = shares?.shape[1];
  const count = Math.min(at(mark.count, frame) ?? Infinity, xs.length);
  for (let n = 0; n < count; n++) {
    let [colour, top] = [plain, labels ? labels[n] : -1];
    if (shares) {
      let [red, green, blue, total, most] = [0, 0, 0, 0, -1];
      for (let k = 0; k < K; k++) {
        const share = shares[n * K + k];
        const rgb = look.rgb[k % look.rgb.length];
        red += share * rgb[0];
        green += share * rgb[1];
        blue += share * rgb[2];
        total += share;
        if (share > most) [most, top] = [share, k];
      }
      colour = `rgb(${(red / total) | 0},${(green / total) | 0},${(blue / total) | 0})`;
    } else if (top >= 0) {
      colour = look.colour(top);
    }
    const symbol = mark.symbol ?? (top >= 0 ? look.symbol(top) : "circle");
    paint(view.x(xs[n]), view.y(ys[n]), radius, symbol, colour, mark.opacity);
  }
  const n = mark.picked === null ? -1 : (mark.ids?.indexOf(mark.picked) ?? -1);
  if (n >= 0 && n < count) paint(view.x(xs[n]), view.y(ys[n]), radius + 6, "ring", look.named["@ink"], 1);
}

export function paintDots(canvas, marks, frame, view) {
  const pen = canvas.getContext("2d");
  pen.setTransform(canvas.width / view.width, 0, 0, canvas.height / view.height, 0, 0);
  pen.clearRect(0, 0, view.width, view.height);
  pen.lineWidth = 2 * view.look.zoom;
  let last;
  for (const mark of marks) {
    each(mark, frame, view, (x, y, r, symbol, colour, opacity) => {
      pen.globalAlpha = opacity;
      if (colour !== last) pen.fillStyle = last = colour;
      pen.beginPath();
      const corners = CORNERS[symbol];
      if (corners) for (const [u, v] of corners) pen.lineTo(x + r * u, y + r * v);
      else pen.arc(x, y, r, 0, 2 * Math.PI);
      if (symbol !== "ring") return pen.fill();
      pen.strokeStyle = colour;
      pen.stroke();
    });
  }
}

/** The same points as vector shapes, for a saved picture. */
export function dotsAsSvg(marks, frame, view) {
  const group = svg("g", { "stroke-width": 2 * view.look.zoom });
  for (const mark of marks) {
    each(mark, frame, view, (x, y, r, symbol, colour, opacity) => {
      const paint = symbol === "ring" ? { fill: "none", stroke: colour } : { fill: colour };
      if (Number.isFinite(x + y)) group.append(svg("path", { d: symbolPath(symbol, x, y, r), opacity, ...paint }));
    });
  }
  return group;
}

/** The id of the pickable point nearest to a pixel, if one is within reach. */
export function dotNear(marks, frame, view, px, py) {
  let [best, id] = [REACH ** 2, null];
  for (const mark of marks.filter((mark) => mark.ids)) {
    const [xs, ys] = [at(mark.x, frame), at(mark.y, frame)];
    for (let n = 0; n < xs.length; n++) {
      const distance = (view.x(xs[n]) - px) ** 2 + (view.y(ys[n]) - py) ** 2;
      if (distance < best) [best, id] = [distance, mark.ids[n]];
    }
  }
  return id;
}
