// Performs the actions that layouts/controls.py puts on buttons, forms and plotted points: once each, and in order.
(() => {
  const DOUBLE_CLICK = 500; // Milliseconds.
  const pause = (time) => new Promise((done) => setTimeout(done, time));

  async function edit(asked, control) {
    const answer = await tradespace.push(asked);
    if (answer.error) {
      tradespace.refuse(answer.error, control);
      document.body.classList.add("refused");
    } else if (answer.notice) {
      tradespace.notify(answer.notice + (asked.op === "delete" ? " Undo (Ctrl+Z) brings it back." : ""));
    }
    return answer;
  }

  // Resolves to {error} if the work was refused, which is then explained beside the control.
  async function explaining(control, work) {
    try {
      return await work();
    } catch (error) {
      const text = error instanceof TypeError ? "The server is not answering. Try again when it returns." : error.message;
      tradespace.notify(null);
      if (text) tradespace.refuse(text, control);
      return { error: text || true };
    }
  }

  // Resolves to {changed} if the action edited the study.
  const carryOut = (action, control) => explaining(control, async () => {
    tradespace.forgive();
    // An edit and the one that its request ends in are undone together.
    const gesture = action.blocking && action.edit ? crypto.randomUUID() : action.edit?.gesture;
    const answer = action.edit ? await edit({ ...action.edit, gesture }, control) : {};
    if (answer.error) return answer;
    if (action.view) tradespace.show(action.view, "page" in action.view);
    if (action.command) await tradespace.commands[action.command]({ ...action, gesture }, control);
    return answer;
  });

  // A blocking request ends in an edit. Later edits, saves and requests wait for it, or they would act on a study half made.
  let blocker = null;
  tradespace.perform = (action, control) => {
    const waits = blocker && !action.reply && (action.edit || ["save", "request"].includes(action.command));
    const done = waits ? blocker.then(() => carryOut(action, control)) : carryOut(action, control);
    if (action.blocking) {
      blocker = done;
      done.then(() => {
        if (blocker === done) blocker = null;
      });
    }
    return done;
  };

  const actionOf = (control) => JSON.parse(control.dataset.do ?? control.dataset.submit);

  // Controls that do the same kind of thing, whatever they carry.
  function peers(frame, control) {
    const purpose = (each) => {
      const { command, route, kind, edit, view } = actionOf(each);
      return JSON.stringify([command, route, kind, edit?.op, view?.page]);
    };
    const wanted = purpose(control);
    return () => [...frame.querySelectorAll("[data-do], [data-submit]")].filter((each) => purpose(each) === wanted);
  }

  // A control's action once its panel shows every edit so far; see callbacks/panels.py.
  async function freshAction(control) {
    const frame = control.closest(".frame"), alike = peers(frame, control), place = alike().indexOf(control);
    await tradespace.flush();
    // A report's download also waits for its preview, which would otherwise be worked out twice at once.
    const status = frame.querySelector(":scope > .problem"), awaited = [status, ...(frame.closest(".preview")?.querySelectorAll(".problem") ?? [])];
    for (let waited = 0; awaited.some((each) => each.dataset.drawn !== tradespace.state()); waited += 10) {
      if (!frame.isConnected) throw new Error("");
      if (waited === 300) tradespace.notify("Waiting for the answer…", true);
      await pause(10);
    }
    tradespace.notify(null);
    const now = alike()[place];
    if (!now || status.querySelector(".fault")) throw new Error("That is no longer on the page, so nothing was done.");
    return actionOf(now);
  }

  // An action that is still under way is not started again.
  const underWay = new Set();
  const repeatable = (action) => ["undo", "redo"].includes(action.edit?.op);

  async function use(control, beside, fields) {
    const key = JSON.stringify([actionOf(control), fields]);
    if (underWay.has(key)) return { error: true };
    if (!repeatable(actionOf(control))) underWay.add(key);
    const answer = await explaining(beside, async () => {
      const action = actionOf(control).fresh ? await freshAction(control) : actionOf(control);
      const holder = action.edit ?? action;
      if (fields) holder.fields = { ...holder.fields, ...fields };
      if (!action.command) dispatchEvent(new Event("tradespace:commit"));
      return tradespace.perform(action, beside);
    });
    underWay.delete(key);
    return answer;
  }

  // The second half of a double click would repeat the action, or land on whatever has moved under the pointer.
  let acted = null;
  for (const type of ["pointerdown", "mousedown", "click"]) {
    addEventListener(type, (event) => {
      const onPlot = type === "pointerdown" && event.target.closest?.(".js-plotly-plot");
      const justThere = acted && event.timeStamp - acted.timeStamp < DOUBLE_CLICK && Math.hypot(event.x - acted.x, event.y - acted.y) < 5;
      if (acted && (event.detail > 1 || (onPlot && justThere))) {
        event.preventDefault();
        event.stopImmediatePropagation();
      } else if (type === "click") {
        const control = event.target.closest?.("[data-do], [type=submit]");
        acted = control && !(control.dataset.do && repeatable(actionOf(control))) ? event : null;
      }
    }, true);
  }

  // Leaving a field sends its text, and the repaint could move the button from under the pointer before it is released.
  addEventListener("mousedown", (event) => {
    if (document.activeElement?.matches("[data-typing]") && event.target.closest?.("button, [data-do]")) event.preventDefault();
  });

  addEventListener("click", (event) => {
    const control = event.target.closest?.("[data-do]");
    if (!control || (control.href && (event.ctrlKey || event.metaKey))) return;
    event.preventDefault();
    if (document.activeElement?.matches("[data-typing]")) (event.target.closest("button, a") ?? control).focus({ preventScroll: true });
    use(control, control);
  });

  addEventListener("submit", async (event) => {
    event.preventDefault();
    const form = event.target, fields = Object.fromEntries(new FormData(form));
    if ((await use(form, event.submitter ?? form, fields)).error) return;
    form.dispatchEvent(new CustomEvent("tradespace:submitted", { detail: fields }));
    form.closest("dialog")?.close();
  });

  addEventListener("keydown", (event) => {
    if (!(event.ctrlKey || event.metaKey)) return;
    const key = event.key.toLowerCase();
    // While there is text not yet entered, undo belongs to its field.
    const undoing = (key === "z" || key === "y") && !event.target.matches("[data-typing], dialog *");
    if (!undoing && key !== "s") return;
    event.preventDefault();
    tradespace.perform(undoing ? { edit: { op: key === "y" || event.shiftKey ? "redo" : "undo" } } : { command: "save" });
  });

  const listening = new WeakSet();
  addEventListener("pointerover", (event) => {
    const plot = event.target.closest?.(".js-plotly-plot");
    if (!plot?.on || listening.has(plot)) return;
    listening.add(plot);
    plot.on("plotly_click", ({ points: [point] }) => {
      const cell = plot.closest("[data-cell]")?.dataset.cell;
      const action = cell ? { edit: { ...JSON.parse(cell).edit, value: [point.x, point.y] } } : point.customdata;
      if (action?.edit || action?.view) tradespace.perform(action, plot);
    });
  });
})();
