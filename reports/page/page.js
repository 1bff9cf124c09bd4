// Adds a list of the sections, and values on hover or touch.  The page works without it.
//
// Every text comes ready from an attribute that src/report/render/svg_chart.c wrote, and is shown only as text.
"use strict";

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

function listSections() {
  const links = [...document.querySelectorAll("main > section")].map((section) => {
    const link = element("a", "", section.querySelector("h2").textContent);
    link.href = `#${section.id}`;
    return link;
  });
  if (links.length > 3) document.querySelector("header").append(element("nav", "", ...links));
}

const tip = element("div", "tip");
const cursor = element("div", "cursor");

function hideTip() {
  tip.hidden = cursor.hidden = true;
}

function showTip(event, heading, lines) {
  const gap = 14;
  tip.replaceChildren(element("strong", "", heading), ...lines);
  tip.hidden = false;
  const fitsRight = event.clientX + gap + tip.offsetWidth < document.documentElement.clientWidth;
  const fitsAbove = event.clientY - gap - tip.offsetHeight > 0;
  tip.style.left = `${fitsRight ? event.clientX + gap : Math.max(0, event.clientX - gap - tip.offsetWidth)}px`;
  tip.style.top = `${fitsAbove ? event.clientY - gap - tip.offsetHeight : event.clientY + gap}px`;
}

function clamp(index, count) {
  return Math.max(0, Math.min(count - 1, index));
}

function seriesLine(series, column) {
  const value = series.dataset.values.split("|")[column];
  const colour = series.getAttribute("class");
  const swatch = colour ? element("i", `swatch ${colour}`) : "";
  return value ? [element("div", "", element("span", "", swatch, series.dataset.name), element("b", "", value))] : [];
}

// The column nearest to the pointer: every series' value there or, in a heat map, the one row's.
function showColumn(event, plot, grid) {
  const box = plot.getBoundingClientRect();
  const style = getComputedStyle(plot);
  const left = box.left + parseFloat(style.paddingLeft);
  const top = box.top + parseFloat(style.paddingTop);
  const width = box.right - parseFloat(style.paddingRight) - left;
  const height = box.bottom - parseFloat(style.paddingBottom) - top;

  const headings = grid.dataset.columns.split("|");
  const [first, pitch] = [Number(grid.dataset.first), Number(grid.dataset.pitch)];
  const across = (event.clientX - left) / width;
  const column = across >= 1 ? headings.length - 1 : clamp(Math.round((across - first) / pitch), headings.length);
  let series = [...grid.children];
  if (grid.classList.contains("heat")) {
    series = [series[clamp(Math.floor(((event.clientY - top) / height) * series.length), series.length)]];
  }
  showTip(event, headings[column], series.flatMap((each) => seriesLine(each, column)));
  cursor.hidden = false;
  cursor.style.left = `${left + Math.min(1, first + column * pitch) * width}px`;
  cursor.style.top = `${top}px`;
  cursor.style.height = `${height}px`;
}

function followPointer(event) {
  const mark = event.target.closest("[data-tip]");
  const plot = event.target.closest(".plot");
  const grid = plot?.querySelector("[data-columns]");
  hideTip();
  if (mark) {
    const [heading, ...lines] = mark.dataset.tip.split("\n");
    showTip(event, heading, lines.map((line) => element("div", "", line)));
  } else if (grid) {
    showColumn(event, plot, grid);
  }
}

listSections();
hideTip();
document.body.append(cursor, tip);
document.body.addEventListener("pointermove", followPointer);
document.body.addEventListener("pointerdown", followPointer);
addEventListener("scroll", hideTip);
addEventListener("beforeprint", () => document.querySelectorAll("details").forEach((each) => (each.open = true)));
