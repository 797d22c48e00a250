// Dragging an operating point along its curve. A plot inside [data-operating] has one curve, and then its point.
window.onPlotDrag("operating", ({ host, plot, measure }) => {
  const { edit, thresholds } = JSON.parse(host.dataset.operating), [curve, { x: [fromX], y: [fromY] }] = plot.data;
  const share = (value, [low, high]) => Math.max(0, (value - low) / (high - low));
  const places = (box) => curve.x.map((x, n) => [
    box.left + box.width * share(Math.log10(x), plot.layout.xaxis.range),
    box.bottom - box.height * share(curve.y[n], plot.layout.yaxis.range),
  ]);
  const mark = (x, y) => Plotly.restyle(plot, { x: [[x]], y: [[y]] }, [1]);

  let nearest;
  function move(event) {
    const distances = places(measure()).map(([x, y]) => Math.hypot(x - event.clientX, y - event.clientY));
    nearest = distances.indexOf(Math.min(...distances));
    mark(curve.x[nearest], curve.y[nearest]);
  }

  async function finish(event) {
    const made = event.type === "pointerup" && (await tradespace.perform({ edit: { ...edit, value: thresholds[nearest] } }, plot));
    if (!made?.changed) mark(fromX, fromY);
  }

  return { move, finish };
});
