// A box that ticks, and follows, all the boxes of one name.

for (const all of document.querySelectorAll("[data-tick-all]")) {
  const boxes = [...all.form.querySelectorAll(`[name="${all.dataset.tickAll}"]`)];
  const follow = () => {
    all.checked = boxes.every((box) => box.checked);
    all.indeterminate = !all.checked && boxes.some((box) => box.checked);
  };
  all.addEventListener("change", () => boxes.forEach((box) => (box.checked = all.checked)));
  all.form.addEventListener("change", follow);
  follow();
}

// "None of these" and a tick in its list rule each other out, and the form is not sent without either.

for (const none of document.querySelectorAll("[data-none-of]")) {
  const names = none.dataset.noneOf.split(" ");
  const boxes = [...none.closest("fieldset").querySelectorAll("input")].filter((box) => names.includes(box.name));
  const follow = () => {
    const any = boxes.some((box) => box.checked);
    if (any) none.checked = false;
    none.setCustomValidity(any || none.checked ? "" : "Tick what applies above, or this.");
  };
  none.addEventListener("input", () => none.checked && boxes.forEach((box) => (box.checked = false)));
  none.form.addEventListener("change", follow);
  addEventListener("pageshow", follow);
}
