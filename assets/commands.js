// Performs the actions that layouts/controls.py puts on buttons, forms and plotted points.
(() => {
  // A request that fails is explained beside the control that asked for it.
  tradespace.ask = async (url, body) => {
    const reply = await tradespace.post(url, body);
    if (reply.error) throw new Error(reply.error);
    return reply;
  };

  tradespace.download = (content, name) => {
    const href = URL.createObjectURL(content instanceof Blob ? content : new Blob([content]));
    Object.assign(document.createElement("a"), { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  };

  // A fresh input each time, so that the same file can be opened twice.
  tradespace.pickFile = (accept) => new Promise((picked) => {
    const input = Object.assign(document.createElement("input"), { type: "file", accept });
    input.onchange = () => picked(input.files[0]);
    input.oncancel = () => picked(null);
    input.click();
  });

  const fileUrl = (file) => `/api/drafts/file?name=${encodeURIComponent(file.name)}`;
  const closeDialog = () => document.querySelector("dialog[open]")?.close();
  const openDialog = ({ dialog }) => document.getElementById(dialog).showModal();
  const start = async (url, body, page) => {
    await tradespace.flush();
    const { id } = await tradespace.ask(url, body);
    closeDialog();
    await tradespace.enter(id, page);
  };

  const UNDELIVERED = "The file did not arrive: the server is not answering, or the disk is full. Nothing was changed.";

  // Unlike fetch, XMLHttpRequest reports an upload's progress.
  const send = (file) => new Promise((stored, failed) => {
    const request = Object.assign(new XMLHttpRequest(), { responseType: "json" });
    request.upload.onprogress = ({ loaded }) => tradespace.notify(`Reading ${file.name}: ${Math.round((100 * loaded) / file.size)}%`, true);
    request.onloadend = () => {
      tradespace.notify(null);
      const { sha256, error } = request.response ?? {};
      sha256 ? stored(sha256) : failed(new Error(error ?? UNDELIVERED));
    };
    request.open("POST", "/api/tables");
    request.send(file);
  });

  tradespace.commands = {
    openDialog, closeDialog,
    go: ({ page }) => tradespace.show({ page }, true),
    example: ({ name }) => start("/api/drafts/example", { name }),
    create: ({ fields }) => start("/api/drafts/new", fields, "explore"),
    browse() {
      tradespace.show({ recent: tradespace.recent(), listed: Date.now() });
      openDialog({ dialog: "studies" });
    },
    async reopen({ draft }) {
      await tradespace.flush();
      closeDialog();
      await tradespace.enter(draft);
    },
    async discard({ draft, name }) {
      if (!confirm(`Delete the draft "${name}" and its history? A saved file is not affected.`)) return;
      await tradespace.ask(`/api/drafts/${draft}/delete`);
      tradespace.show({ listed: Date.now() });
    },
    async open() {
      const file = await tradespace.pickFile(".toml");
      if (file) await start(fileUrl(file), file);
    },
    async openEarlier() {
      const file = await tradespace.pickFile(".toml");
      if (file) tradespace.show({ earlier: { file: file.name, ...(await tradespace.ask(fileUrl(file), file)) } });
    },
    async save() {
      await tradespace.flush();
      const saved = await tradespace.ask(tradespace.url("save"));
      if (saved.text) tradespace.download(saved.text, saved.file_name);
      tradespace.notify(saved.notice ?? `Downloaded as ${saved.file_name}.`);
      tradespace.show({ saved: Date.now() });
    },
    async upload({ into, then, limit }) {
      const file = await tradespace.pickFile(".csv,.tsv,.txt,.data,.dat,.xlsx,.xlsm,.xls,.ods");
      if (!file) return;
      if (file.size > limit) throw new Error(`${file.name} is past the limit of ${limit / 1e6} MB. Use fewer rows or columns.`);
      const table = { file: file.name, sha256: await send(file) };
      if (into) tradespace.show({ [into]: table });
      if (then) await tradespace.commands.request({ route: then, body: table });
    },
    // The server may answer with a draft to open, an edit to queue, or a file to download.
    async request({ route, body, page, withView }, control) {
      await tradespace.flush();
      tradespace.notify("Working…", true);
      const reply = await tradespace.ask(tradespace.url(route), { ...body, ...(withView && { view: tradespace.view() }) });
      tradespace.notify(null);
      if (reply.id) return tradespace.enter(reply.id, page);
      if (reply.file) return tradespace.download(reply.file, body.name);
      if (reply.edit && (await tradespace.perform({ edit: reply.edit }, control)).error) return;
      tradespace.show({ requested: Date.now(), ...reply.view });
    },
    async copy({ text }) {
      await navigator.clipboard.writeText(text);
      tradespace.notify("Copied.");
    },
  };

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

  // Resolves to {error} if the action was refused, and to {changed} if it edited the study.
  tradespace.perform = async (action, control) => {
    let answer = {};
    tradespace.forgive();
    try {
      if (action.edit) answer = await edit(action.edit, control);
      if (answer.error) return answer;
      if (action.view) tradespace.show(action.view, "page" in action.view);
      if (action.command) await tradespace.commands[action.command](action, control);
    } catch (error) {
      tradespace.notify(null);
      answer = { error: error instanceof TypeError ? "The server is not answering. Try again when it returns." : error.message };
      tradespace.refuse(answer.error, control);
    }
    return answer;
  };

  // Rows are redrawn in place, so the focus is sent after a member that moves.
  function followMove(button) {
    const action = button.dataset.do;
    const watching = new MutationObserver(() => {
      watching.disconnect();
      [...document.querySelectorAll("[data-do]")].find((each) => each.dataset.do === action)?.focus();
    });
    watching.observe(button, { attributeFilter: ["data-do"] });
  }

  addEventListener("click", (event) => {
    const control = event.target.closest?.("[data-do]");
    if (!control || (control.href && (event.ctrlKey || event.metaKey))) return;
    event.preventDefault();
    const action = JSON.parse(control.dataset.do);
    if (action.edit?.op === "move") followMove(control);
    tradespace.perform(action, control);
  });

  addEventListener("submit", async (event) => {
    event.preventDefault();
    const form = event.target, action = JSON.parse(form.dataset.submit), holder = action.edit ?? action;
    holder.fields = { ...holder.fields, ...Object.fromEntries(new FormData(form)) };
    const answer = await tradespace.perform(action, event.submitter ?? form);
    if (answer.error) return;
    form.dispatchEvent(new CustomEvent("tradespace:submitted", { detail: holder.fields }));
    form.closest("dialog")?.close();
  });

  addEventListener("keydown", (event) => {
    if (!(event.ctrlKey || event.metaKey)) return;
    const key = event.key.toLowerCase();
    // While there is text not yet entered, undo belongs to its field.
    const undoing = (key === "z" || key === "y") && !event.target.matches("[data-typing], form *");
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

  // The list of recent drafts travels with each request, so it is dropped once its dialog closes.
  addEventListener("close", (event) => event.target.id === "studies" && tradespace.show({ recent: null }), true);
})();
