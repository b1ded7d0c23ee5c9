// Draws a pyvis network's nodes and edges at the positions they come with. `vis` is defined above this script.
export default function ({ data, parentElement }) {
  const frame = parentElement.querySelector(".frame");
  frame.style.height = `${data.height}px`;
  frame.setAttribute("aria-label", data.description);
  const nodes = new vis.DataSet(data.nodes);
  const network = new vis.Network(frame, { nodes, edges: data.edges }, {
    physics: false,
    // The wheel should scroll the page, not get caught by the figure.
    interaction: { hover: true, zoomView: false, dragView: false, tooltipDelay: 80 },
  });
  frame.network = network;

  const themed = (name) => getComputedStyle(frame).getPropertyValue(`--st-${name}`).trim();
  let theme;
  const paint = () => {
    if (theme === themed("text-color")) return;
    theme = themed("text-color");
    const font = { color: theme, face: themed("font") };
    // Boxes are tinted towards the page's background, and opaque so that lines do not run through names.
    nodes.update(data.nodes.map(({ id, color, tint }) => {
      const fill = { border: color, background: `color-mix(in srgb, ${color} ${tint}%, ${themed("background-color")})` };
      return { id, color: { ...fill, hover: fill, highlight: fill } };
    }));
    network.setOptions({
      nodes: { font: { ...font, size: 15 } },
      edges: { font: { ...font, size: 12, strokeWidth: 4, strokeColor: themed("background-color") } },
    });
  };
  const fit = () => network.fit({ maxZoomLevel: 1.1 });
  paint();
  fit();
  network.on("resize", fit);
  // A change of theme in the menu reruns nothing.
  const watch = setInterval(paint, 500);
  return () => {
    clearInterval(watch);
    network.destroy();
  };
}
