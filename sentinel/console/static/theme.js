// Runs before the first paint, so that a chosen theme does not flash.
if (localStorage.theme) document.documentElement.dataset.theme = localStorage.theme;

addEventListener("click", (event) => {
  if (!event.target.closest("#theme")) return;
  const { dataset } = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  localStorage.theme = dataset.theme = (dataset.theme ?? system) === "dark" ? "light" : "dark";
});
