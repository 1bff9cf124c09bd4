// steps.js - shows one step of a lesson at a time, and the timeline only as far as that step.  Without this script, all steps show.
const stage = document.querySelector("#steps");
const steps = [...stage.querySelectorAll("article")];
const back = element("button", "", "← Back");
const next = element("button", "", "Next →");
const slider = Object.assign(element("input"), { type: "range", max: steps.length - 1, ariaLabel: "Step" });
const counter = element("output");

function showStep(wanted) {
  const index = clamp(wanted, steps.length);
  steps.forEach((step, position) => step.classList.toggle("away", position != index));
  slider.value = index;
  counter.textContent = `${index + 1} of ${steps.length}`;
  back.disabled = index == 0;
  next.disabled = index == steps.length - 1;
  stage.style.setProperty("--reached", next.disabled ? "100%" : steps[index].dataset.reached);
}

back.addEventListener("click", () => showStep(slider.valueAsNumber - 1));
next.addEventListener("click", () => showStep(slider.valueAsNumber + 1));
slider.addEventListener("input", () => showStep(slider.valueAsNumber));
addEventListener("keydown", (event) => {
  const stride = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (stride && event.target != slider && !event.altKey && !event.defaultPrevented) showStep(slider.valueAsNumber + stride);
});
stage.querySelector("h2").after(element("div", "controls", back, next, slider, counter));
showStep(0);
