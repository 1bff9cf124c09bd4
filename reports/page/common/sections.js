// sections.js - lists the sections under the page's title, keeps numbers on a line with their units, and unfolds everything for printing.

function listSections() {
  const links = [...document.querySelectorAll("main > section")].map((section) =>
    Object.assign(element("a", "", section.querySelector("h2").textContent), { href: `#${section.id}` }),
  );
  if (links.length > 3) document.querySelector("header").append(element("nav", "", ...links));
}

function joinUnits() {
  for (const block of document.querySelectorAll("p, dd, td, td small")) {
    for (const text of block.childNodes) if (text.data) text.data = text.data.replace(/(\d) (?=(ms|s|min|h|d)\b)/g, "$1\u00a0");
  }
}

listSections();
joinUnits();
addEventListener("beforeprint", () => document.querySelectorAll("details").forEach((each) => (each.open = true)));
