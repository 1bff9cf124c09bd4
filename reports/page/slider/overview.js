// overview.js - a large cluster at a glance: a square for each node, darker as it is fuller.  A click lists that node.

const OVERVIEW_HEIGHT_PX = 240;

class Overview {
  constructor(view) {
    this.canvas = Object.assign(element("canvas"), { role: "img", ariaLabel: "How full each node is" });
    this.key = element("span");
    this.element = element("div", "overview", element("div", "legend", this.key), this.canvas);
    this.canvas.addEventListener("pointermove", (event) => {
      const state = view.state.places[this.placeAt(event)];
      if (state) showTip(event.clientX, event.clientY, state.node.name, [state.condition, loadText(view.run, state, view.resource)]);
    });
    this.canvas.addEventListener("click", (event) => {
      view.nodes.wantedPlace = this.placeAt(event);
      view.show();
    });
    addEventListener("resize", () => this.draw(view));
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.draw(view));
  }

  placeAt(event) {
    const side = this.canvas.clientWidth / this.columns;
    return Math.floor(event.offsetY / side) * this.columns + Math.floor(event.offsetX / side);
  }

  draw(view) {
    const { places } = view.state;
    this.element.hidden = places.length <= MOST_NODES_UNPAGED;
    if (this.element.hidden) return;
    this.key.replaceChildren("Each square is a node: 0%", element("i", "ramp"), `100% of its ${view.run.resources[view.resource]} requested. `,
      "The nodes listed below are underlined", view.search.found ? ", and matches are orange." : ".");
    const width = this.element.clientWidth || 600;
    const cssSide = Math.max(3, Math.min(22, Math.floor(Math.sqrt((width * OVERVIEW_HEIGHT_PX) / places.length))));
    const side = Math.round(cssSide * devicePixelRatio);
    this.columns = Math.floor(width / cssSide);
    Object.assign(this.canvas, { width: this.columns * side, height: Math.ceil(places.length / this.columns) * side });
    this.canvas.style.width = `${this.columns * cssSide}px`;

    const pen = this.canvas.getContext("2d");
    const style = getComputedStyle(this.canvas);
    const inner = side < 5 ? side : side - Math.round(side / 8); // gaps would make small squares look pale
    const fill = (colour, chosen, alphaOf, top = 0, height = inner) => {
      pen.fillStyle = style.getPropertyValue(colour);
      for (const place of chosen) {
        pen.globalAlpha = alphaOf(places[place]);
        pen.fillRect((place % this.columns) * side, Math.floor(place / this.columns) * side + top, inner, height);
      }
    };
    const present = [...places.keys()].filter((place) => places[place]);
    fill("--cold", present, () => 1);
    // A node with any pod is visibly darker than an empty one.
    fill("--hot", present, (state) => (state.requested.at(-1) ? Math.max(0.1, Math.min(1, shareOf(state, view.resource))) : 0));
    if (view.search.found) fill("--alert", present.filter((place) => view.search.marks(places[place])), () => 1);
    fill("--listed", view.nodes.listed, () => 1, inner - Math.ceil(side / 6), side - inner + Math.ceil(side / 6));
  }
}
