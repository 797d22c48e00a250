// Draws a panel's components straight through React, without Dash's bookkeeping for each one.
(() => {
  const { createElement: h, memo, useMemo } = React;

  // A plot is redrawn only if its own figure changed.
  const Graph = memo(({ json }) => h(dash_core_components.Graph, { ...JSON.parse(json), setProps() {} }));

  function build(node, key) {
    if (Array.isArray(node)) return node.map(build);
    if (!node?.type) return node;
    const { namespace, type, props: { children, ...props } } = node;
    if (type === "Graph") return h(Graph, { key, json: JSON.stringify(props) });
    return h(namespace === "tradespace" ? tradespace[type] : type.toLowerCase(), { key, ...props }, build(children));
  }

  tradespace.Markup = ({ tree }) => useMemo(() => build(JSON.parse(tree)), [tree]);
})();
