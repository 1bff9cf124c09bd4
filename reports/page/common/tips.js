// tips.js - the box that shows a value or a meaning beside the pointer, or beside whatever has the keyboard's focus.
//
// An element with a `data-tip` gets one: its first line is the heading.

const tip = Object.assign(element("div", "tip"), { role: "status" });
const cursor = element("div", "cursor");

// Moving the focus may scroll the page, so a tip that the keyboard asked for is drawn again instead of hidden.
let redrawTip = null;

function hideTip() {
  tip.hidden = cursor.hidden = true;
  redrawTip = null;
}

function showTip(x, y, heading, lines) {
  const gap = 14;
  tip.replaceChildren(element("strong", "", heading), ...lines.map((line) => element("div", "", ...[line].flat())));
  tip.style.left = 0;
  tip.hidden = false;
  const fitsRight = x + gap + tip.offsetWidth < document.documentElement.clientWidth;
  const fitsAbove = y - gap - tip.offsetHeight > 0;
  tip.style.left = `${fitsRight ? x + gap : Math.max(4, x - gap - tip.offsetWidth)}px`;
  tip.style.top = `${fitsAbove ? y - gap - tip.offsetHeight : y + gap}px`;
}

function showTipOf(mark, x, y) {
  const [heading, ...lines] = mark.dataset.tip.split("\n");
  showTip(x, y, heading, lines);
}

function keepTip(draw) {
  redrawTip = draw;
  draw();
}

// These capture their events, so that a chart's own listener, which comes later, can show something else.
for (const type of ["pointermove", "pointerdown"]) {
  addEventListener(type, (event) => {
    const mark = event.target.closest?.("[data-tip]");
    hideTip();
    if (mark) showTipOf(mark, event.clientX, event.clientY);
  }, true);
}

addEventListener("focusin", ({ target }) => {
  if (!target.dataset?.tip || !target.matches(":focus-visible")) return;
  keepTip(() => {
    const box = target.getBoundingClientRect();
    showTipOf(target, box.left + box.width / 2, box.top + box.height / 2);
  });
});

addEventListener("focusout", () => redrawTip && hideTip());
addEventListener("keydown", (event) => event.key == "Escape" && hideTip());
addEventListener("scroll", () => (redrawTip ?? hideTip)());
addEventListener("resize", hideTip);
hideTip();
document.body.append(cursor, tip);
