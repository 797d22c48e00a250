// This tab's draft and view, and its queue of numbered edits.
// Dash drops a callback's result when it fires again, so edits bypass callbacks and wait here until answered.
(() => {
  const tab = crypto.randomUUID();
  const otherTabs = new BroadcastChannel("tradespace");
  const AWAY = "The server is not answering. Your edits are kept here, and are applied when it returns.";
  let draft = null, version = -1, view = {}, queue = [], count = 0, sending = null, away = false, repaints = 0;
  let serial = 0, refusals = 0;

  const post = async (url, body, keepalive = false) => {
    const json = !(body instanceof Blob);
    const headers = json ? { "Content-Type": "application/json" } : {};
    const response = await fetch(url, { method: "POST", headers, body: json ? JSON.stringify(body ?? {}) : body, keepalive });
    if (!response.ok) throw new Error(`The server could not do that (${response.status}). Nothing was changed.`);
    return response.headers.get("Content-Type").includes("json") ? response.json() : { file: await response.blob() };
  };

  // Storage can be full or forbidden. Drafts are on the server, so only the two uses below are affected.
  const remember = (key, value) => {
    try {
      value.length ? localStorage.setItem(key, JSON.stringify(value)) : localStorage.removeItem(key);
      return true;
    } catch {
      return false;
    }
  };
  const recent = () => JSON.parse(localStorage.getItem("recent") ?? "[]");
  const wire = (edits) => edits.map(({ number, base, edit }) => ({ number, base, edit }));
  const keepQueue = () => remember(`queue ${draft} ${tab}`, wire(queue));
  const editsUrl = () => `/api/drafts/${draft}/edits`;

  // Dash's callback draws the page's frame, and assets/panels.js fills it.
  let routed;
  function route() {
    const data = { draft, repaints, page: view.page };
    if (JSON.stringify(data) !== routed) dash_clientside.set_props("route", { data });
    routed = JSON.stringify(data);
  }

  const show = (changes, pushed) => {
    view = { ...view, ...changes, window: tab, serial: ++serial };
    history[pushed ? "pushState" : "replaceState"](view, "", `/${view.page}?draft=${draft}`);
    if (pushed || "way" in changes) scrollTo(0, 0);
    tradespace.repaint(true);
  };

  function settle(batch, reply) {
    queue = queue.slice(batch.length);
    keepQueue();
    const answers = reply.answers ?? batch.map(() => reply);
    const own = answers.filter((answer) => answer.changed).length;
    const rewound = batch.some(({ edit }) => ["undo", "redo"].includes(edit.op));
    if (rewound || reply.version > version + own) dispatchEvent(new Event("tradespace:replaced"));
    refusals += answers.filter((answer) => answer.error).length;
    for (const [index, item] of batch.entries()) item.answered(answers[index]);
    const added = answers.findLast((answer) => answer.new_test);
    if (added) show({ test: added.new_test });
    if (own) otherTabs.postMessage(draft);
    if (away) repaints += 1;
    if (away || (reply.version ?? version) !== version || repaints === 0) {
      const first = repaints === 0;
      [version, repaints] = [reply.version ?? version, repaints || 1];
      tradespace.repaint(first);
    }
  }

  async function exchange() {
    do {
      const batch = [...queue];
      for (const item of batch) item.sent = true;
      const reply = await post(editsUrl(), { tab, edits: wire(batch) }).catch((error) =>
        error instanceof TypeError ? { retry: true, error: AWAY } : { error: error.message });
      if (reply.retry) {
        away = true;
        return tradespace.warn(reply.error + (keepQueue() ? "" : " Browser storage is full, so keep this tab open."));
      }
      settle(batch, reply);
      away = false;
      tradespace.warn(reply.missing ? reply.error : null);
    } while (queue.length);
  }

  // With nothing queued this is a heartbeat, which also brings in other tabs' edits.
  const sync = () => (sending ??= exchange().finally(() => (sending = null)));

  const push = (edit) => new Promise((answered) => {
    const last = queue.at(-1);
    if (edit.gesture && last?.edit.gesture === edit.gesture && !last.sent) queue.pop().answered({ changed: true });
    queue.push({ number: ++count, base: version, edit, answered });
    keepQueue();
    sync();
  });

  // Everything typed, even without Enter, has reached the server. If any of it is refused, that message stands.
  async function flush() {
    const before = refusals;
    dispatchEvent(new Event("tradespace:commit"));
    if (sending) await sending;
    if (queue.length) await sync();
    if (queue.length) throw new Error(AWAY);
    if (refusals > before) throw new Error("");
  }

  // Edits left by a tab that closed while the server was away.
  async function deliverLeftovers() {
    for (const key of Object.keys(localStorage).filter((key) => key.startsWith(`queue ${draft} `))) {
      const reply = await post(editsUrl(), { tab: key.split(" ")[2], edits: JSON.parse(localStorage.getItem(key)) ?? [] });
      if (reply.retry) continue;
      localStorage.removeItem(key);
      const refused = (reply.answers ?? []).filter((answer) => answer.error).map((answer) => answer.error);
      if (refused.length) tradespace.refuse(`Not every edit from before was made. ${[...new Set(refused)].join(" ")}`);
    }
  }

  async function enter(id, shown, pushed) {
    await sending;
    [draft, version, view, queue, repaints] = [id, -1, {}, [], 0];
    tradespace.forgive();
    await deliverLeftovers().catch(() => tradespace.warn(AWAY));
    show({ ...shown, recent: null }, pushed);
    if (!remember("recent", [id, ...recent().filter((each) => each !== id)].slice(0, 200))) {
      tradespace.notify("Browser storage is full, so this draft is not in the recent list. Bookmark its address.", true);
    }
    await sync();
  }

  async function arrive() {
    const shown = { ...history.state, page: location.pathname.slice(1) || "explore" };
    const id = new URLSearchParams(location.search).get("draft");
    if (id && id === draft) {
      view = {};
      return show(shown);
    }
    const opened = id ? { id } : await post("/api/drafts/launch");
    await enter(encodeURIComponent(opened.id ?? "none"), shown);
    if (opened.error) tradespace.refuse(opened.error);
    if (opened.offer) tradespace.offer(opened.offer.text, "Open that draft", { command: "reopen", draft: opened.offer.draft });
  }

  Object.assign(tradespace, {
    post, push, flush, show, recent, route,
    url: (action) => `/api/drafts/${draft}/${action}`,
    view: () => view,
    state: () => `${version} ${serial}`,
    draft: () => draft,
    enter: (id, page = view.page) => enter(id, { page }, true),
  });

  // The route's store exists once Dash has drawn the shell.
  const waiting = new MutationObserver(() => {
    if (!document.getElementById("page")) return;
    waiting.disconnect();
    arrive().then(() => {
      setInterval(sync, 2000);
      otherTabs.onmessage = (message) => message.data === draft && sync();
    });
  });
  waiting.observe(document.body, { childList: true, subtree: true });
  addEventListener("popstate", () => flush().finally(arrive).catch(() => {}));
  addEventListener("pagehide", () => {
    dispatchEvent(new Event("tradespace:commit"));
    if (queue.length) post(editsUrl(), { tab, edits: wire(queue) }, true).catch(() => {});
  });
})();
