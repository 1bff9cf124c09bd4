// queue.js - what waits at one instant: pods without a node, and jobs whose pods may not be created yet.

const MOST_WAITING_LISTED = 50;

// One line of a list: a name, a figure beside it, and a remark below.
function entryParts(name, figure, remark) {
  return [element("i", "swatch"), element("span", "name", name), element("span", "figure", figure), element("small", "", remark)];
}

class Queue {
  constructor() {
    this.heading = element("h3");
    this.list = Object.assign(element("div", "entries"), { role: "group", ariaLabel: "The queue. The arrow keys move between its pods." });
    arrowKeysWithin(this.list, "[data-pod]");
    this.element = element("div", "waiting-list", this.heading, this.list);
  }

  draw(view) {
    const { queue, holds, leftOutOfQueue, time } = view.state;
    const pods = queue.filter((pod) => view.search.admits(pod)).sort((a, b) => a.created - b.created).slice(0, MOST_WAITING_LISTED);
    const jobs = holds.filter((hold) => view.search.admitsName(hold.workload)).slice(0, MOST_WAITING_LISTED);
    const unlisted = queue.length + leftOutOfQueue - pods.length;
    this.heading.replaceChildren("The queue ", element("small", "", "with each pod's main cause"));
    this.list.replaceChildren(
      ...pods.map((pod) => podButton(view, pod, "entry", ...entryParts(pod.name, durationText(time - pod.created), pod.causes[0]?.cause ?? ""))),
      unlisted ? element("p", "", `${pods.length ? "and " : ""}${countText(unlisted, "other pod")}`) : "",
      ...jobs.map((hold) => paint(element("div", "entry held", ...entryParts(hold.workload, "held", hold.cause)), hold.workload)),
      holds.length > jobs.length ? element("p", "", `${jobs.length ? "and " : ""}${countText(holds.length - jobs.length, "other held job")}`) : "",
      pods.length + unlisted + holds.length ? "" : element("p", "", "Nothing is waiting."),
    );
  }
}
