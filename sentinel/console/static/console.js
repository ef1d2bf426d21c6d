// Keys, and links and buttons that renew one part of a page. All pages also work without them.
import { ask, find, replace, report } from "./page.js";
import { isPaneKey, move, paneShown, pressInPane, saveNote, discardNote, tick, undo } from "./review.js";
import "./draft.js";
import { dropWaiting, inTurn, isBusy } from "./turns.js";

const COMMANDS = { j: () => move(1), k: () => move(-1), s: tick, u: undo };
const EDITING_KEYS = ["Enter", "Backspace", "Escape"];
// A page that is still here after this long may have been kept from leaving.
const LEAVING_MS = 3000;
const FIELD = "input:not([type=checkbox], [type=radio]), textarea, select";

// A control names its keys in data-key. The page's own come before the header's.
function controlFor(key) {
  const named = [...document.querySelectorAll("[data-key]")].filter((control) =>
    control.dataset.key.split(" ").includes(key),
  );
  return named.find((one) => one.closest("main")) ?? named[0];
}

async function command(key) {
  if (key in COMMANDS) return COMMANDS[key]();
  if (isPaneKey(key)) {
    await paneShown();
    if (key === "c" || key === "x") return pressInPane(key);
  }
  const control = controlFor(key);
  if (!control) return;
  if (control.matches(FIELD)) {
    control.focus();
    control.setSelectionRange(control.value.length, control.value.length);
  } else if (control.dataset.swap) {
    await follow(control);
  } else {
    control.click();
    // What is typed while the next page loads was not meant for this one.
    if (control.matches("a")) await new Promise((resolve) => setTimeout(resolve, LEAVING_MS)).then(dropWaiting);
  }
}

// Says whether the key has left the field.
function leaveField(field, { key, shiftKey }) {
  const isNote = field.name === "note";
  if (key === "Escape" && isNote) discardNote(field);
  else if (key === "Enter" && isNote && !shiftKey) saveNote(field);
  else if (key !== "Escape") return false;
  field.blur();
  return true;
}

// A key that was typed ahead, for a field that has only now got the focus.
function typeLate(field, event) {
  if (leaveField(field, event)) return field.name === "note" && field.saved;
  const { key } = event;
  if (key === "Backspace") field.value = [...field.value].slice(0, -1).join("");
  else field.value += key === "Enter" ? "\n" : key;
  field.dispatchEvent(new Event("input", { bubbles: true }));
}

let keysAhead = 0;

addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (event.isComposing || event.ctrlKey || event.metaKey || event.altKey) return;
  if (!isBusy()) keysAhead = 0;
  if (target.matches(FIELD) && !keysAhead) {
    if (!leaveField(target, event)) return;
    inTurn(() => target.saved);
  } else {
    const isText = key.length === 1 && (keysAhead || key !== " ");
    if (!isText && !(keysAhead && EDITING_KEYS.includes(key))) return;
    keysAhead++;
    inTurn(() => {
      keysAhead--;
      const field = document.activeElement;
      if (field.matches(FIELD)) return typeLate(field, event);
      // A held key must not judge what nobody has read.
      if (event.repeat && key !== "j" && key !== "k") return;
      keysAhead++;
      return command(key).finally(() => keysAhead--);
    });
  }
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

async function follow(link) {
  const address = link.getAttribute("href");
  await renew(link.dataset.swap, address);
  history.pushState(null, "", address);
}

addEventListener("click", (event) => {
  const question = event.target.closest("[data-confirm]")?.dataset.confirm;
  if (question && !confirm(question)) return event.preventDefault();
  const control = event.target.closest("[data-swap]");
  if (!control || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  const { form, dataset } = control;
  if (!form) return inTurn(() => control.isConnected && follow(control));
  const address = control.getAttribute("formaction") ?? form.getAttribute("action");
  inTurn(() => renew(dataset.swap, address, new FormData(form, control)));
});

// A chart starts at its latest bars, and the graph at its middle.
function scrollDrawings() {
  for (const box of document.querySelectorAll(".drawing, .card:has(> svg)")) {
    box.scrollLeft = (box.scrollWidth - box.clientWidth) / (find(".graph", box) ? 2 : 1);
  }
}
scrollDrawings();
addEventListener("replaced", scrollDrawings);

addEventListener("popstate", () => location.reload());

// A part that shows unfinished work names the address of its next state.
async function poll() {
  const part = find("[data-poll]");
  const html = part && !document.hidden && (await ask(part.dataset.poll).catch(report));
  if (html && part.isConnected) replace(part.id, html);
  setTimeout(poll, 1000);
}
setTimeout(poll, 500);
