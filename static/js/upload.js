// Names the chosen file, refuses one past the limit before it is sent, and says that an upload is under way.
{
  const form = document.getElementById("upload");
  const zone = form.querySelector(".drop-zone");
  const input = zone.querySelector("input");
  const note = zone.querySelector("[data-file-note]");
  const button = form.querySelector("button");
  const label = button.textContent;

  function sizeOf({ size }) {
    const [unit, bytes] = size < 1e6 ? ["kilobyte", 1e3] : ["megabyte", 1e6];
    return (size / bytes).toLocaleString("en-GB", { style: "unit", unit, maximumSignificantDigits: 3 });
  }

  input.addEventListener("change", () => {
    const [file] = input.files;
    if (!file) return;
    const fault = file.size > Number(form.dataset.limit) ? `Over the limit of ${form.dataset.limitLabel}. Split the file.` : "";
    input.setCustomValidity(fault);
    zone.querySelector("[data-file-name]").textContent = file.name;
    note.textContent = fault || sizeOf(file);
    note.className = fault ? "text-danger" : "text-secondary";
  });
  for (const type of ["dragenter", "dragleave", "drop"]) {
    input.addEventListener(type, () => zone.classList.toggle("is-over", type === "dragenter"));
  }
  form.addEventListener("submit", () => Object.assign(button, { disabled: true, textContent: "Uploading…" }));
  addEventListener("pageshow", () => Object.assign(button, { disabled: false, textContent: label }));
}
