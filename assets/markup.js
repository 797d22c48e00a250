// Draws a panel's components straight through React, without Dash's bookkeeping for each one.
(() => {
  const { createElement: h, useMemo, useRef } = React;

  // Keys that go with members as they move. A new name in the place of one that has gone is that member, renamed.
  tradespace.useKeys = (names) => {
    const known = useRef({ names: [], keys: [], count: 0 }).current;
    const [before, staying] = [new Map(known.names.map((name, n) => [name, known.keys[n]])), new Set(names)];
    const renamed = (n) => (n < known.names.length && !staying.has(known.names[n]) ? known.keys[n] : known.count++);
    const keys = staying.size < names.length ? names.map((_, n) => `at ${n}`) : names.map((name, n) => before.get(name) ?? renamed(n));
    Object.assign(known, { names, keys });
    return keys;
  };

  function firstAction(node) {
    if (Array.isArray(node)) return node.reduce((found, each) => found ?? firstAction(each), undefined);
    return node?.props && (node.props.action ?? firstAction(node.props.children));
  }

  // A row goes by what its first field edits, so that the focus and any unsent text stay with their member.
  function Rows({ rows }) {
    const keys = tradespace.useKeys(rows.map((row, n) => JSON.stringify(firstAction(row) ?? n)));
    return h("tbody", null, rows.map((row, n) => build(row, keys[n])));
  }

  function build(node, key) {
    if (Array.isArray(node)) return node.map(build);
    if (!node?.type) return node;
    const { namespace, type, props: { children, ...props } } = node;
    // Plotly misses a new height, so that makes a new plot.
    if (type === "Graph") return h(tradespace.Graph, { key: `${key} ${props.height}`, height: props.height, json: JSON.stringify(props) });
    if (type === "Tbody") return h(Rows, { key, rows: children });
    return h(namespace === "tradespace" ? tradespace[type] : type.toLowerCase(), { key, ...props }, build(children));
  }

  tradespace.Markup = ({ tree }) => useMemo(() => build(tree) ?? null, [tree]);
})();
