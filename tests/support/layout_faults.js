// What is wrong with a page's layout, as a list of sentences: text that is cut off, numbers that are broken across
// lines, and labels of a chart that overlap.  browser.sh evaluates this in the page.
(() => {
  const faults = [];
  const onPaper = matchMedia("print").matches;
  const boxesOf = (text, from = 0, to = text.length) => {
    const range = new Range();
    range.setStart(text, from);
    range.setEnd(text, to);
    return [...range.getClientRects()].filter((box) => box.width);
  };

  // A name may end in an ellipsis; and on a screen, the reader can scroll down, and along the list of sections.
  function isCut(text) {
    const boxes = boxesOf(text);
    const outside = (left, right) => boxes.some((box) => box.left < left - 1 || box.right > right + 1);
    for (let holder = text.parentElement; holder; holder = holder.parentElement) {
      const style = getComputedStyle(holder);
      if (style.overflowX == "visible") continue;
      if (style.textOverflow == "ellipsis" || holder.matches("nav")) return false;
      const frame = holder.getBoundingClientRect();
      if (outside(frame.left, frame.right) || (onPaper && boxes.some((box) => box.bottom > frame.bottom + 1))) return true;
    }
    return outside(0, document.documentElement.clientWidth);
  }

  document.querySelectorAll("details").forEach((each) => (each.open = true));
  for (const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT); texts.nextNode(); ) {
    const text = texts.currentNode;
    if (text.data.trim() && isCut(text)) faults.push(`cut off: ${text.data.trim().slice(0, 60)}`);
    for (const number of text.data.matchAll(/(?<!\S)[-+]?\d[\d,.]*\d%?(?![\w-])/g)) {
      const lines = new Set(boxesOf(text, number.index, number.index + number[0].length).map((box) => Math.round(box.top)));
      if (lines.size > 1) faults.push(`broken: ${number[0]}`);
    }
  }

  for (const chart of document.querySelectorAll(".plot, .ticks")) {
    const labels = [...chart.querySelectorAll("text, small")].filter((label) => label.firstChild)
      .flatMap((label) => boxesOf(label.firstChild).map((box) => ({ text: label.textContent, box })));
    const overlap = (a, b) => a.left < b.right + 2 && b.left < a.right + 2 && a.top < b.bottom - 2 && b.top < a.bottom - 2;
    labels.forEach((a, i) => labels.slice(0, i).forEach((b) => overlap(a.box, b.box) && faults.push(`overlap: ${b.text} and ${a.text}`)));
  }
  return [...new Set(faults)].slice(0, 5).join("; ");
})();
