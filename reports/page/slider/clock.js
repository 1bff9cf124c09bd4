// clock.js - the slider itself, with its buttons, and behind it the queue's length and the evictions over the whole run.

const PLAYING_MS = 30000; // for a whole run
const BACKDROP_SAMPLES = 200;

class Clock {
  constructor(view) {
    this.view = view;
    this.play = button("play", () => (this.frame ? this.pause() : this.start()));
    this.back = Object.assign(button("back", () => this.step(-1), "‹"), { title: "The change before", ariaLabel: "The change before" });
    this.next = Object.assign(button("next", () => this.step(1), "›"), { title: "The next change", ariaLabel: "The next change" });
    this.range = Object.assign(element("input"), { type: "range", ariaLabel: "Time" });
    this.range.addEventListener("input", () => this.goTo(view.run.instants?.[this.range.value] ?? this.range.valueAsNumber));
    this.backdrop = element("div", "backdrop");
    this.caption = element("small");
    this.output = element("output");
    this.element = element("div", "clock", element("div", "buttons", this.play, this.back, this.next),
      element("div", "track", this.backdrop, this.range, this.caption), this.output);
    this.pause();
  }

  // Return a good time to start looking: when the queue is longest, or else when there are pods.
  setRun(run) {
    Object.assign(this.range, run.instants ? { max: run.instants.length - 1, step: 1 } : { max: run.end, step: "any" });
    const lengths = run.queueLengths(BACKDROP_SAMPLES);
    const peak = lengths.reduce((best, each) => (each.count > best.count ? each : best));
    this.view.stage.classList.toggle("has-queue", peak.count > 0);
    const percent = (part, whole) => `${((100 * part) / (whole || 1)).toFixed(2)}%`;
    const area = element("div", "lengths");
    const outline = lengths.map(({ time, count }) => `${percent(time, run.end)} ${percent(peak.count - count, peak.count)}`);
    area.style.clipPath = `polygon(0 100%, ${outline}, 100% 100%)`;
    const evicted = run.pods.filter((pod) => pod.outcome == "evicted").map((pod) => Math.min(pod.stopping, pod.ended, run.end));
    const marks = [...new Set(evicted.map((time) => Math.round((BACKDROP_SAMPLES * time) / (run.end || 1))))].map((sample) => {
      const mark = element("i");
      mark.style.left = percent(sample, BACKDROP_SAMPLES);
      return mark;
    });
    this.backdrop.replaceChildren(peak.count ? area : "", ...marks);
    this.caption.replaceChildren(peak.count ? element("span", "", element("i", "swatch c9"), "the queue's length") : "",
      marks.length ? element("span", "", element("i", "swatch c12"), "evictions") : "", run.stops.length > 2 ? "" : "Nothing changes in this run.");
    const isEmptyAtPeak = !peak.count && !run.pods.some((pod) => stageOf(pod, peak.time));
    return isEmptyAtPeak ? run.shownTime(run.byBinding[run.pods.length >> 1]?.scheduled ?? 0) : peak.time;
  }

  goTo(time) {
    this.pause();
    this.view.show({ time });
  }

  step(direction) {
    const { run, time } = this.view;
    this.goTo((direction > 0 ? run.stops.find((stop) => stop > time) : run.stops.findLast((stop) => stop < time)) ?? time);
  }

  start() {
    const from = this.view.time < this.view.run.end ? this.view.time : 0;
    const began = performance.now();
    const advance = () => {
      const time = from + ((performance.now() - began) / PLAYING_MS) * this.view.run.end;
      if (this.view.run.shownTime(time) != this.view.time) this.view.show({ time });
      if (time < this.view.run.end) this.frame = requestAnimationFrame(advance);
      else this.pause();
    };
    this.frame = requestAnimationFrame(advance);
    this.play.textContent = "Pause";
  }

  pause() {
    cancelAnimationFrame(this.frame);
    this.frame = null;
    this.play.textContent = "Play";
  }

  draw({ run, time }) {
    this.range.value = run.instants?.indexOf(time) ?? time;
    this.range.ariaValueText = instantText(time);
    this.output.replaceChildren(element("b", "", instantText(time)), " ", element("small", "", realTimeText(run, time)));
  }
}
