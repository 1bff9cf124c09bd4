// nodes.js - the nodes at one instant, each as a bar of its pods.  A large cluster is listed a page at a time.

const MOST_NODES_UNPAGED = 60;
const NODES_IN_PAGE = 24;
const MOST_PODS_IN_BAR = 150;
const CHARACTERS_IN_BAR = 38; // at its narrowest

// A pod, wherever it is drawn.  view.js handles the click.
function podButton(view, pod, className, ...children) {
  const made = paint(element("button", className, ...children), pod.workload);
  made.classList.toggle("selected", pod == view.selected);
  made.dataset.pod = pod.index;
  made.tabIndex = -1;
  return made;
}

function podInBar(view, pod, share) {
  const label = pod.owner || pod.name;
  const fits = share >= Math.min(0.25, (label.length + 1) / CHARACTERS_IN_BAR);
  const made = podButton(view, pod, `block ${stageOf(pod, view.time)}`, fits ? label : "");
  made.classList.toggle("dim", !view.search.admits(pod));
  made.style.width = `${100 * share}%`;
  made.ariaLabel = pod.fullName;
  made.dataset.tip = `${pod.fullName}\n${whereText(pod, view.time)}\nrequests ${requestsText(view.run, requestsOf(pod, view.time))}`;
  return made;
}

// The pods that are not drawn singly are one grey block, so that the bar is as full as the node.
// Nodes of unknown size share one scale, and have no ground that would say how much is free.
function nodeBar(view, state) {
  const mostRequested = () => view.state.places.reduce((most, each) => Math.max(most, each?.requested[view.resource] ?? 0), 0);
  const whole = Math.max(state.allocatable?.[view.resource] ?? mostRequested(), state.requested[view.resource]) || Infinity;
  const wanted = (pod) => pod == view.selected || view.search.found?.has(pod);
  const drawn = state.pods.length <= MOST_PODS_IN_BAR ? state.pods
    : [...state.pods].sort((a, b) => Boolean(wanted(b)) - Boolean(wanted(a))).slice(0, MOST_PODS_IN_BAR);
  const shares = drawn.map((pod) => requestsOf(pod, view.time)[view.resource] / whole);
  const bar = element("div", state.allocatable ? "fill" : "fill unsized", ...drawn.map((pod, i) => podInBar(view, pod, shares[i])));
  const others = state.requested.at(-1) - drawn.length;
  if (others > 0) {
    const share = Math.max(0, shares.reduce((rest, each) => rest - each, state.requested[view.resource] / whole));
    const block = element("span", "block others", share >= 0.4 ? countText(others, drawn.length ? "more pod" : "pod") : "");
    block.style.width = `${100 * share}%`;
    block.dataset.tip = `${countText(others, "pod")}\nThis page has only their total.`;
    bar.append(block);
  }
  return bar;
}

function nodeCard(view, state) {
  const { name, about } = state.node;
  const heading = element("div", "name", element("b", "", name), state.condition && element("span", "bad", state.condition));
  heading.dataset.tip = `${name}\n${about}`;
  return element("div", "node", heading, about && element("small", "about", about), nodeBar(view, state),
    element("small", "load", loadText(view.run, state, view.resource)));
}

// An empty place says which node had it, and which will.
function emptyCard(view, place) {
  const gone = view.run.places[place].findLast((node) => node.to <= view.time);
  const coming = view.run.places[place].find((node) => node.from > view.time);
  const line = (text, node) => element("small", "", element("b", "", text), " ", node.name);
  return element("div", "vacant",
    gone ? line(`Left at ${durationText(gone.to)}${gone.removedFor && ` (${gone.removedFor})`}:`, gone) : "",
    coming ? line(`Joins at ${durationText(coming.from)}:`, coming) : "");
}

class NodeList {
  constructor(view) {
    this.page = 0;
    this.turn = (pages) => {
      this.page += pages;
      view.show();
    };
    this.back = Object.assign(button("", () => this.turn(-1), "‹"), { ariaLabel: "The nodes before" });
    this.next = Object.assign(button("", () => this.turn(1), "›"), { ariaLabel: "The next nodes" });
    this.label = element("span");
    this.pager = element("div", "pager", this.back, this.next, this.label);
    this.cards = Object.assign(element("div", "cards"), { role: "group", ariaLabel: "Nodes. The arrow keys move between their pods." });
    arrowKeysWithin(this.cards, "[data-pod]");
    this.element = element("div", "", this.pager, this.cards);
  }

  // `wantedPlace`, if it is set, turns to the page with that place.
  draw(view) {
    const { places } = view.state;
    const isPaged = places.length > MOST_NODES_UNPAGED;
    this.listed = [...places.keys()];
    this.pager.hidden = !isPaged;
    if (isPaged) {
      const all = this.listed.filter((place) => places[place] && (!view.search.found || view.search.marks(places[place])));
      if (all.includes(this.wantedPlace)) this.page = Math.floor(all.indexOf(this.wantedPlace) / NODES_IN_PAGE);
      this.page = clamp(this.page, Math.ceil(all.length / NODES_IN_PAGE));
      const first = this.page * NODES_IN_PAGE;
      this.listed = all.slice(first, first + NODES_IN_PAGE);
      this.back.disabled = first == 0;
      this.next.disabled = first + NODES_IN_PAGE >= all.length;
      this.label.textContent = (all.length ? `${countText(first + 1)} to ${countText(first + this.listed.length)} of ` : "") +
        countText(all.length, view.search.found ? "matching node" : "node");
    }
    this.wantedPlace = undefined;
    this.cards.replaceChildren(...this.listed.map((place) => (places[place] ? nodeCard(view, places[place]) : emptyCard(view, place))));
  }
}
