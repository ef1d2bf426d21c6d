// Moving through a list, and giving verdicts without leaving it.
import { asJson, ask, find, replace, report, toast } from "./page.js";
import { inTurn } from "./turns.js";

const VERBS = { confirmed: "Confirmed", rejected: "Rejected", reopened: "Reopened", undo: "Restored" };

const rows = () => [...document.querySelectorAll("[data-rows] > *")];
const ticked = () => [...document.querySelectorAll("[name=seen]:checked")];
const hasPane = () => Boolean(find(".split #detail"));
let current;
let shown = Promise.resolve();

export const paneShown = () => shown;
export const isPaneKey = (key) => ["c", "x", "n", "o"].includes(key);

export async function move(by) {
  const row = rows()[current ? rows().indexOf(current) + by : 0];
  if (row) return select(row);
  const link = find(by > 0 ? "[rel=next]" : "[rel=prev]");
  if (!link?.dataset.swap) return link?.click();
  replace("main", await ask(link.href));
  history.pushState(null, "", link.href);
}

export const tick = () => current && find("[name=seen]", current)?.click();

// With rows selected, the keys are for them.
export function pressInPane(key) {
  const action = key === "c" ? "confirmed" : "rejected";
  const button = find(ticked().length ? `#selection [value=${action}]` : `#detail [data-key=${key}]`);
  return button && act(button);
}

export async function undo() {
  if (!find("form.verdict, .hints form")) return;
  const outcome = await send("/review", { action: "undo" });
  if (!outcome.changed) return toast("You have no verdict to undo");
  announce("undo", outcome);
  await renewPage(outcome.campaigns);
}

export function saveNote(field) {
  field.saved = act(find("[value=note]", field.form));
}

export function discardNote(field) {
  field.value = "";
  sessionStorage.removeItem(field.dataset.about);
}

async function act(button) {
  const { form, value: action } = button;
  if (action === "undo") return undo();
  const [row, note, isMany] = [current, find("[name=note]", form), form.id === "selection"];
  if (action === "note" && !note.value.trim()) return;
  // The buttons are named "action", which hides the form's own property.
  const outcome = await send(form.getAttribute("action"), new FormData(form, button)).catch(
    async (error) => {
      if (error.status === 409) await (isMany ? renewPage() : showPane());
      throw error;
    },
  );
  if (note) discardNote(note);
  announce(action, outcome);
  if (isMany) return renewPage();
  if (action === "note" || !hasPane()) return showPane();
  label(row, action);
  const later = rows().slice(rows().indexOf(row) + 1);
  select(later.find((other) => !other.dataset.judged) ?? row);
  if (find("#counts")) refreshCounts().catch(report);
}

async function send(address, form) {
  return JSON.parse(await ask(asJson(address), form));
}

function announce(action, { changed, carried, refusals }) {
  if (action === "note") return toast("Note saved");
  const findings = `${changed.toLocaleString("en")} finding${changed === 1 ? "" : "s"}`;
  const others = carried ? `, and ${carried} of the same posts under other topics` : "";
  const left = refusals.length ? `. Left alone, as changed meanwhile: ${refusals.length} of the rows` : "";
  toast(`${VERBS[action]} ${findings}${others}${left}`, Boolean(left));
}

function label(row, state) {
  row.dataset.judged = state;
  Object.assign(find("[data-verdict]", row), { className: `badge ${state}`, textContent: state, hidden: false });
  Object.assign(find("[name=seen]", row) ?? {}, { checked: false, disabled: true });
}

let latestCounts;

async function refreshCounts() {
  const asked = (latestCounts = ask(`/counts${location.search}`));
  const counts = JSON.parse(await asked);
  if (asked !== latestCounts) return;
  for (const [state, count] of Object.entries(counts)) {
    find(`[data-count=${state}]`).textContent = count.toLocaleString("en");
  }
}

async function renewPage(campaigns = []) {
  latestCounts = null;
  const before = current?.dataset.row;
  replace("main", await ask(location.href));
  const named = (names) => rows().find((one) => names.includes(one.dataset.row));
  const row = named(campaigns) ?? (before && named([before]));
  if (row && row !== current) select(row);
}

function highlight(row) {
  current?.removeAttribute("aria-current");
  current = row;
  row?.setAttribute("aria-current", "true");
  row?.scrollIntoView({ block: "nearest" });
}

function select(row) {
  highlight(row);
  if (!hasPane()) return find("a", row).focus();
  // Back then returns to this row.
  history.replaceState({ row: row.dataset.row }, "");
  showPane();
}

function showPane() {
  const address = hasPane() ? find("a", current).href : (find("#detail").dataset.address ?? location.href);
  find("#detail").setAttribute("aria-busy", "true");
  const asked = ask(address).then((html) => {
    if (asked !== shown) return;
    const wasWriting = document.activeElement.name === "note";
    replace("detail", html);
    if (wasWriting) find("#detail [name=note]")?.focus();
  });
  asked.catch(report);
  return (shown = asked);
}

function restoreDrafts() {
  for (const field of document.querySelectorAll("[name=note]")) {
    field.value ||= sessionStorage.getItem(field.dataset.about) ?? "";
  }
}

function start(wanted) {
  current = null;
  shown = Promise.resolve();
  if (!hasPane()) return;
  const row = rows().find((one) => one.dataset.row === wanted);
  if (row && row !== rows()[0]) select(row);
  else highlight(rows()[0]);
}

start(history.state?.row);
restoreDrafts();

addEventListener("replaced", ({ detail: id }) => {
  if (id === "main") start();
  restoreDrafts();
});

addEventListener("input", ({ target }) => {
  if (target.name === "note") sessionStorage.setItem(target.dataset.about, target.value);
});

addEventListener("change", ({ target }) => {
  if (!target.form?.matches("#selection")) return;
  if (target.id === "select-all") {
    for (const box of document.querySelectorAll("[name=seen][type=checkbox]:enabled")) box.checked = target.checked;
  }
  find("#selected").textContent = ticked().length ? `${ticked().length} selected` : "Select all";
});

addEventListener("click", (event) => {
  // By the second half of a double click, the button may belong to the next campaign.
  if (event.detail > 1 && event.target.closest(".verdict button")) return event.preventDefault();
  const row = event.target.closest(".split [data-rows] a")?.closest("li");
  if (!row || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  inTurn(async () => {
    if (!row.isConnected) return;
    select(row);
    // On a narrow screen, the pane is below the list.
    if (matchMedia("(width < 860px)").matches) await shown.then(() => find("#detail").scrollIntoView());
  });
});

addEventListener("submit", (event) => {
  if (!event.target.matches(".verdict")) return;
  event.preventDefault();
  // A click on a pane that was about to be replaced must not judge anything.
  inTurn(() => shown.then(() => event.submitter.isConnected && act(event.submitter)));
});
