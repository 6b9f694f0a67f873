// Loads plotly.js, once.

let loading;

export const loadPlotly = (src) =>
  (loading ??= new Promise((onload, onerror) =>
    document.head.append(Object.assign(document.createElement("script"), { src, onload, onerror })),
  ));
