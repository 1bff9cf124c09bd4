// terms.js - explains terms where they stand.  The first use of each in a section is underlined, and shows its meaning
// on hover, touch or focus.  On paper, the terms that the page uses are listed at its end.

// A term, how it is written, and its meaning.
const TERMS = [
  ["Time to finish, or makespan", "makespan|[Tt]ime to finish", "The time from the first pod's creation to the last success or binding."],
  ["Job wait", "job[ _]waits?", "The time from a job's submission until its last pod is bound to a node."],
  ["p50, or median", "p50|[Mm]edian", "Half of all the values are at most this."],
  ["p90", "p90", "Nine values in ten are at most this."],
  ["p99", "p99", "99 values in 100 are at most this. It describes the unluckiest few, and says nothing of the rest."],
  ["Wait", "(?<=(?:[Mm]ean|[Mm]edian|p\\d\\d) )wait|^Wait$|wait(?=\\.(?:mean|max|p\\d\\d))",
    "A pod's Pending time, plus any time for which admission or a quota held its job back before the pod existed."],
  ["Pending", "Pending",
    "The time from a pod's creation until it is bound to a node. Unlike the wait, it leaves out the time before admission. " +
    "Unlike in kubectl, it leaves out the time to start."],
  ["Seed", "seeds?",
    "Schedulers break ties at random, and a seed fixes those draws. Runs with several seeds show how much of a difference is luck."],
  ["95% interval", "95% intervals?", "The range in which the mean of very many seeds would probably lie. It does not cover errors in the model."],
  ["Pareto front", "Pareto front", "The combinations for which no other is measurably better on one goal and no worse on any."],
  ["Dominated", "dominated", "Another combination is measurably better on one goal and no worse on any."],
  ["Fragmentation", "fragmentation", "Capacity that is free, but in pieces too small for the pods that want it."],
  ["Back-off", "back-off", "The pause before the scheduler tries again to place a pod that did not fit."],
  ["Gang", "(?<=(?:[Aa]|\\d|its|whole) )gangs?", "Pods that must be placed together, or not at all."],
  ["Slowdown", "slowdown", "A job's time from submission to end, divided by the time that it needs when nothing delays it."],
].map(([name, written, meaning]) => ({ name, meaning, pattern: new RegExp(`(?<![\\w/=-])(?:${written})(?![\\w/=-])`) }));

function markTerm(section, term) {
  const texts = document.createTreeWalker(section, NodeFilter.SHOW_TEXT);
  while (texts.nextNode()) {
    const text = texts.currentNode;
    if (text.parentNode.closest("h2, h3, svg, pre, script, noscript, button, details, article, .term")) continue;
    const match = term.pattern.exec(text.data);
    if (!match) continue;
    const words = text.splitText(match.index);
    words.splitText(match[0].length);
    const mark = Object.assign(element("span", "term", match[0]), { tabIndex: 0 });
    mark.dataset.tip = `${term.name}\n${term.meaning}`;
    words.replaceWith(mark);
    return true;
  }
  return false;
}

function explainTerms() {
  const sections = [...document.querySelectorAll("main > section")];
  // "Wait" is known by the word before it, which another term's mark would cut off; so the last terms go first.
  const used = [...TERMS].reverse().filter((term) => sections.filter((section) => markTerm(section, term)).length);
  const entries = used.reverse().flatMap((term) => [element("dt", "", term.name), element("dd", "", term.meaning)]);
  if (entries.length) document.body.append(element("footer", "terms", element("h2", "", "Terms"), element("dl", "findings", ...entries)));
}

explainTerms();
