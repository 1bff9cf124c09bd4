// history.js - the selected pod: what happened to it and when, and why it waited.

// A list of {time, text, other}, where `other` is the index of a pod that the text ends with.
function lifeOf(run, pod) {
  const waited = durationText(Math.min(pod.scheduled, pod.ended, run.end) - pod.created);
  const attempts = pod.attempts > 1 ? ` and ${countText(pod.attempts, "attempt")}` : "";
  const steps = [
    pod.held > 0 && { time: pod.created - pod.held, text: `Submitted, and held for ${durationText(pod.held)}` },
    !pod.inPlace && { time: pod.created, text: pod.replaces == null ? "Created" : "Created to replace", other: pod.replaces },
    pod.node && { time: pod.scheduled, text: pod.inPlace ? `Already on ${pod.node.name}` : `Bound to ${pod.node.name}, after ${waited} Pending${attempts}` },
    !pod.inPlace && { time: pod.started, text: "Started" },
    pod.ready > pod.started && { time: pod.ready, text: "Ready" },
    ...pod.sizes.slice(1).filter((size, i) => size.requests != pod.sizes[i].requests)
      .map(({ time, requests }) => ({ time, text: `Resized to ${requestsText(run, requests)}` })),
    ...pod.events.filter((event) => event.time != null),
    pod.stopping < pod.ended && { time: pod.stopping, text: "Terminating" },
    !pod.node && { time: Math.min(pod.ended, run.end), text: `Never placed, after ${waited} Pending${attempts}` },
    { time: pod.ended, text: `Ended: ${pod.outcome}` },
    pod.replacedBy != null && { time: run.pods[pod.replacedBy].created, text: "Replaced by", other: pod.replacedBy },
  ];
  return steps.filter((step) => step && step.time < Infinity).sort((a, b) => a.time - b.time);
}

// The time before the pod existed has the causes of its job's holds.
function causesOf(run, pod) {
  const held = new Map();
  for (const { workload, cause, meaning, from, to } of run.holds) {
    const overlap = Math.min(to, pod.created) - Math.max(from, pod.created - pod.held);
    if (workload == pod.workload && overlap > 0) held.set(cause, { cause, meaning, duration: overlap + (held.get(cause)?.duration ?? 0) });
  }
  if (pod.held > 0 && !held.size) held.set("", { cause: "held", meaning: "its job had not been admitted", duration: pod.held });
  return [...held.values(), ...pod.causes].sort((a, b) => b.duration - a.duration);
}

class PodHistory {
  constructor(view) {
    this.view = view;
    this.now = element("p", "now");
    this.element = Object.assign(element("div", "history"), { role: "region", ariaLabel: "The pod's history", tabIndex: -1, hidden: true });
  }

  stepRow({ time, text, other }) {
    const { view } = this;
    const link = other == null ? "" : button("link", () => view.select(view.run.pods[other], true), view.run.pods[other].name);
    const when = Object.assign(button("link", () => view.clock.goTo(time), instantText(time)), { title: "Go to this time" });
    return element("li", "", when, element("span", "", `${text} `, link));
  }

  causeRow({ cause, meaning, duration }, longest) {
    const bar = element("i");
    bar.style.width = `${Math.max(1, (100 * duration) / (longest || 1))}%`;
    return element("li", "", element("span", "", cause), element("b", "", durationText(duration)), bar, element("small", "", meaning));
  }

  setPod(pod) {
    const { run } = this.view;
    this.element.hidden = !pod;
    if (!pod) return;
    const causes = causesOf(run, pod);
    const owner = pod.owner ? `, owned by ${pod.owner}` : "";
    this.element.replaceChildren(
      Object.assign(button("close", () => this.view.select(null), "×"), { ariaLabel: "Close" }),
      paint(element("h3", "", element("i", "swatch"), pod.name), pod.workload),
      element("p", "", `In ${pod.namespace}${owner}; priority ${pod.priority}; requests ${requestsText(run, pod.sizes[0].requests)}.`),
      this.now,
      element("ol", "life-steps", ...lifeOf(run, pod).map((step) => this.stepRow(step))),
      causes.length ? element("h4", "", "Why it waited") : "",
      element("ul", "causes", ...causes.map((cause) => this.causeRow(cause, causes[0].duration))),
      ...pod.events.filter((event) => event.time == null).map(({ text }) => element("p", "", text.replace(/\.?$/, "."))),
    );
  }

  draw({ selected, time }) {
    if (selected) this.now.textContent = `At ${instantText(time)}: ${whereText(selected, time)}.`;
  }
}
