// dom.js - helpers for the other scripts.  A page's scripts are joined in the order of their names, and share one scope.
//
// Users' text enters the page only as text nodes and attribute values, never as markup.

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

function button(className, onClick, ...children) {
  const made = element("button", className, ...children);
  made.addEventListener("click", onClick);
  return made;
}

function clamp(index, count) {
  return Math.max(0, Math.min(count - 1, index));
}

// Where a key takes a position in a list, or undefined if the key does not move it.
function movedBy(event, index, count) {
  const page = Math.ceil(count / 10);
  const strides = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1, PageUp: -page, PageDown: page, Home: -count, End: count };
  if (!(event.key in strides) || event.altKey || event.ctrlKey || event.metaKey || !count) return undefined;
  event.preventDefault();
  return clamp(index + strides[event.key], count);
}

// Make a group one stop for Tab, in which the arrow keys move between the members.
function arrowKeysWithin(group, selector) {
  group.tabIndex = 0;
  group.addEventListener("keydown", (event) => {
    const members = [...group.querySelectorAll(selector)].filter((member) => !member.closest(".off"));
    const next = members[movedBy(event, members.indexOf(document.activeElement), members.length)];
    if (!next) return;
    next.tabIndex = -1;
    next.focus();
  });
}
