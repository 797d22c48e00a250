// What an action can ask for besides an edit: opening, saving, uploading and downloading.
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
      tradespace.offer(null);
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
    async upload({ into, then, limit, also = [] }) {
      const file = await tradespace.pickFile([".csv,.tsv,.txt,.data,.dat,.xlsx,.xlsm,.xls,.ods", ...also].join());
      if (!file) return;
      if (file.size > limit) throw new Error(`${file.name} is past the limit of ${limit / 1e6} MB. Use fewer rows or columns.`);
      const table = { file: file.name, sha256: await send(file) };
      if (into) tradespace.show({ [into]: table });
      if (then) await tradespace.commands.request({ route: then, body: table });
    },
    // The server may answer with a draft to open, an edit to queue, or a file to download.
    async request({ route, body, page, withView, gesture }, control) {
      await tradespace.flush();
      tradespace.notify("Working…", true);
      const reply = await tradespace.ask(tradespace.url(route), { ...body, ...(withView && { view: tradespace.view() }) });
      tradespace.notify(null);
      if (reply.id) await tradespace.enter(reply.id, page);
      if (reply.notice) tradespace.notify(reply.notice);
      if (reply.id) return;
      if (reply.file) return tradespace.download(reply.file, body.name);
      if (reply.edit && (await tradespace.perform({ edit: { ...reply.edit, gesture }, reply: true }, control)).error) throw new Error("");
      tradespace.show({ requested: Date.now(), ...reply.view });
    },
    async copy({ text }) {
      await navigator.clipboard.writeText(text);
      tradespace.notify("Copied.");
    },
  };

  // The list of recent drafts travels with each request, so it is dropped once its dialog closes.
  addEventListener("close", (event) => event.target.id === "studies" && tradespace.show({ recent: null }), true);
})();
