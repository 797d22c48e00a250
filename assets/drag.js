// Calls `begin` when a plot inside [data-<name>] is pressed. That may give a `move` and a `finish`, to follow the drag.
window.onPlotDrag = (name, begin) =>
  addEventListener("pointerdown", (down) => {
    const host = down.target.closest?.(`[data-${name}]`);
    if (!host || down.button !== 0 || !down.target.matches(".nsewdrag")) return;
    down.preventDefault();
    document.activeElement?.blur();
    // The plot can be scrolled or resized during the drag, so it is measured at each move.
    const measure = () => host.querySelector(".nsewdrag").getBoundingClientRect();
    const drag = begin({ down, host, plot: host.querySelector(".js-plotly-plot"), measure });
    if (!drag) return;

    const stop = new AbortController(), { signal } = stop;
    function finish(event) {
      stop.abort();
      drag.finish(event);
    }
    host.setPointerCapture(down.pointerId);
    host.addEventListener("pointermove", drag.move, { signal });
    host.addEventListener("pointerup", finish, { signal });
    host.addEventListener("pointercancel", finish, { signal });
    drag.move(down);
  }, true);
