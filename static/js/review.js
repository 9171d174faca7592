// The review queue. A decision shows at once and is sent after a delay, or on leaving; until then undo cancels it.
// Everything on the page is rendered by the server. This file only moves it, and sets text with textContent.
"use strict";

(() => {
  const root = document.querySelector("[data-review]");
  if (!root) return;

  const DELAY = Number(root.dataset.delay);
  const DOUBLE_TAP = 400; // milliseconds
  const LOW_WATER = 10; // fewer open rows than this ahead, and the next page is fetched
  const KEEPALIVE_BYTES = 16000; // browsers cap what a closing page may send, so a larger edit does not wait
  const SIGNED_OUT = "Your session has ended. Reload the page, sign in, and decide again.";
  const DONE = {
    approve: "Approved", reject: "Rejected", confirm: "Confirmed", correct: "Corrected", let_go: "Let go", right: "Right", wrong: "Wrong",
    newer: "Kept the newer", older: "Kept the older", both: "Both stand",
  };

  const one = (selector, within = root) => within.querySelector(selector);
  const all = (selector, within = root) => [...within.querySelectorAll(selector)];
  const paneOf = (row) => document.getElementById(`pane-${row.dataset.row}`);
  const openRows = () => all("[data-row]:not([data-decided])");
  const shortcuts = one("[data-shortcuts]");

  // A count that is shown as "999+" is not known, and stays as it is.
  const counters = all(`[data-waiting]${"inSidebar" in root.dataset ? ", [data-count=review]" : ""}`, document)
    .map((counter) => [counter, Number(counter.textContent)])
    .filter(([, atFirst]) => atFirst > 0);

  let current = null;
  let pending = []; // decided here and not yet sent, oldest first
  let sending = Promise.resolve();
  let unanswered = 0;
  let failures = 0;
  let loading = false;
  let decidedByClick = null; // the last click, if it made a decision

  // Moving

  function show(row, { focus = true } = {}) {
    if (current) {
      paneOf(current).hidden = true;
      one("[data-open]", current).removeAttribute("aria-current");
    }
    current = row ?? null;
    one("[data-cleared]").hidden = Boolean(current);
    if (current) {
      const link = one("[data-open]", current);
      link.setAttribute("aria-current", "true");
      paneOf(current).hidden = false;
      keepInView(current);
      if (focus) paneOf(current).focus({ preventScroll: true });
      setTimeout(() => current === row && loadContext(row), 150);
    }
    loadMore();
  }

  function keepInView(row) {
    const list = one("[data-rows]");
    const [inner, outer] = [row.getBoundingClientRect(), list.getBoundingClientRect()];
    list.scrollTop += Math.min(0, inner.top - outer.top) + Math.max(0, inner.bottom - outer.bottom);
  }

  function neighbour(step) {
    const rows = all("[data-row]");
    const position = rows.indexOf(current);
    const onward = step > 0 ? rows.slice(position + 1) : rows.slice(0, Math.max(position, 0)).reverse();
    return onward.find((row) => !row.dataset.decided);
  }

  async function fetchFragment(url) {
    const response = await fetch(url, { redirect: "error" });
    if (!response.ok) throw new Error(`Status ${response.status}`);
    return new DOMParser().parseFromString(await response.text(), "text/html");
  }

  // What approval would do now, similar records, and whether a colleague got there first.
  async function loadContext(row) {
    const pane = paneOf(row);
    const slot = one("[data-context]", pane);
    // What this one would do depends on an approval that still waits here, so that is sent first.
    const isRival = (each) => each.body.decision === "approve" && paneOf(each.row).dataset.rivalry === pane.dataset.rivalry;
    if (pane.dataset.rivalry) await send(pending.slice(0, pending.findLastIndex(isRival) + 1));
    try {
      const url = new URL(slot.dataset.context, location);
      url.searchParams.set("replaces", pane.elements.previewed?.value ?? "");
      const fragment = await fetchFragment(url);
      const news = one("[data-happened], [data-changed]", fragment);
      if (news) warn(row, news.textContent);
      const effect = one("[data-effect]", fragment);
      if (effect) one("[data-effect]", pane).replaceWith(effect);
      const hasChosen = one("[name=replaces]:checked:not([value=''])", slot);
      if (!hasChosen) slot.replaceChildren(...all("fieldset", fragment));
    } catch {
      slot.textContent = "Similar records could not be loaded.";
    }
  }

  function warn(row, text) {
    Object.assign(one("[data-problem]", paneOf(row)), { textContent: text, hidden: false });
  }

  async function loadMore({ asked = false } = {}) {
    const more = one("[data-more]");
    const open = openRows();
    if (!more || loading || (!asked && open.length - open.indexOf(current) > LOW_WATER)) return;
    loading = true;
    try {
      const page = await fetchFragment(more.href);
      for (const row of all("[data-row]", page)) {
        if (paneOf(row)) continue;
        one("[data-panes]").append(page.getElementById(`pane-${row.dataset.row}`));
        one("[data-rows]").append(row);
      }
      const next = one("[data-more]", page);
      if (next) more.replaceWith(next);
      else more.remove();
    } catch {
      return; // the link stays, and the next move tries again
    } finally {
      loading = false;
    }
    if (!current) show(openRows()[0]);
  }

  // Deciding

  function decide(pane, button) {
    const form = new FormData(pane, button);
    const editing = pane.classList.contains("is-editing");
    if (button.dataset.reason) form.set("reason", button.dataset.reason);
    if (!editing) for (const name of ["text", "value"]) form.delete(name);
    if ("draft" in button.dataset) form.set("text", one("[name=text]", pane).defaultValue);
    const row = one(`[data-row="${form.get("id")}"]`);
    const body = Object.fromEntries(form);
    const decision = { row, body, timer: setTimeout(() => send([decision]), DELAY) };
    pending.push(decision);
    row.dataset.decided = DONE[body.decision];
    one("[data-outcome]", row).textContent = DONE[body.decision];
    one("[data-problem]", pane).hidden = true;
    for (const box of all("[name=ids]", row)) Object.assign(box, { checked: false, disabled: true });
    show(neighbour(1) ?? neighbour(-1));
    // On a phone the next record's words would lie above the window, with its buttons under the same finger.
    if (one("[data-panes]").getBoundingClientRect().top < 0) one("[data-panes]").scrollIntoView();
    if (button.dataset.then) saveAnd(() => location.assign(button.dataset.then));
    else if (!canWait(pending)) send(pending);
    refresh();
  }

  function reopen(row) {
    delete row.dataset.decided;
    one("[data-outcome]", row).textContent = "";
    for (const box of all("[name=ids]", row)) box.disabled = false;
  }

  function undo() {
    const decision = pending.pop();
    if (!decision) return;
    clearTimeout(decision.timer);
    reopen(decision.row);
    show(decision.row);
    refresh();
    announce("Undone.");
  }

  const encode = (decisions, leaving = false) =>
    new URLSearchParams({ decisions: JSON.stringify(decisions.map((each) => each.body)), leaving });
  const canWait = (decisions) => encode(decisions).toString().length <= KEEPALIVE_BYTES;

  function post(decisions, leaving) {
    return fetch(root.dataset.review, {
      method: "POST",
      keepalive: canWait(decisions),
      redirect: "manual",
      headers: { "X-CSRFToken": document.body.dataset.csrfToken },
      body: encode(decisions, leaving),
    });
  }

  // Requests go one after another, so that two decisions on one key land in the order in which they were made.
  function send(decisions, { leaving = false, atOnce = false } = {}) {
    if (!decisions.length) return sending;
    for (const { timer, row } of decisions) {
      clearTimeout(timer);
      // The page may be gone before anyone reads the answer, so the next one asks what became of it: see frame.js.
      const check = one("[data-context]", paneOf(row)).dataset.context;
      localStorage.setItem(UNCONFIRMED + row.dataset.row, JSON.stringify({ check, queue: location.pathname }));
    }
    pending = pending.filter((each) => !decisions.includes(each));
    unanswered += 1;
    refresh();
    const deliver = async () => {
      let results;
      let advice = "The server did not answer. Decide again in a moment.";
      try {
        const response = await post(decisions, leaving);
        if (response.type === "opaqueredirect" || response.status === 403) advice = SIGNED_OUT;
        if (!response.ok) throw new Error(`Status ${response.status}`);
        results = (await response.json()).results;
      } catch {
        const detail = `The decision was not saved. ${advice}`;
        results = decisions.map(() => ({ saved: false, waiting: true, detail }));
      }
      decisions.forEach((decision, index) => settle(decision, results[index]));
      unanswered -= 1;
      refresh();
    };
    sending = atOnce ? Promise.all([sending, deliver()]) : sending.then(deliver);
    return sending;
  }

  function settle({ row }, { saved, waiting, detail, outcome }) {
    if (saved || !waiting) localStorage.removeItem(UNCONFIRMED + row.dataset.row);
    if (saved) {
      row.dataset.saved = "";
      return;
    }
    failures += 1;
    if (waiting) {
      reopen(row);
      warn(row, detail);
      if (!current) show(row);
    } else {
      row.dataset.decided = one("[data-outcome]", row).textContent = outcome || "Decided elsewhere";
    }
    const notice = one("[data-notice]").content.cloneNode(true);
    one("[data-quote]", notice).textContent = one("[data-text]", row).textContent;
    one("[data-detail]", notice).textContent = detail;
    one("[data-notices]").append(notice);
  }

  function edit(pane, editing) {
    pane.classList.toggle("is-editing", editing);
    (editing ? one("textarea", pane) : pane).focus();
  }

  // What is shown about the whole queue

  function announce(text) {
    one("[data-announce]").textContent = text;
  }

  function refresh() {
    const last = pending.at(-1);
    const toast = one("[data-toast]");
    toast.hidden = !last;
    if (last && toast.decision !== last) {
      one("[data-toast-outcome]").textContent = last.row.dataset.decided;
      one("[data-toast-text]").textContent = one("[data-text]", last.row).textContent;
      announce(`${last.row.dataset.decided}. Press U to undo.`);
    }
    toast.decision = last;
    root.dataset.unsaved = pending.length + unanswered;
    one("[data-saving]").textContent = pending.length + unanswered ? "Saving…" : "Every decision is saved.";
    const decided = all("[data-decided]").reduce((sum, row) => sum + Number(row.dataset.records ?? 1), 0);
    for (const [counter, atFirst] of counters) counter.textContent = atFirst - decided;

    const selected = all("[name=ids]:checked").length;
    const everything = one("[data-select-all]");
    if (!everything) return; // a viewer selects nothing
    everything.checked = selected > 0 && selected === openRows().length;
    everything.indeterminate = selected > 0 && !everything.checked;
    one("[data-selection]").hidden = !selected;
    one("[data-no-selection]").hidden = Boolean(selected);
    one("[data-selected]").textContent = selected;
  }

  // Events

  // The second half of a double click lands on the next record's pane, which nobody has read. A tap counts no clicks.
  document.addEventListener("click", (event) => {
    if (!event.detail) return; // from a key
    const isSecondTap = event.pointerType === "touch" && event.timeStamp - decidedByClick?.timeStamp < DOUBLE_TAP;
    if (decidedByClick && (event.detail > 1 || isSecondTap)) {
      event.preventDefault();
      event.stopImmediatePropagation();
    } else {
      decidedByClick = event.target.closest("[data-pane] [name=decision]") && event;
    }
  }, true);

  root.addEventListener("submit", (event) => {
    if (!event.target.matches("[data-pane]")) return;
    event.preventDefault();
    decide(event.target, event.submitter);
  });

  root.addEventListener("click", (event) => {
    const control = event.target.closest("[data-open], [data-do]");
    if (!control || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    const pane = control.closest("[data-pane]");
    const row = control.closest("[data-row]");
    if (row && !row.dataset.decided) {
      show(row);
      paneOf(row).scrollIntoView({ block: "nearest" });
    }
    const actions = {
      next: () => neighbour(1) && show(neighbour(1)),
      previous: () => neighbour(-1) && show(neighbour(-1)),
      edit: () => edit(pane, true),
      cancel: () => edit(pane, false),
      dismiss: () => control.closest("[role=alert]").remove(),
      more: () => loadMore({ asked: true }),
      undo,
    };
    actions[control.dataset.do]?.();
  });

  root.addEventListener("change", ({ target }) => {
    if (target.matches("[data-select-all]")) for (const box of all("[name=ids]:enabled")) box.checked = target.checked;
    if (target === shortcuts) localStorage.setItem("review-shortcuts", shortcuts.checked ? "on" : "off");
    refresh();
  });

  function keyOf(event) {
    // On a Cyrillic or Arabic layout, and for digits on a French one, the key's place counts.
    const byPlace = /^(?:Key|Digit)(.)$/.exec(event.code)?.[1];
    const usePlace = byPlace && (/\d/.test(byPlace) || !/^[a-z]$/i.test(event.key));
    return (usePlace ? byPlace : event.key).toLowerCase();
  }

  document.addEventListener("keydown", (event) => {
    const pane = current && paneOf(current);
    const typing = event.target.closest?.("textarea, select, input:not([type=checkbox], [type=radio])");
    const press = (key) => {
      const within = [...(pane ? all("[data-key]", pane) : []), ...all("[data-key]:not([data-pane] *)")];
      const control = within.find((each) => each.dataset.key === key && each.checkVisibility());
      if (!control) return;
      event.preventDefault();
      // A held key may move through the queue, but never decide it unread.
      if (control.matches("input")) control.focus();
      else if (!event.repeat || ["j", "k"].includes(key)) control.click();
    };
    if (event.isComposing || event.altKey || event.target.closest?.("dialog, .dropdown-menu")) return;
    if (event.ctrlKey || event.metaKey) {
      if (event.key === "Enter") press("save");
    } else if (event.key === "Escape") {
      if (typing && pane?.contains(typing)) pane.focus();
      press("escape");
    } else if (event.key === "Enter" && typing?.matches("[name=reason]") && pane?.contains(typing)) {
      event.preventDefault();
      if (!event.repeat) one("[data-own-reason]", pane).click();
    } else if (!typing && shortcuts.checked && !event.shiftKey) {
      const key = keyOf(event);
      if (key === "x" && current) one("[name=ids]", current)?.click();
      else press(key);
    }
  });

  // Leaving. Where we can, we wait for the answer, so that the next page already shows the decisions.

  // If one is not saved, the reviewer stays, and sees which.
  async function saveAnd(go) {
    const before = failures;
    await send(pending);
    if (failures === before) go();
    else one("[data-notices]").scrollIntoView({ block: "nearest" });
  }

  document.addEventListener("click", (event) => {
    const link = event.target.closest("a[href]:not([href^='#'], [target], [download])");
    const plain = !(event.defaultPrevented || event.ctrlKey || event.metaKey || event.shiftKey);
    if (!link || !plain || !(pending.length + unanswered)) return;
    event.preventDefault();
    saveAnd(() => location.assign(link.href));
  });

  document.addEventListener("submit", (event) => {
    if (event.defaultPrevented || event.target.method === "dialog" || !(pending.length + unanswered)) return;
    event.preventDefault();
    const { target: form, submitter } = event;
    // `submit()` does not ask for confirmation again, and leaves out the button that was pressed.
    const pressed = { type: "hidden", name: submitter?.name ?? "", value: submitter?.value ?? "" };
    saveAnd(() => {
      form.append(Object.assign(document.createElement("input"), pressed));
      form.submit();
    });
  });

  const leave = () => send(pending, { leaving: true, atOnce: true });
  // A busy browser may end the page before `pagehide` has run, and phones do not always fire `beforeunload`.
  addEventListener("beforeunload", () => void leave());
  addEventListener("pagehide", leave);
  document.addEventListener("visibilitychange", () => document.hidden && leave());

  shortcuts.checked = localStorage.getItem("review-shortcuts") !== "off";
  show(openRows()[0], { focus: false });
  refresh();
})();
