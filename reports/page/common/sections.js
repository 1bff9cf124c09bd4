// sections.js - lists the sections under the page's title, and unfolds everything for printing.

function listSections() {
  const links = [...document.querySelectorAll("main > section")].map((section) =>
    Object.assign(element("a", "", section.querySelector("h2").textContent), { href: `#${section.id}` }),
  );
  if (links.length > 3) document.querySelector("header").append(element("nav", "", ...links));
}

listSections();
addEventListener("beforeprint", () => document.querySelectorAll("details").forEach((each) => (each.open = true)));
