// A topic's draft is not left by accident, and Back returns to it, with the version that it is from.
import { find, replace, report } from "./page.js";

const editor = () => find("form[data-draft]");
const keep = (draft) => history.replaceState({ draft }, "");

async function resume(draft) {
  const body = new URLSearchParams([...draft, ["action", "show"]]);
  const response = await fetch(editor().getAttribute("action"), { method: "POST", body });
  replace("editor", await response.text());
}

if (editor()) {
  let isSubmitting = false;
  if (history.state?.draft) resume(history.state.draft).catch(report);
  addEventListener("input", ({ target }) => {
    if (target.closest("#editor")) editor().dataset.draft = "changed";
  });
  addEventListener("submit", ({ target }) => (isSubmitting = target === editor()));
  addEventListener("beforeunload", (event) => {
    const isAtRisk = editor().dataset.draft && !isSubmitting;
    keep(isAtRisk && [...new FormData(editor())]);
    if (isAtRisk) event.preventDefault();
  });
}
