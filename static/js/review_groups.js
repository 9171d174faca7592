// A group is decided only after each of its ticked rows has been on the screen. Until then its keys scroll on.
"use strict";

(() => {
  const shown = new WeakSet();
  const watcher = new IntersectionObserver((entries) => {
    for (const { isIntersecting, target } of entries) if (isIntersecting) shown.add(target);
  });
  for (const end of document.querySelectorAll("[data-row-end]")) watcher.observe(end);

  // The watcher reports a frame late, which a quick key can beat.
  function isInView(end) {
    const { top } = end.getBoundingClientRect();
    const frame = end.closest(".pane-body").getBoundingClientRect();
    return top >= Math.max(frame.top, 0) && top <= Math.min(frame.bottom, innerHeight);
  }

  function scrollOn(end) {
    const body = end.closest(".pane-body");
    const scroller = body.scrollHeight > body.clientHeight ? body : document.documentElement;
    const most = 0.8 * Math.min(body.clientHeight, innerHeight);
    const distance = end.getBoundingClientRect().top - Math.max(body.getBoundingClientRect().top, 0);
    scroller.scrollBy({ top: Math.sign(distance) * most, behavior: "instant" });
  }

  document.addEventListener("submit", (event) => {
    const pane = event.target;
    if (!pane.matches("[data-group]")) return;
    const ends = [...pane.querySelectorAll("li:has(:checked) [data-row-end]")];
    for (const end of ends.filter(isInView)) shown.add(end);
    const unread = ends.find((end) => !shown.has(end));
    const objection = !ends.length ? "Tick at least one row." : unread ? "There are more rows. Read on, and decide again." : "";
    pane.querySelector("[data-group-note]").textContent = objection;
    document.querySelector(`[data-row="${pane.elements.id.value}"]`).dataset.records = ends.length;
    if (!objection) return;
    event.preventDefault();
    event.stopPropagation();
    if (unread) scrollOn(unread);
  }, true);
})();
