// Draws a figure's nodes and edges at the positions they come with. `vis` is defined above this script.
const SMALLEST = 0.68, LARGEST = 1.05; // a figure that would have to be smaller scrolls sideways
const SHARPNESS = 2; // of the legend and of a saved image
const TITLE_HEIGHT = 44;
const LABEL_PLACES = [0, 1, -1, 2, -2, 3, -3, 4, -4, 5, -5, 6, -6].map((step) => 0.5 + 0.05 * step); // along a line
const CLEARANCE = 6, SHORTEST_LABEL = 8;

export default function drawFigure({ data, parentElement, setTriggerValue }) {
  const [frame, scroller, footer] = [".frame", ".scroller", "figcaption"].map((name) => parentElement.querySelector(name));
  frame.dispose?.(); // new data comes to the same element
  frame.setAttribute("aria-label", [data.title, ...data.caption].join(". "));
  const nodes = new vis.DataSet(data.nodes), edges = new vis.DataSet(data.edges);
  const network = (frame.network = new vis.Network(frame, { nodes, edges }, {
    physics: false,
    autoResize: false,
    // The wheel should scroll the page, not get caught by the figure.
    interaction: { hover: true, zoomView: false, dragView: false, selectable: false, tooltipDelay: 80 },
  }));

  const themed = (name) => getComputedStyle(frame).getPropertyValue(`--st-${name}`).trim();
  let theme;
  const paint = () => {
    if (theme === themed("text-color")) return;
    theme = themed("text-color");
    const paper = themed("background-color"), face = themed("font");
    // Boxes are tinted towards the page's background, and opaque so that lines do not run through names.
    const mix = (colour, percent) => `color-mix(in srgb, ${colour} ${percent}%, ${paper})`;
    nodes.update(data.nodes.map(({ id, color, tint, faded }) => {
      const fill = { border: mix(color, faded ? 25 : 100), background: mix(color, faded ? 0 : tint) };
      return { id, color: { ...fill, hover: fill, highlight: fill }, font: { color: mix(theme, faded ? 40 : 100), face, size: 15 } };
    }));
  };
  network.on("afterDrawing", (pen) => labelLines(network, edges.get(), pen, themed));

  // The scale follows the width alone, so a figure that grows downwards moves nothing.
  const { left, right, top, bottom } = data.box;
  const fit = (sharpness = 1) => {
    const scale = Math.min(LARGEST, Math.max(SMALLEST, scroller.clientWidth / (right - left)));
    const width = Math.max(scroller.clientWidth, Math.floor(scale * (right - left)));
    const height = 2 * Math.ceil(scale * (bottom - top) / 2);
    Object.assign(frame.style, { width: `${width}px`, height: `${height}px` });
    network.setSize(`${width * sharpness}px`, `${height * sharpness}px`);
    network.moveTo({ scale: scale * sharpness, position: { x: (left + right) / 2, y: top + height / scale / 2 } });
    network.redraw();
  };

  const actionAt = (place) => {
    const node = network.getNodeAt(place), edge = network.getEdgeAt(place);
    return setTriggerValue && (node !== undefined ? nodes.get(node).click : edge !== undefined && edges.get(edge).click);
  };
  network.on("click", ({ pointer }) => {
    const action = actionAt(pointer.DOM);
    if (action) setTriggerValue("clicked", action);
  });
  frame.onmousemove = ({ offsetX: x, offsetY: y }) => { frame.style.cursor = actionAt({ x, y }) ? "pointer" : ""; };

  footer.querySelector(".legend").replaceChildren(...data.legend.map((key) => element("div", swatch(key), element("span", key.label))));
  footer.querySelector(".caption").replaceChildren(...data.caption.map((line) => element("p", line)));
  footer.querySelector("button").onclick = () => {
    fit(SHARPNESS);
    saveImage(frame, footer, data.title, themed);
    fit();
  };

  paint();
  fit();
  const resized = new ResizeObserver(() => requestAnimationFrame(() => frame.network === network && fit()));
  resized.observe(scroller);
  const watch = setInterval(paint, 500); // a change of theme in the menu reruns nothing
  return (frame.dispose = () => {
    if (frame.network !== network) return;
    frame.network = undefined;
    clearInterval(watch);
    resized.disconnect();
    network.destroy();
  });
}

// vis writes a label at the middle of its line, under any node that is there. Here it slides along the line to a place
// that is clear of the nodes and of the other labels. Failing that it is shortened, or left to the tooltip.
function labelLines(network, lines, pen, themed) {
  const taken = Object.values(network.body.nodes).map(({ x, y, shape }) => ({ x, y, across: shape.width / 2, up: shape.height / 2 }));
  const isClear = ({ x, y }) => taken.every((box) => Math.abs(x - box.x) > box.across + CLEARANCE || Math.abs(y - box.y) > box.up + CLEARANCE);
  const placeFor = (line, words) => {
    const width = pen.measureText(words).width, steps = Math.ceil(width / CLEARANCE);
    for (const along of LABEL_PLACES) {
      const [before, { x, y }, after] = [-0.02, 0, 0.02].map((step) => line.getPoint(along + step));
      const angle = Math.atan((after.y - before.y) / (after.x - before.x)) || 0;
      const points = Array.from({ length: steps + 1 }, (_, step) => width * (step / steps - 0.5))
        .map((off) => ({ x: x + off * Math.cos(angle), y: y + off * Math.sin(angle), across: 4, up: 4 }));
      if (points.every(isClear)) return { words, width, x, y, angle, points };
    }
    const letters = [...words];
    return letters.length > SHORTEST_LABEL && placeFor(line, `${letters.slice(0, -3).join("").trimEnd()}…`);
  };
  pen.save();
  Object.assign(pen, { font: `12px ${themed("font")}`, textAlign: "left", textBaseline: "middle" });
  const [paper, ink] = [themed("background-color"), themed("text-color")];
  // The widest lines choose first.
  for (const { id, words } of lines.filter((line) => line.words).sort((a, b) => b.width - a.width)) {
    const place = placeFor(network.body.edges[id].edgeType, words);
    if (!place) continue;
    taken.push(...place.points);
    pen.save();
    pen.translate(place.x, place.y);
    pen.rotate(place.angle);
    Object.assign(pen, { fillStyle: paper }).fillRect(-place.width / 2 - 2, -6, place.width + 4, 12);
    Object.assign(pen, { fillStyle: ink }).fillText(place.words, -place.width / 2, 0);
    pen.restore();
  }
  pen.restore();
}

// Strings go in as text, never as markup.
function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

function swatch({ width, color, dashes, background }) {
  const canvas = Object.assign(element("canvas"), { width: 30 * SHARPNESS, height: 14 * SHARPNESS });
  const pen = canvas.getContext("2d"), line = new Path2D("M 0 7 H 30");
  pen.scale(SHARPNESS, SHARPNESS);
  if (background.enabled) Object.assign(pen, { strokeStyle: background.color, lineWidth: background.size }).stroke(line);
  pen.setLineDash(dashes ? [dashes[0] + 1, 3] : []);
  Object.assign(pen, { strokeStyle: color.color, lineWidth: width }).stroke(line);
  return canvas;
}

// The figure under its title, with the legend and the caption where the page has them.
function saveImage(frame, footer, title, themed) {
  const { width, height } = frame.getBoundingClientRect(), origin = footer.getBoundingClientRect();
  const size = { width: width * SHARPNESS, height: (TITLE_HEIGHT + height + origin.height) * SHARPNESS };
  const image = Object.assign(element("canvas"), size), pen = image.getContext("2d");
  Object.assign(pen, { fillStyle: themed("background-color") }).fillRect(0, 0, size.width, size.height);
  pen.scale(SHARPNESS, SHARPNESS);
  pen.drawImage(frame.querySelector("canvas"), 0, TITLE_HEIGHT, width, height);
  Object.assign(pen, { fillStyle: themed("text-color"), textBaseline: "middle", font: `600 18px ${themed("font")}` });
  pen.fillText(title, 14, TITLE_HEIGHT / 2 + 4, width - 28);
  pen.font = `${getComputedStyle(footer).fontSize} ${themed("font")}`;
  for (const part of footer.querySelectorAll("canvas, span, p")) {
    const box = part.getBoundingClientRect(), x = box.x - origin.x, y = TITLE_HEIGHT + height + box.y - origin.y;
    if (part.matches("canvas")) pen.drawImage(part, x, y, box.width, box.height);
    else pen.fillText(part.textContent, x, y + box.height / 2, width - x - 14);
  }
  Object.assign(element("a"), { href: image.toDataURL(), download: "explanation.png" }).click();
}
