// Runs axe on the page, and returns its violations and the looks of the texts whose contrast passed.
// Measuring contrast is half of axe's work, so a text that looks like one that has passed is left out of that rule.
async (json) => {
  const [options, readable] = JSON.parse(json);
  if (!window.axe) {
    // As a file, which the browser keeps compiled from page to page.
    await new Promise((onload, onerror) => {
      document.head.append(Object.assign(document.createElement("script"), { src: "/static/axe/axe.min.js", onload, onerror }));
    });
    axe.configure({ rules: [{ id: "color-contrast", selector: "[data-new-look]" }] });
    axe.addReporter("bare", (rules, _, resolve) => resolve(rules)); // axe's own describe each element at length
  }

  // A look is a text's colour and size, and each layer of paint from the page's own up to the text's.
  const known = new Set(readable), layers = new Map(), looks = new Map();
  for (const element of document.querySelectorAll("html, body, body *")) {
    const style = getComputedStyle(element);
    const paint = [style.backgroundColor, style.backgroundImage, style.opacity, style.mixBlendMode, style.position].join();
    const isClear = paint === "rgba(0, 0, 0, 0),none,1,normal,static";
    layers.set(element, (layers.get(element.parentElement) ?? "") + (isClear ? "" : `${paint};`));
    const hasText = [...element.childNodes].some((node) => node instanceof Text && node.data.trim());
    if (!hasText && !element.matches("input, select, textarea")) continue;
    const ink = [style.color, style.webkitTextFillColor, style.textShadow, style.fontSize, style.fontWeight];
    const look = [layers.get(element), element.tagName, element.getAttribute("class"), ...ink].join();
    looks.set(element, look);
    element.toggleAttribute("data-new-look", !known.has(look));
  }

  const rules = await axe.run({ ...options, reporter: "bare" });
  const contrast = rules.find((rule) => rule.id === "color-contrast");
  const looksOf = (nodes) => new Set(nodes.map(({ node }) => looks.get(node.element)));
  // Hidden text passes too, with no ratio.
  const measured = contrast.passes.filter(({ any }) => any.some((check) => check.data?.contrastRatio));
  const passed = looksOf(measured).difference(looksOf([...contrast.violations, ...contrast.incomplete]));
  for (const element of looks.keys()) element.removeAttribute("data-new-look");
  const violations = rules.filter((rule) => rule.violations.length);
  return JSON.stringify([
    violations.map(({ id, violations }) => ({ id, html: violations.map(({ node }) => node.element.outerHTML) })),
    [...passed],
  ]);
}
