// Dragging histograms. A plot inside [data-paint] has one action for each row; see figures/histograms.py.
const REPAINT_PATIENCE = 600; // Milliseconds for which a stroke stays drawn while its repaint is on the way.

// An edit can leave the figure as it was, as when the only bar is lowered. No repaint then comes to undo the stroke.
function drawBarsAsStudied(plot) {
  if (!plot.isConnected || !plot.data) return;
  const [{ y: drawn, customdata: probabilities }] = plot.data;
  const heights = probabilities.map((probability) => probability * plot.layout.meta.scale);
  if (heights.some((height, bar) => Math.abs(height - drawn[bar]) > 1e-9)) Plotly.restyle(plot, { y: [heights] }, [0]);
}

window.onPlotDrag("paint", ({ down, host, plot, measure }) => {
  const { xaxis, yaxis, meta: { scale, bars, fill } } = plot.layout;
  const between = ([low, high], share) => low + (high - low) * share;
  const clamp = (value, low, high) => Math.max(low, Math.min(high, value));
  const locate = (event, box = measure()) => ({
    x: between(xaxis.range, (event.clientX - box.left) / box.width),
    y: between(yaxis.range, (box.bottom - event.clientY) / box.height),
  });

  const actions = JSON.parse(host.dataset.paint), strokes = new Map(), heights = [...plot.data[0].y];
  let last = locate(down), frame = 0;
  if (Math.round(last.x) < 0 || Math.round(last.x) >= bars) return;
  const row = clamp(-Math.floor(last.y + (1 - fill) / 2), 0, actions.length - 1);
  const draw = () => Plotly.restyle(plot, { y: [[...heights]] }, [0]);
  // If another stroke has begun, the end of that one settles the bars.
  const settle = () => host.hasPointerCapture(down.pointerId) || drawBarsAsStudied(plot);

  function move(event) {
    // A quick sweep skips bars, which take their height from the line between two positions.
    const now = locate(event), [from, to] = [last, now].map(({ x }) => clamp(Math.round(x), 0, bars - 1));
    for (let bar = Math.min(from, to); bar <= Math.max(from, to); bar++) {
      if (bar === from && from !== to) continue;
      const height = clamp(between([last.y, now.y], bar === to ? 1 : (bar - last.x) / (now.x - last.x)) + row, 0, fill);
      heights[row * bars + bar] = height < 0.02 ? 0 : height;
      strokes.set(bar, heights[row * bars + bar] / scale);
    }
    last = now;
    frame ||= requestAnimationFrame(() => {
      frame = 0;
      draw();
    });
  }

  async function finish(event) {
    cancelAnimationFrame(frame);
    if (event.type !== "pointerup") return drawBarsAsStudied(plot);
    const box = measure();
    const beside = { isConnected: true, getClientRects: () => [box], getBoundingClientRect: () => ({ left: event.clientX, top: event.clientY, bottom: event.clientY + 12 }) };
    const answer = await tradespace.perform({ edit: { ...actions[row].edit, value: [...strokes] } }, beside);
    setTimeout(settle, answer.changed ? REPAINT_PATIENCE : 0);
  }

  return { move, finish };
});
