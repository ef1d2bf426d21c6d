// Keys, and links and buttons that renew one part of a page. All pages also work without them.
import { ask, find, replace, report } from "./page.js";
import { inTurn, move, onPane, press, undo } from "./review.js";

const MOVES = { j: 1, k: -1 };
const PANE_KEYS = ["c", "x", "n", "o"];

// A control names its keys in data-key. The page's own come before the header's.
function pressKey(key) {
  const named = [...document.querySelectorAll("[data-key]")].filter((control) =>
    control.dataset.key.split(" ").includes(key),
  );
  const control = named.find((one) => one.closest("main")) ?? named[0];
  return control && press(control);
}

function typeInField(event) {
  const field = event.target;
  const isNote = field.name === "note";
  if (event.key === "Escape") {
    if (isNote) field.form.reset();
    field.blur();
  } else if (isNote && event.key === "Enter" && !event.shiftKey) {
    event.preventDefault();
    field.form.requestSubmit(find("[value=note]", field.form));
    field.blur();
  }
}

// What is typed between `n` and the pane's arrival belongs to the note, and is no command.
let earlyNote = null;

function startNote() {
  if (!find("#detail .note")) return;
  const typed = (earlyNote = []);
  onPane(() => {
    pressKey("n");
    const field = document.activeElement;
    field.value += typed.filter((key) => key.length === 1).join("");
    if (typed.includes("Enter")) {
      field.blur();
      return press(find("[value=note]", field.form));
    }
  });
  inTurn(() => {
    if (earlyNote === typed) earlyNote = null;
  });
}

addEventListener("keydown", (event) => {
  const { key } = event;
  if (event.isComposing || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target.matches("input:not([type=checkbox]), textarea, select")) return typeInField(event);
  if (earlyNote && !earlyNote.includes("Enter")) earlyNote.push(key);
  else if (key in MOVES) inTurn(() => move(MOVES[key]));
  // A held key must not judge what nobody has read.
  else if (event.repeat || key.length > 1 || key === " ") return;
  else if (key === "n") startNote();
  else if (key === "u") onPane(undo);
  else (PANE_KEYS.includes(key) ? onPane : inTurn)(() => pressKey(key));
  event.preventDefault();
});

async function renew(id, address, form) {
  const part = document.getElementById(id);
  part.setAttribute("aria-busy", "true");
  try {
    replace(id, await ask(address, form));
  } finally {
    part.removeAttribute("aria-busy");
  }
}

addEventListener("click", (event) => {
  const control = event.target.closest("[data-swap]");
  if (!control || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  const { form, dataset } = control;
  if (form) {
    renew(dataset.swap, form.getAttribute("action"), new FormData(form, control)).catch(report);
  } else {
    const address = control.getAttribute("href");
    renew(dataset.swap, address).then(() => history.pushState(null, "", address), report);
  }
});

addEventListener("popstate", () => location.reload());

// An edited topic is not left by accident.
const source = find("textarea.source");
if (source) {
  const warn = (event) => source.value !== source.defaultValue && event.preventDefault();
  addEventListener("beforeunload", warn);
  source.form.addEventListener("submit", () => removeEventListener("beforeunload", warn));
}
