// text.js - numbers, times and pods as the slider writes them, in the terminal's units.

function countText(count, noun) {
  return `${Math.round(count).toLocaleString("en")}${noun ? ` ${noun}${count == 1 ? "" : "s"}` : ""}`;
}

function digitsText(value) {
  return String(value < 100 ? Number(value.toPrecision(3)) : Math.round(value));
}

function durationText(microseconds) {
  const units = [[360000e6, 86400e6, "d"], [10800e6, 3600e6, "h"], [1000e6, 60e6, "min"], [1e6, 1e6, "s"], [1, 1e3, "ms"]];
  const [, size, name] = units.find(([from]) => microseconds >= from) ?? [0, 1, "s"];
  return `${digitsText(microseconds / size)}\u00a0${name}`;
}

// An offset from the run's start, to the millisecond.
function instantText(microseconds) {
  const ms = Math.round(Math.abs(microseconds) / 1000);
  const parts = ms < 1e6 ? [[ms / 1000, "s"]] : [[Math.floor(ms / 3.6e6), "h"], [Math.floor(ms / 6e4) % 60, "min"], [(ms % 6e4) / 1000, "s"]];
  const shown = parts.filter(([amount]) => amount || ms == 0).map((part) => part.join("\u00a0"));
  return `${microseconds < 0 && ms ? "-" : ""}${shown.join(" ")}`;
}

function realTimeText(run, time) {
  const date = new Date((run.origin + time) / 1000);
  return run.origin && date.getTime() ? date.toISOString().replace(/\.\d+/, "") : "";
}

function amountText(resource, amount) {
  if (resource == "cpu") return digitsText(amount / 1000);
  if (!/^(memory|ephemeral-storage|hugepages-.*)$/.test(resource)) return digitsText(amount);
  const power = Math.max(0, Math.min(5, Math.floor(Math.log2(amount) / 10)));
  return digitsText(amount / 1024 ** power) + ["", "Ki", "Mi", "Gi", "Ti", "Pi"][power];
}

function requestsText(run, requests) {
  const parts = run.resources.slice(0, -1).flatMap((name, i) => (requests[i] ? `${name} ${amountText(name, requests[i])}` : []));
  return parts.join(", ") || "nothing";
}

// The chosen resource in full, then each other one that is in use as a percentage.  An idle device is named too.
function loadText(run, state, chosen) {
  const parts = run.resources.flatMap((name, i) => {
    const isRounded = name != "pods" && state.leftOut[i] > 0;
    if (name == "pods" && (i != chosen || !state.allocatable)) return countText(state.requested[i], "pod");
    if (!state.allocatable?.[i]) return state.requested[i] ? `${name} ${amountText(name, state.requested[i])}` : [];
    if (i == chosen && !isRounded) return `${name} ${amountText(name, state.requested[i])} of ${amountText(name, state.allocatable[i])}`;
    if (!state.requested[i]) return name.includes("/") ? `${name} 0 of ${amountText(name, state.allocatable[i])}` : [];
    return `${name} ${Math.max(1, Math.round(100 * shareOf(state, i)))}%`;
  });
  return parts.map((part) => part.replaceAll(" ", "\u00a0")).join(" · ");
}

function whereText(pod, time) {
  const stage = stageOf(pod, time);
  if (!stage) return time < pod.created ? "not yet created" : pod.outcome;
  return stage == "waiting" ? `waiting for ${durationText(time - pod.created)}` : `${stage} on ${pod.node.name}`;
}

// A workload has one hue in every run.
function paint(target, workload) {
  let hash = 0;
  for (const character of workload) hash = (Math.imul(hash, 31) + character.codePointAt(0)) >>> 0;
  target.style.setProperty("--hue", Math.round((hash * 137.508) % 360));
  return target;
}
