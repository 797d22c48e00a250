// Plots. Each waits until the page's text has been painted, and they take turns, those on screen first.
(() => {
  const { createElement: h, memo, useEffect, useRef } = React;
  const waiting = new Map(); // What to do, by plot.
  let loading, drawing = false, exporting;

  tradespace.plotly = () => (loading ??= new Promise((loaded, failed) => {
    const src = "/_dash-component-suites/plotly/package_data/plotly.min.js";
    const onerror = () => {
      loading = null;
      failed(new TypeError());
    };
    document.head.append(Object.assign(document.createElement("script"), { src, onload: () => loaded(Plotly), onerror }));
  }));

  function onScreen(plot) {
    const { top, bottom } = plot.getBoundingClientRect();
    return bottom > 0 && top < innerHeight;
  }

  // A hidden tab gets no frames.
  tradespace.painted = () => new Promise((done) => (document.hidden ? setTimeout(done) : requestAnimationFrame(() => setTimeout(done))));

  async function drawAll() {
    drawing = true;
    try {
      // The server may be away for a while.
      while (!(await tradespace.plotly().catch(() => null))) await new Promise((done) => setTimeout(done, 1000));
      while (waiting.size) {
        await exporting;
        await tradespace.painted();
        const plots = [...waiting.keys()], plot = plots.find(onScreen) ?? plots[0], draw = waiting.get(plot);
        waiting.delete(plot);
        await Promise.resolve().then(draw).catch(reportError);
        if (!waiting.has(plot)) plot?.removeAttribute("aria-busy");
      }
    } finally {
      drawing = false;
    }
  }

  // The page's own plots wait for a download's.
  tradespace.aheadOfPlots = (work) => {
    const done = work();
    exporting = done.catch(() => {});
    return done;
  };

  function queue(plot, draw) {
    waiting.set(plot, draw);
    plot.setAttribute("aria-busy", true);
    if (!drawing) drawAll();
  }

  const sizes = new ResizeObserver((entries) => {
    for (const { target: plot, contentRect: { width } } of entries) {
      const changed = width && plot.layout && Math.abs(width - plot._fullLayout.width) >= 1;
      if (changed && !waiting.has(plot)) queue(plot, () => Plotly.relayout(plot, { autosize: true }));
    }
  });

  // A plot is redrawn only if its own figure changed.
  tradespace.Graph = memo(({ json, height }) => {
    const holder = useRef();
    useEffect(() => {
      const plot = holder.current;
      sizes.observe(plot);
      return () => {
        sizes.unobserve(plot);
        waiting.delete(plot);
        window.Plotly?.purge(plot);
      };
    }, []);
    useEffect(() => {
      const plot = holder.current, { figure, config } = JSON.parse(json);
      queue(plot, () => Plotly.react(plot, { ...figure, layout: { ...figure.layout, autosize: true }, config }));
    }, [json]);
    return h("div", { ref: holder, style: { height } });
  });
})();
