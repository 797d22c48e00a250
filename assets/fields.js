// Native inputs that feed the edit queue, and that a repaint never overwrites while they hold unsent text.
(() => {
  const { createElement: h, useEffect, useLayoutEffect, useRef, useState } = React;
  const SLIDER_PAUSE = 110; // Milliseconds between a dragged slider's edits, so that results keep up.
  const same = (a, b) => JSON.stringify(a) === JSON.stringify(b);

  function useListener(target, name, listener) {
    useEffect(() => {
      const element = target();
      element?.addEventListener(name, listener);
      return () => element?.removeEventListener(name, listener);
    });
  }

  // What the user entered shows until the server's own value replaces it.
  // Its stages are typing, sent, then accepted or refused.
  function useEntry({ value, action, options }, element) {
    const entry = useRef(null), [, redraw] = useState();
    const set = (next) => {
      entry.current = next;
      redraw(next);
    };
    const drop = (...stages) => stages.includes(entry.current?.stage) && set(null);
    useEffect(() => void drop("accepted", "refused"), [JSON.stringify(value), JSON.stringify(action)]);
    // A form's menu keeps its choice only while that is on offer, and what the form stands for has not changed.
    useEffect(() => void (action.name && options && drop("typing")), [JSON.stringify(value)]);
    if (options && entry.current && !options.some(([each]) => same(each, entry.current.value))) entry.current = null;
    useListener(() => window, "tradespace:replaced", () => {
      drop("accepted");
      if (entry.current?.stage === "sent") entry.current.overtaken = true;
    });
    useListener(() => element.current.form, "tradespace:submitted", ({ detail }) => {
      if (element.current.tagName !== "SELECT" && detail[action.name] === entry.current?.value) set(null);
    });

    // Text goes to what the field was editing when it was begun, whatever the field has been redrawn as since.
    const begun = () => (entry.current?.stage === "typing" && entry.current.action) || action;

    async function send(entered, gesture) {
      if (action.name) return set({ value: entered, stage: "typing" });
      const sent = { value: entered, stage: "sent" };
      const { edit, into, then } = begun();
      set(sent);
      const asked = {
        edit: edit && { ...edit, value: entered, gesture },
        view: into && { [into]: edit ? entered.trim() : entered },
        ...then,
      };
      const answer = await tradespace.perform(asked, element.current);
      if (entry.current !== sent) return;
      const typed = element.current?.matches("[type=text], textarea");
      if (answer.error) return set(typed ? { value: entered, stage: "refused" } : null);
      set((answer.changed || !action.edit) && !sent.overtaken ? { value: entered, stage: "accepted" } : null);
    }

    const commit = () => entry.current?.stage === "typing" && !action.name && send(entry.current.value);
    useListener(() => window, "tradespace:commit", commit);
    return {
      shown: entry.current ? entry.current.value : value,
      stage: entry.current?.stage,
      type: (text) => set({ value: text, stage: "typing", action: begun() }),
      abandon: () => action.name || set(null),
      unsent: entry.current?.stage === "typing" ? entry.current : null,
      resume: set, send, commit,
    };
  }

  // A repaint would drop the selection that Tab or a click made, and the next keys would add to the value.
  function useLastingSelection(element) {
    const input = element.current;
    const whole = input === document.activeElement && input.selectionStart === 0 && input.selectionEnd === input.value.length;
    useLayoutEffect(() => void (whole && input.selectionStart === input.selectionEnd && input.select()));
  }

  // A repaint that rearranges a panel replaces its fields. The one that edits the same thing takes over the typing.
  let interrupted = null;
  function useSuccession(element, entry, action) {
    const latest = useRef();
    latest.current = { purpose: JSON.stringify(action), unsent: entry.unsent };
    useLayoutEffect(() => {
      const input = element.current;
      if (interrupted?.purpose === latest.current.purpose) {
        input.focus({ preventScroll: true });
        if (interrupted.unsent) {
          input.value = interrupted.unsent.value;
          entry.resume(interrupted.unsent);
        }
        if (interrupted.selection[0] != null) input.setSelectionRange?.(...interrupted.selection);
      }
      return () => {
        if (input !== document.activeElement) return;
        interrupted = { ...latest.current, selection: [input.selectionStart, input.selectionEnd] };
        queueMicrotask(() => (interrupted = null));
      };
    }, []);
  }

  function Field(props) {
    const { kind, label, action, options, brief, min, max, step, size, rows, placeholder, autoFocus } = props;
    const element = useRef(), drag = useRef({}), entry = useEntry(props, element);
    useLastingSelection(element);
    useSuccession(element, entry, action);
    useEffect(() => void (autoFocus && element.current.focus()), [autoFocus]);
    const common = { ref: element, name: action.name, "aria-label": label };
    if (kind === "checkbox") {
      return h("input", { ...common, type: kind, checked: entry.shown, onChange: (e) => entry.send(e.target.checked) });
    }
    if (kind === "select") {
      const key = (value) => (typeof value === "string" ? value : JSON.stringify(value));
      const onChange = (e) => entry.send(options[e.target.selectedIndex][0]);
      const items = options.map(([value, text], index) => h("option", { key: index, value: key(value) }, text));
      const select = h("select", { ...common, value: key(entry.shown), onChange }, items);
      const title = options.find(([value]) => same(value, entry.shown))?.[1];
      return brief ? h("span", { className: "brief", title }, h("span", { "aria-hidden": true }, brief), select) : select;
    }
    if (kind === "range") {
      const release = () => {
        clearTimeout(drag.current.timer);
        if (drag.current.timer) entry.send(drag.current.value, drag.current.gesture);
        drag.current = {};
      };
      const onChange = (e) => {
        const held = Object.assign(drag.current, { value: e.target.valueAsNumber });
        held.gesture ??= crypto.randomUUID();
        entry.type(held.value);
        held.timer ??= setTimeout(() => {
          held.timer = null;
          entry.send(held.value, held.gesture);
        }, SLIDER_PAUSE);
      };
      return h("input", { ...common, type: kind, min, max, step, value: entry.shown, onChange, onPointerUp: release, onKeyUp: release, onBlur: release });
    }
    return h(kind === "textarea" ? kind : "input", {
      ...common, size, rows, placeholder,
      type: kind === "textarea" ? undefined : "text",
      className: kind, inputMode: kind === "number" ? "decimal" : undefined, autoComplete: "off",
      value: entry.shown,
      "aria-invalid": entry.stage === "refused" || undefined,
      "data-typing": entry.stage === "typing" || undefined,
      onChange: (e) => entry.type(e.target.value),
      onFocus: (e) => kind === "number" && e.target.select(),
      onBlur: entry.commit,
      onKeyDown(e) {
        if (e.key === "Enter" && kind !== "textarea") entry.stage === "refused" ? entry.send(entry.shown) : entry.commit();
        if (e.key === "Escape") entry.abandon();
      },
    });
  }

  // A grid of fields. Enter and the arrows move between cells, and a pasted block goes to the server whole.
  function Sheet({ label, rows, columns, cells, rowActions, cellAction, paste }) {
    const at = (input) => [input.closest("tr").sectionRowIndex, input.closest("td").cellIndex - 1];
    const [rowKeys, columnKeys] = [tradespace.useKeys(rows), tradespace.useKeys(columns)];
    const action = (i, j) => cellAction
      ? { edit: { ...cellAction.edit, fields: { row: rows[i], column: columns[j] } } }
      : { edit: { ...rowActions[i].edit, fields: { ...rowActions[i].edit.fields, state: columns[j] } } };

    function onKeyDown({ key, target, currentTarget, nativeEvent }) {
      const [start, end] = [target.selectionStart === 0, target.selectionEnd === target.value.length];
      const move = { Enter: [1, 0], ArrowDown: [1, 0], ArrowUp: [-1, 0], ArrowLeft: start && [0, -1], ArrowRight: end && [0, 1] }[key];
      if (!move) return;
      const [i, j] = at(target);
      nativeEvent.preventDefault();
      currentTarget.tBodies[0].rows[i + move[0]]?.cells[j + move[1] + 1]?.querySelector("input")?.focus();
    }

    function onPaste(event) {
      const text = event.clipboardData.getData("text/plain");
      if (!/[\t\n;]|\d,? +\d/.test(text.replace(/\r?\n$/, ""))) return;
      event.preventDefault();
      dispatchEvent(new Event("tradespace:commit"));
      tradespace.perform({ edit: { ...paste.edit, value: [text, ...at(event.target), rows, columns] } }, event.target);
    }

    const cell = (value, i, j) => paste ? h(Field, { kind: "number", label: `${rows[i]}, ${columns[j]}`, value, action: action(i, j) }) : value;
    return h("table", { className: "sheet", "aria-label": label, onKeyDown, onPaste },
      h("thead", null, h("tr", null, h("td"), columns.map((name, j) => h("th", { key: j, scope: "col" }, name)))),
      h("tbody", null, cells.map((line, i) => h("tr", { key: rowKeys[i] },
        h("th", { scope: "row" }, rows[i]), line.map((value, j) => h("td", { key: columnKeys[j] }, cell(value, i, j)))))));
  }

  // A price list is typed down a column.
  addEventListener("keydown", (event) => {
    const way = { Enter: "nextElementSibling", ArrowDown: "nextElementSibling", ArrowUp: "previousElementSibling" }[event.key];
    if (!way || !event.target.matches(".prices input")) return;
    const cell = event.target.closest("td"), place = [...cell.querySelectorAll("input")].indexOf(event.target);
    for (let line = cell.parentElement[way]; line; line = line[way]) {
      const field = line.cells[cell.cellIndex].querySelectorAll("input")[place];
      if (!field) continue;
      event.preventDefault();
      return field.focus();
    }
  });

  // A table to read, sorted by a click on a heading. With actions, a row can be chosen.
  function SortableTable({ header, cells, keys, numeric, actions, chosen }) {
    const [[column, way], sort] = useState([-1, 1]);
    const compare = (a, b) => (typeof a === "number" && typeof b === "number" ? a - b : String(a).localeCompare(b, undefined, { numeric: true }));
    const order = cells.map((_, i) => i);
    if (column in header) order.sort((a, b) => way * compare(keys[a][column], keys[b][column]));
    const align = (j) => (numeric[j] ? "numeric" : undefined);
    const heading = (name, j) => h("th",
      { key: j, scope: "col", className: align(j), "aria-sort": j === column ? (way > 0 ? "ascending" : "descending") : undefined },
      h("button", { type: "button", onClick: () => sort([j, j === column ? -way : 1]) }, name));
    const line = (i) => h("tr",
      { key: i, className: i === chosen ? "chosen" : undefined, "data-do": actions ? JSON.stringify(actions[i]) : undefined },
      cells[i].map((text, j) => h("td", { key: j, className: align(j) },
        actions && j === 0 ? h("button", { type: "button", "aria-pressed": i === chosen }, text) : text)));
    return h("table", { className: "sortable" }, h("thead", null, h("tr", null, header.map(heading))), h("tbody", null, order.map(line)));
  }

  Object.assign(tradespace, { Field, Sheet, SortableTable });
})();
