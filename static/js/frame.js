// Behaviour that any page can ask for with a data attribute.

function toast(text, tone = "grey") {
  const note = Object.assign(document.createElement("div"), { className: `notice tone-${tone}`, textContent: text });
  document.getElementById("toasts").append(note);
  setTimeout(() => note.remove(), 6000);
}

// Resolves to whether the person agreed.
function askToConfirm({ confirm, confirmTitle, confirmLabel }) {
  const dialog = document.getElementById("confirm-dialog");
  dialog.querySelector("h2").textContent = confirmTitle ?? "Are you sure?";
  dialog.querySelector("p").textContent = confirm;
  dialog.querySelector("[value=yes]").textContent = confirmLabel ?? "Confirm";
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => resolve(dialog.returnValue === "yes"), { once: true });
  });
}

{
  let confirmed = null;
  document.addEventListener("submit", async (event) => {
    const { target: form, submitter } = event;
    const asker = [submitter, form].find((element) => element?.dataset.confirm);
    if (!asker || confirmed === form) return;
    event.preventDefault();
    event.stopPropagation();
    if (!(await askToConfirm(asker.dataset))) return;
    confirmed = form;
    form.requestSubmit(submitter);
    confirmed = null;
  }, true);
}

document.addEventListener("click", async ({ target }) => {
  const data = target.closest("[data-copy], [data-open-dialog], [data-close-dialog], [data-print]")?.dataset ?? {};
  if (data.openDialog) document.querySelector(data.openDialog).showModal();
  if ("closeDialog" in data) target.closest("dialog").close();
  if ("print" in data) print();
  if (data.copy) {
    const source = document.querySelector(data.copy);
    try {
      await navigator.clipboard.writeText(source.value ?? source.textContent);
      toast("Copied.", "green");
    } catch {
      // Browsers offer the clipboard only over HTTPS and on loopback.
      getSelection().selectAllChildren(source);
      toast("Press Ctrl+C to copy.");
    }
  }
});

document.addEventListener("keydown", (event) => {
  const box = document.getElementById("search-box");
  if (!box || event.key !== "/" || event.target.closest("input, textarea, select, dialog")) return;
  event.preventDefault();
  box.select();
});

document.addEventListener("htmx:configRequest", ({ detail }) => {
  detail.headers["X-CSRFToken"] = document.body.dataset.csrfToken;
  if (!detail.elt.matches(".filters")) return;
  // A filter's URL is for sharing: it leaves out what is empty, and keeps the sort.
  for (const [name, value] of [...detail.formData]) if (value === "") detail.formData.delete(name);
  const sort = new URLSearchParams(location.search).get("sort");
  if (sort) detail.formData.set("sort", sort);
});
document.addEventListener("htmx:responseError", ({ detail }) => {
  toast(`The server answered with an error (${detail.xhr.status}). Reload the page and try again.`, "red");
});
document.addEventListener("htmx:sendError", () => toast("The server cannot be reached.", "red"));

// data-shown-if="kind=choice" shows a part of a form only while that field has that value.
function showWhatApplies() {
  for (const part of document.querySelectorAll("[data-shown-if]")) {
    const [name, values] = part.dataset.shownIf.split("=");
    part.hidden = !values.split(",").includes(part.closest("form").elements[name].value);
  }
}
document.addEventListener("change", showWhatApplies);

// Review decisions that were sent, and not seen to be saved. Only addresses are kept, and no text.
const UNCONFIRMED = "unconfirmed-decision:";
async function reportLostDecisions(names) {
  const lost = [];
  for (const name of names) {
    const { check, queue } = JSON.parse(localStorage.getItem(name)) ?? {};
    if (!check) continue; // answered meanwhile
    const response = await fetch(check, { redirect: "manual" }).catch(() => null);
    if (!response?.ok && response?.status !== 404) continue; // a later page asks again
    if (response.ok && !(await response.text()).includes("data-happened")) lost.push(queue);
    localStorage.removeItem(name);
  }
  if (!lost.length) return;
  const notice = Object.assign(document.createElement("div"), { className: "notice tone-red", role: "alert" });
  const link = Object.assign(document.createElement("a"), { href: lost[0], textContent: "Decide again" });
  notice.appendChild(document.createElement("div")).append(`Not saved: ${lost.length} of your last decisions in review. `, link, ".");
  document.querySelector(".shell-main").prepend(notice);
}
if (document.querySelector(".shell-main")) {
  const fromEarlierPages = Object.keys(localStorage).filter((each) => each.startsWith(UNCONFIRMED));
  setTimeout(reportLostDecisions, 1500, fromEarlierPages); // they may still be on their way
}

htmx.onLoad(async (root) => {
  showWhatApplies();
  // The CSP forbids style attributes, so a bar's place and length arrive as data, in per cent.
  for (const bar of root.querySelectorAll("[data-width]")) bar.style.width = `${bar.dataset.width}%`;
  for (const bar of root.querySelectorAll("[data-left]")) bar.style.left = `${bar.dataset.left}%`;
  for (const holder of root.querySelectorAll("[data-chart]")) (await import("./charts.js")).draw(holder);
});
