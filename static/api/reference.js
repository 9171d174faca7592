const reference = document.getElementById("reference");

document.documentElement.classList.toggle("dark-mode", document.documentElement.dataset.bsTheme === "dark");
SwaggerUIBundle({
  domNode: reference,
  url: reference.dataset.schema,
  deepLinking: true,
  defaultModelsExpandDepth: 0,
  validatorUrl: null,
});
