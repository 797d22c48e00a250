// Panels. Each asks for its own content whenever the draft or the view changes; see callbacks/panels.py.
// A Dash callback for each would add about 20 ms to every repaint.
(() => {
  const { createElement: h, useEffect, useRef, useState } = React;
  const AGAIN = 120, PATIENCE = 200; // Milliseconds: between requests for an unfinished answer, and to wait for the leader.
  const panels = new Set();
  let following = null;

  function follow() {
    if (following === null) return;
    clearTimeout(following);
    following = null;
    for (const panel of panels) if (!panel.leading) panel.ask(true);
    tradespace.route();
  }

  // After an edit the panel with the page's answer is drawn first. The others follow once it has painted.
  tradespace.repaint = (atOnce) => {
    for (const panel of panels) if (panel.leading) panel.ask(true);
    following ??= setTimeout(follow, PATIENCE);
    if (atOnce) follow();
  };

  function connect(name, element, show) {
    let latest = 0, shown = [null, null], again;
    // Another draft gets a new page. Text that was typed into this one in the meantime would be lost with it.
    const own = element.closest("#page") && tradespace.draft();
    const panel = {
      leading: false,
      async ask(rough) {
        if (!tradespace.draft() || (own && own !== tradespace.draft())) return;
        clearTimeout(again);
        const number = ++latest, state = tradespace.state();
        element.dataset.loading = "";
        // If the server is away, assets/draft.js says so, and repaints when it returns.
        const reply = await tradespace.post(tradespace.url(`panels/${name}`), { view: tradespace.view(), rough, shown }).catch(() => ({}));
        if (number !== latest) return;
        delete element.dataset.loading;
        if (!reply.shown) return;
        ({ shown, leading: panel.leading } = reply);
        if (reply.again) again = setTimeout(panel.ask, AGAIN, false);
        show((before) => ({ ...before, ...reply.changes, drawn: reply.again ? before.drawn : state }));
        if (panel.leading) tradespace.painted().then(follow);
      },
    };
    panels.add(panel);
    panel.ask(true);
    return () => {
      panels.delete(panel);
      clearTimeout(again);
      latest += 1;
    };
  }

  // `drawn` is the tab's state that it shows in full. An action that carries a result waits for that; see actions.js.
  tradespace.Panel = ({ name }) => {
    const [{ content, message, drawn }, show] = useState({ drawn: "" }), element = useRef();
    useEffect(() => connect(name, element.current, show), [name]);
    return [
      h("div", { key: "problem", id: `${name}-problem`, className: "problem", "data-drawn": drawn }, h(tradespace.Markup, { tree: message })),
      h("div", { key: "panel", id: name, className: "panel", ref: element }, h(tradespace.Markup, { tree: content })),
    ];
  };
})();
