// view.js - puts the time slider's parts together, and holds what they share: the run, the time, the resource that
// sets the pods' widths, and the selected pod.  Every change goes through show(), which draws all the parts again.

function picker(label, onChange) {
  const select = element("select");
  select.addEventListener("change", () => onChange(select.selectedIndex));
  return { select, element: element("label", "", label, select) };
}

// The resource of which the greatest part is requested, leaving out the number of pods.
function fullestResource(run, state) {
  const total = (amountsOf, i) => state.places.reduce((sum, each) => sum + (each ? (amountsOf(each)?.[i] ?? 0) : 0), 0);
  const shares = run.resources.slice(0, -1).map((_, i) => total((each) => each.requested, i) / (total((each) => each.allocatable, i) || Infinity));
  return Math.max(0, shares.indexOf(Math.max(...shares)));
}

function limitsText(run) {
  const pods = `This run has ${countText(run.allPods, "pod")}, so the page keeps only the ${countText(run.pods.length)} that waited longest. ` +
    `The others are counted, and drawn in grey. The slider stops at ${countText(run.stops.length, "instant")}. `;
  const holds = `Of the ${countText(run.allHolds)} times that a job was held, the page keeps the ${countText(run.holds.length)} longest.`;
  return (run.instants ? pods : "") + (run.allHolds > run.holds.length ? holds : "");
}

function totalsText({ places, queue, holds, leftOutOfQueue }) {
  const nodes = places.filter(Boolean);
  return [
    countText(nodes.filter((state) => state.isPresent || !state.node.versions.length).length, "node"),
    `${countText(nodes.reduce((sum, state) => sum + state.requested.at(-1), 0), "pod")} on nodes`,
    `${countText(queue.length + leftOutOfQueue)} in the queue`,
    ...(holds.length ? [`${countText(holds.length, "job")} held`] : []),
  ].map((part) => part.replaceAll(" ", "\u00a0")).join(" · ");
}

class View {
  constructor(section, data) {
    this.data = data;
    this.runs = [];
    this.clock = new Clock(this);
    this.search = new Search(this);
    this.nodes = new NodeList(this);
    this.overview = new Overview(this);
    this.queue = new Queue();
    this.history = new PodHistory(this);
    this.limits = element("p", "limits");
    this.totals = element("p", "totals");

    this.resourcePicker = picker("Width by", (resource) => this.show({ resource }));
    const runPicker = picker("Run", (index) => this.setRun(index));
    runPicker.select.append(...data.runs.map((run) => new Option(run.name)));
    runPicker.element.hidden = data.runs.length < 2;
    const stages = ["starting", "running", "terminating"].map((stage) => element("span", "", element("i", `block ${stage}`), stage));
    this.stage = element("div", "stage",
      element("div", "", this.overview.element, this.nodes.element, element("div", "legend stages", ...stages)),
      element("aside", "", this.history.element, this.search.element, this.queue.element));
    section.append(this.limits, element("div", "pickers", runPicker.element, this.resourcePicker.element, this.search.input),
      this.clock.element, this.totals, this.stage);

    // Playing replaces the pods' elements, so it must stop before a click on one can be completed.
    for (const type of ["pointerdown", "keydown"]) this.stage.addEventListener(type, () => this.clock.pause());
    this.stage.addEventListener("click", ({ target }) => {
      const pod = this.run.pods[target.closest("[data-pod]")?.dataset.pod];
      if (pod) this.select(pod, this.search.element.contains(target));
    });
    section.addEventListener("keydown", (event) => event.key == "Escape" && this.select(null));
    this.setRun(0);
  }

  // The time and the resource carry over from one run to the next, so that runs can be compared.
  setRun(index) {
    const resourceName = this.run?.resources[this.resource];
    const run = (this.run = this.runs[index] ??= new Run(this.data.runs[index], this.data.texts));
    const busiest = this.clock.setRun(run);
    const resource = run.resources.includes(resourceName) ? run.resources.indexOf(resourceName) : fullestResource(run, run.at(busiest));
    this.resourcePicker.select.replaceChildren(...run.resources.map((name, i) => new Option(name, name, false, i == resource)));
    this.limits.textContent = limitsText(run);
    this.search.find(run);
    this.history.setPod(null);
    this.show({ time: this.time ?? busiest, resource, selected: null });
  }

  // With `reveal`, go to a time at which the pod exists, and to the page that lists its node.
  select(pod, reveal) {
    const hadFocus = this.history.element.contains(document.activeElement);
    const time = pod && reveal && !stageOf(pod, this.time) ? (pod.node ? pod.scheduled : pod.created) : this.time;
    if (reveal) this.nodes.wantedPlace = pod.node?.place;
    this.history.setPod(pod);
    this.clock.pause();
    this.show({ selected: pod, time });
    if (hadFocus) (pod ? this.history.element : this.nodes.cards).focus({ preventScroll: true });
  }

  show(changes) {
    Object.assign(this, changes);
    this.time = this.run.shownTime(this.time);
    this.state = this.run.at(this.time);
    const focused = document.activeElement;
    const group = focused.dataset.pod && focused.closest("[role=group]");
    this.totals.textContent = totalsText(this.state);
    for (const part of [this.clock, this.nodes, this.overview, this.queue, this.search, this.history]) part.draw(this);
    if (group) (group.querySelector(`[data-pod="${focused.dataset.pod}"]`) ?? group).focus({ preventScroll: true });
  }
}

new View(document.querySelector("#cluster"), JSON.parse(document.querySelector("#slider-data").textContent));
