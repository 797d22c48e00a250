// Messages: a refusal beside its control, a notice in the corner, a banner while the server is away, and an offer.
window.tradespace = {};

(() => {
  const place = (id, role) => {
    const element = Object.assign(document.createElement("div"), { id, popover: "manual", role });
    document.body.append(element);
    return element;
  };
  const [refusal, notice, banner] = [place("refusal", "alert"), place("notice", "status"), place("banner", "alert")];
  // Showing a popover again lifts it above an open dialog.
  const say = (element, text) => {
    element.hidePopover();
    element.textContent = text ?? "";
    if (text) element.showPopover();
  };
  let fading;

  tradespace.refuse = (text, control) => {
    say(refusal, text);
    const shown = control?.isConnected && control.getClientRects().length;
    const box = shown ? control.getBoundingClientRect() : { left: innerWidth / 2 - 180, top: 50, bottom: 50 };
    const below = box.bottom + refusal.offsetHeight + 12 < innerHeight;
    refusal.style.left = `${scrollX + Math.max(8, Math.min(box.left, innerWidth - refusal.offsetWidth - 16))}px`;
    refusal.style.top = `${scrollY + (below ? box.bottom + 6 : box.top - refusal.offsetHeight - 6)}px`;
  };

  tradespace.forgive = () => {
    say(refusal, null);
    document.body.classList.remove("refused");
  };

  tradespace.notify = (text, lasting) => {
    say(notice, text);
    clearTimeout(fading);
    if (text && !lasting) fading = setTimeout(() => say(notice, null), 4000 + 50 * text.length);
  };

  // A suggestion, with a button for its action. It stays until it is taken or dismissed.
  const suggestion = place("offer", "status");
  tradespace.offer = (text, caption, action) => {
    say(suggestion, text);
    const button = (textContent) => Object.assign(document.createElement("button"), { type: "button", textContent });
    const [take, dismiss] = [button(caption), button("Dismiss")];
    take.dataset.do = JSON.stringify(action ?? {});
    dismiss.onclick = () => say(suggestion, null);
    if (text) suggestion.append(take, dismiss);
  };

  tradespace.warn = (text) => {
    if (banner.textContent !== (text ?? "")) say(banner, text);
  };

  addEventListener("pointerdown", (event) => event.target !== refusal && tradespace.forgive());
  addEventListener("keydown", (event) => event.key === "Escape" && tradespace.forgive());
})();
