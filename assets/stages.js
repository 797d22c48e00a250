// Dragging a test from one stage of a plan to another. Each also has a menu, for the keyboard.
(() => {
  const NUDGE = 4; // Pixels that a press may wander without being a drag.
  const stageAt = ({ clientX, clientY }) => document.elementFromPoint(clientX, clientY)?.closest("[data-stage]");

  addEventListener("pointerdown", (press) => {
    const chip = press.target.closest?.("[data-drag]");
    if (!chip || press.button || press.target.closest("select")) return;
    const action = JSON.parse(chip.dataset.drag), home = chip.closest("[data-stage]").dataset.stage;
    const over = new AbortController(), listen = (name, listener) => addEventListener(name, listener, { signal: over.signal });
    const mark = (stage) => {
      for (const each of document.querySelectorAll("[data-stage]")) each.toggleAttribute("data-target", each === stage);
    };
    const end = () => {
      over.abort();
      mark(null);
      chip.toggleAttribute("data-moving", false);
      chip.style.translate = "";
    };
    listen("pointermove", (event) => {
      const [x, y] = [event.pageX - press.pageX, event.pageY - press.pageY];
      if (Math.hypot(x, y) < NUDGE) return;
      chip.toggleAttribute("data-moving", true);
      chip.style.translate = `${x}px ${y}px`;
      mark(stageAt(event));
    });
    listen("pointerup", (event) => {
      const stage = stageAt(event)?.dataset.stage;
      end();
      if (stage && stage !== home) tradespace.perform({ ...action, edit: { ...action.edit, value: Number(stage) } }, chip);
    });
    listen("pointercancel", end);
    listen("keydown", (event) => event.key === "Escape" && end());
  });
})();
