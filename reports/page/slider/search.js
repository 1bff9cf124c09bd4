// search.js - finds pods by part of their name, namespace or workload, and nodes by part of theirs.

const MOST_FOUND_LISTED = 30;

function waitOf(pod, run) {
  return Math.min(pod.scheduled, pod.ended, run.end) - pod.created + pod.held;
}

class Search {
  constructor(view) {
    this.input = Object.assign(element("input"), { type: "search", placeholder: "Find a pod, workload or node", ariaLabel: "Find a pod, workload or node" });
    this.input.addEventListener("input", () => {
      this.find(view.run);
      view.show();
    });
    this.input.addEventListener("keydown", (event) => event.key == "Enter" && this.worst?.length && view.select(this.worst[0], true));
    this.heading = element("h3");
    this.list = Object.assign(element("div", "entries"), { role: "group", ariaLabel: "Matching pods. The arrow keys move between them." });
    arrowKeysWithin(this.list, "[data-pod]");
    this.element = element("div", "found", this.heading, this.list);
  }

  // `found` is the set of matching pods, or null without a search.
  find(run) {
    this.wanted = this.input.value.trim().toLowerCase();
    const matches = (pod) => this.admitsName(pod.fullName) || this.admitsName(pod.workload) || (pod.node && this.admitsName(pod.node.name));
    const pods = this.wanted ? run.pods.filter(matches) : [];
    this.found = this.wanted ? new Set(pods) : null;
    this.worst = pods.sort((a, b) => waitOf(b, run) - waitOf(a, run)).slice(0, MOST_FOUND_LISTED);
  }

  admitsName(name) {
    return name.toLowerCase().includes(this.wanted);
  }

  admits(pod) {
    return !this.found || this.found.has(pod);
  }

  // Whether the node matches, or has a pod that does.
  marks(state) {
    return this.admitsName(state.node.name) || state.pods.some((pod) => this.found.has(pod));
  }

  draw(view) {
    const { run, time } = view;
    this.element.hidden = !this.found;
    if (!this.found) return;
    const scope = run.instants ? `among the ${countText(run.pods.length)} on this page` : "in the whole run";
    this.heading.replaceChildren(`${countText(this.found.size, "matching pod")} `, element("small", "", scope));
    this.list.replaceChildren(
      ...this.worst.map((pod) => podButton(view, pod, "entry", ...entryParts(pod.name, `waits ${durationText(waitOf(pod, run))}`, whereText(pod, time)))),
      this.found.size > this.worst.length ? element("p", "", `and ${countText(this.found.size - this.worst.length)} more, with no longer waits`) : "",
    );
  }
}
