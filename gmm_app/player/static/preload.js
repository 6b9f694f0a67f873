// Fetches the player while Python is still computing the first show.

import "./player.js";
import { loadPlotly } from "./plotly.js";

export default function (_, plotlyUrl) {
  loadPlotly(plotlyUrl);
}
