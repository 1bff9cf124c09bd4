// run.js - a run's nodes and pods, and the state of the cluster at any instant.  It touches no element.
//
// src/report/page/slider/ writes the data, and describes its rows.  Times are microseconds; Infinity means never.

// The last of some changes, in order of time, that has happened by then.
function latest(changes, time) {
  return changes.findLast((change) => change.time <= time);
}

function readNode([name, versions, about, removedFor], index, { texts, amounts }) {
  return {
    index,
    name: texts[name] || "(a node that the input does not name)",
    about: texts[about],
    removedFor: texts[removedFor],
    versions: versions.map(([time, allocatable, condition]) => ({ time, allocatable: amounts[allocatable], condition: texts[condition] })),
  };
}

function readPod(row, index, { texts, amounts, nodes }) {
  const [namespace, name, owner, outcome] = row.slice(0, 4).map((text) => texts[text]);
  const created = row[4];
  const [scheduled, started, ready, stopping, ended] = row.slice(5, 10).map((offset) => created + (offset ?? Infinity));
  const [held, priority, attempts, inPlace, node, requests, replaces, causes, events, resizes] = row.slice(10);
  return {
    index, namespace, name, owner, outcome, created, scheduled, started, ready, stopping, ended, priority, attempts, inPlace, replaces,
    held: held ?? 0,
    fullName: `${namespace}/${name}`,
    workload: `${namespace}/${owner || name}`,
    node: nodes[node],
    sizes: [[-Infinity, requests], ...resizes].map(([time, size]) => ({ time, requests: amounts[size] })),
    causes: causes.map(([cause, meaning, duration]) => ({ cause: texts[cause], meaning: texts[meaning], duration }))
      .sort((a, b) => b.duration - a.duration),
    events: events.map(([time, text, other]) => ({ time, text: texts[text], other })),
  };
}

function readHold([cause, meaning, namespace, name, from, to], { texts }) {
  return { cause: texts[cause], meaning: texts[meaning], workload: `${texts[namespace]}/${texts[name]}`, from, to: to ?? Infinity };
}

function requestsOf(pod, time) {
  return latest(pod.sizes, time).requests;
}

// "waiting", "starting", "running" or "terminating"; or null before the pod's creation and from its end.
function stageOf(pod, time) {
  if (time < Math.min(pod.created, pod.scheduled) || time >= pod.ended) return null;
  if (time < pod.scheduled) return "waiting";
  return time >= pod.stopping ? "terminating" : time < pod.started ? "starting" : "running";
}

class Run {
  constructor(data, texts) {
    const tables = { texts, amounts: data.amounts };
    Object.assign(this, data);
    this.nodes = tables.nodes = data.nodes.map((row, index) => readNode(row, index, tables));
    this.pods = data.pods.map((row, index) => readPod(row, index, tables));
    this.holds = data.holds.map((row) => readHold(row, tables)).sort((a, b) => a.from - b.from);
    this.byBinding = [...this.pods].sort((a, b) => a.scheduled - b.scheduled || (a.workload > b.workload) - (a.workload < b.workload));
    for (const pod of this.pods) if (pod.replaces != null) this.pods[pod.replaces].replacedBy = pod.index;
    this.findStays();
    this.assignPlaces();
    this.stops = this.instants ?? this.changeTimes();
  }

  // A node is drawn from its joining to its leaving, and for as long as pods are bound to it.
  findStays() {
    const extend = (node, from, to) => Object.assign(node, { from: Math.min(node.from, from), to: Math.max(node.to, to) });
    for (const node of this.nodes) {
      const last = node.versions.at(-1);
      Object.assign(node, last ? { from: node.versions[0].time, to: last.allocatable ? Infinity : last.time } : { from: Infinity, to: -Infinity });
      this.instants?.forEach((time, instant) => this.leftOutOf(node, instant).at(-1) && extend(node, time, time + 1));
    }
    for (const pod of this.pods) if (pod.node) extend(pod.node, pod.scheduled, pod.ended);
    // A node that is known only from its pods is drawn throughout.
    for (const node of this.nodes) if (!node.versions.length && node.from < Infinity) extend(node, 0, Infinity);
  }

  // Each node keeps one place on the page, which a later node may take over.  So nothing jumps as nodes come and go.
  assignPlaces() {
    const { compare } = new Intl.Collator("en", { numeric: true });
    const drawn = this.nodes.filter((node) => node.from < node.to);
    const joining = drawn.sort((a, b) => Math.max(0, a.from) - Math.max(0, b.from) || compare(a.about, b.about) || compare(a.name, b.name));
    const leaving = joining.filter((node) => node.to < Infinity).sort((a, b) => b.to - a.to);
    const free = [];
    this.places = [];
    for (const node of joining) {
      while (leaving.at(-1)?.to <= node.from) free.push(leaving.pop().place);
      node.place = free.pop() ?? this.places.push([]) - 1;
      this.places[node.place].push(node);
    }
  }

  changeTimes() {
    const times = [
      [0, this.end],
      ...this.pods.map((pod) => [pod.created, pod.scheduled, pod.started, pod.stopping, pod.ended, ...pod.sizes.map((size) => size.time)]),
      ...this.nodes.map((node) => node.versions.map((version) => version.time)),
      ...this.holds.map((hold) => [hold.from, hold.to]),
    ];
    return [...new Set(times.flat())].filter((time) => time >= 0 && time <= this.end).sort((a, b) => a - b);
  }

  // The instant that can be shown for a time.  Where pods are left out, their totals are known only at some instants.
  shownTime(time) {
    const within = Math.max(0, Math.min(this.end, Math.round(time)));
    return this.instants?.find((instant) => instant >= within) ?? within;
  }

  // For each resource, the percentage of the node that the pods left out request; and last their number.
  leftOutOf(node, instant) {
    const count = this.resources.length;
    return this.leftOutOfNodes?.[node.index]?.slice(instant * count, (instant + 1) * count) ?? [];
  }

  nodeAt(node, time, instant) {
    const version = latest(node.versions, time);
    const allocatable = version?.allocatable ?? latest(node.versions.filter((each) => each.allocatable), time)?.allocatable;
    const numbers = this.leftOutOf(node, instant);
    const leftOut = this.resources.map((name, i) => (numbers[i] ?? 0) * (name == "pods" ? 1 : (allocatable?.[i] ?? 0) / 100));
    const condition = version?.allocatable ? version.condition : node.versions.length ? "not in the cluster" : "size unknown";
    return { node, allocatable, condition, isPresent: Boolean(version?.allocatable), leftOut, requested: [...leftOut], pods: [] };
  }

  // `places` has the state of the node in each place, or undefined for an empty one.
  at(time) {
    const instant = this.instants?.indexOf(time);
    const places = this.places.map((nodes) => {
      const node = nodes.find((each) => each.from <= time && time < each.to);
      return node && this.nodeAt(node, time, instant);
    });
    const queue = this.pods.filter((pod) => stageOf(pod, time) == "waiting");
    for (const pod of this.byBinding) {
      if (pod.scheduled > time || time >= pod.ended) continue;
      const state = places[pod.node.place];
      state.pods.push(pod);
      requestsOf(pod, time).forEach((amount, i) => (state.requested[i] += amount));
    }
    const holds = new Map(this.holds.filter((hold) => hold.from <= time && time < hold.to).map((hold) => [hold.workload, hold]));
    return { time, places, queue, holds: [...holds.values()], leftOutOfQueue: this.leftOutOfQueue?.[instant] ?? 0 };
  }

  // The pods and held jobs that wait at evenly spaced times: a list of {time, count}.
  queueLengths(samples) {
    const times = this.instants ?? Array.from({ length: samples + 1 }, (_, i) => Math.round((this.end * i) / samples));
    const waits = [...this.pods.map((pod) => ({ from: pod.created, to: Math.min(pod.scheduled, pod.ended) })), ...this.holds];
    return times.map((time, instant) => ({
      time,
      count: waits.reduce((count, { from, to }) => count + (from <= time && time < to), this.leftOutOfQueue?.[instant] ?? 0),
    }));
  }
}

// The part of a node's resource that is requested; 0 if the node offers none.
function shareOf(state, resource) {
  return state.allocatable?.[resource] ? state.requested[resource] / state.allocatable[resource] : 0;
}
