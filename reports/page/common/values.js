// values.js - shows a chart's values under the pointer, or at a place that the arrow keys move.
//
// Every text comes ready from an attribute that src/report/render/svg_chart.c wrote.

function valueLine(series, column) {
  const value = series.dataset.values.split("|")[column];
  const swatch = series.classList.length ? element("i", `swatch ${series.classList[0]}`) : "";
  if (!value || series.classList.contains("off")) return [];
  return [[element("span", "", swatch, series.dataset.name), element("b", "", value)]];
}

// A chart whose values lie in columns.  It shows every series' value in a column or, in a heat map, one row's.
function followColumns(plot, grid) {
  const headings = grid.dataset.columns.split("\n");
  const [first, pitch] = [Number(grid.dataset.first), Number(grid.dataset.pitch)];
  const isHeatMap = grid.classList.contains("heat");
  const series = [...grid.children];
  let [column, row] = [0, 0];

  function area() {
    const [box, style] = [plot.getBoundingClientRect(), getComputedStyle(plot)];
    const [left, top] = [box.left + parseFloat(style.paddingLeft), box.top + parseFloat(style.paddingTop)];
    return new DOMRect(left, top, box.right - parseFloat(style.paddingRight) - left, box.bottom - parseFloat(style.paddingBottom) - top);
  }

  function show(pointerY) {
    const box = area();
    const x = box.left + Math.min(1, first + column * pitch) * box.width;
    const y = pointerY ?? box.top + (isHeatMap ? (row + 0.5) / series.length : 0.5) * box.height;
    showTip(x, y, headings[column], (isHeatMap ? [series[row]] : series).flatMap((each) => valueLine(each, column)));
    cursor.hidden = false;
    Object.assign(cursor.style, { left: `${x}px`, top: `${box.top}px`, height: `${box.height}px` });
  }

  function point(event) {
    const box = area();
    const across = (event.clientX - box.left) / box.width;
    column = across >= 1 ? headings.length - 1 : clamp(Math.round((across - first) / pitch), headings.length);
    row = clamp(Math.floor(((event.clientY - box.top) / box.height) * series.length), series.length);
    show(event.clientY);
  }

  plot.tabIndex = 0;
  plot.addEventListener("pointermove", point);
  plot.addEventListener("pointerdown", point);
  plot.addEventListener("focus", () => plot.matches(":focus-visible") && keepTip(show));
  plot.addEventListener("keydown", (event) => {
    if (isHeatMap && ["ArrowUp", "ArrowDown"].includes(event.key)) row = movedBy(event, row, series.length) ?? row;
    else column = movedBy(event, column, headings.length) ?? column;
    if (event.defaultPrevented) keepTip(show);
  });
}

for (const plot of document.querySelectorAll(".plot, .timeline")) {
  const grid = plot.querySelector("[data-columns]");
  Object.assign(plot, { role: "group", ariaLabel: "A chart. The arrow keys read its values." });
  if (grid) followColumns(plot, grid);
  else arrowKeysWithin(plot, "[data-tip]");
}
