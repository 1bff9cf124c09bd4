// legends.js - makes each key of a chart's legend a button, which hides and shows the marks of its colour.

for (const swatch of document.querySelectorAll("figure .legend .swatch")) {
  const key = swatch.parentNode;
  const marks = key.closest("figure").querySelectorAll(`.canvas .${swatch.classList[1]}`);
  const toggle = button("", () => {
    const hide = toggle.ariaPressed == "true";
    toggle.ariaPressed = String(!hide);
    marks.forEach((mark) => mark.classList.toggle("off", hide));
  }, ...key.childNodes);
  toggle.ariaPressed = "true";
  toggle.title = "Hide or show";
  key.replaceWith(toggle);
}
