// Ticking a list's rows, to decide on them together.

document.addEventListener("change", ({ target }) => {
  const form = target.form;
  if (form?.id !== "chosen") return;
  const page = form.querySelector("[data-choose-page]");
  const boxes = [...form.elements].filter((box) => box.type === "checkbox" && box !== page);
  if (target === page) for (const box of boxes) box.checked = page.checked;
  const count = boxes.filter((box) => box.checked).length;
  page.checked = count === boxes.length;
  page.indeterminate = count > 0 && !page.checked;
  form.querySelector("[data-chosen-count]").textContent = count ? `${count} selected` : "Select this page";
  for (const button of form.querySelectorAll("button")) button.disabled = !count;
});
