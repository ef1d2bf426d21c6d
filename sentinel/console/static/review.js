// Moving through a list, and giving verdicts without leaving it.
import { asJson, ask, find, replace, report, toast } from "./page.js";

const rows = [...document.querySelectorAll("[data-rows] > *")];
const hasPane = Boolean(find(".split #detail"));
// The state that the listed campaigns are in. Other lists keep a row whatever its verdict.
const listedState = find("[data-rows]")?.dataset.state;
const given = [];
let current;
let paneShown = Promise.resolve();
let lastStep = Promise.resolve();

// Keys come faster than answers, and each must act on what the one before it has left.
export function inTurn(step) {
  lastStep = lastStep.then(step).catch(report);
}

// As `inTurn`, once the pane shows the current row. If it cannot, the step is dropped.
export function onPane(step) {
  inTurn(() => paneShown.then(step));
}

export function move(by) {
  const row = rows[current ? rows.indexOf(current) + by : 0];
  if (row) select(row);
  else find(by > 0 ? "[rel=next]" : "[rel=prev]")?.click();
}

export async function undo() {
  const last = given.findLast((verdict) => verdict.row === current) ?? given.at(-1);
  if (!last) {
    const button = find("#detail [value=undo]");
    return button ? judge(button) : toast("There is no verdict to undo");
  }
  const changed = await send(last.address, { action: "undo" });
  given.splice(given.indexOf(last), 1);
  label(last.row, "undo");
  conclude("Reopened", changed, last.row);
}

async function judge(button) {
  const [action, row] = [button.value, current];
  // The buttons are named "action", which hides the form's own property.
  const address = button.form.getAttribute("action");
  const changed = await send(address, new FormData(button.form, button));
  if (action === "note") {
    toast("Note saved");
    return showPane();
  }
  label(row, action);
  if (action === "undo") {
    const place = given.findLastIndex((verdict) => verdict.address === address);
    if (place >= 0) given.splice(place, 1);
    return conclude("Reopened", changed, row);
  }
  if (changed) given.push({ address, row });
  const next = rows.slice(rows.indexOf(row) + 1).find((other) => !other.dataset.judged);
  conclude(action === "confirmed" ? "Confirmed" : "Rejected", changed, next ?? row);
}

async function send(address, form) {
  return JSON.parse(await ask(asJson(address), form)).changed;
}

function conclude(verb, changed, nextRow) {
  toast(`${verb} ${changed.toLocaleString("en")} finding${changed === 1 ? "" : "s"}`);
  if (nextRow && hasPane) select(nextRow);
  else showPane();
  if (listedState) refreshCounts().catch(report);
}

function label(row, action) {
  const badge = row && find("[data-verdict]", row);
  if (!badge) return;
  const state = action === "undo" ? "open" : action;
  const isBack = action === "undo" && !["confirmed", "rejected"].includes(listedState);
  row.dataset.judged = isBack ? "" : state;
  Object.assign(badge, { className: `badge ${state}`, textContent: state, hidden: isBack });
}

let latestCounts;

async function refreshCounts() {
  // Judged campaigns have left the list, so its next page starts that much earlier.
  const next = find("[rel=next]");
  if (next) {
    const url = new URL(next.href);
    const start = Number(new URLSearchParams(location.search).get("skip"));
    url.searchParams.set("skip", start + rows.filter((row) => !row.dataset.judged).length);
    next.href = url;
  }
  const asked = (latestCounts = ask(`/counts${location.search}`));
  const counts = JSON.parse(await asked);
  if (asked !== latestCounts) return;
  for (const [state, count] of Object.entries(counts)) {
    find(`[data-count=${state}]`).textContent = count.toLocaleString("en");
  }
}

function highlight(row) {
  current?.removeAttribute("aria-current");
  current = row;
  row.setAttribute("aria-current", "true");
  row.scrollIntoView({ block: "nearest" });
}

function select(row) {
  highlight(row);
  if (hasPane) showPane();
  else find("a", row).focus();
}

function showPane() {
  const address = hasPane ? find("a", current).href : location.href;
  find("#detail").setAttribute("aria-busy", "true");
  const shown = ask(address).then((html) => shown === paneShown && replace("detail", html));
  paneShown = shown;
  shown.catch(report);
}

if (hasPane) {
  highlight(rows[0]);
  find("[data-rows]").addEventListener("click", (event) => {
    const row = event.target.closest("li");
    if (!row || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    inTurn(() => select(row));
  });
}

// By the second half of a double click, the button may belong to the next campaign.
addEventListener("click", (event) => {
  if (event.detail > 1 && event.target.closest(".verdict button")) event.preventDefault();
});

addEventListener("submit", (event) => {
  if (!event.target.matches(".verdict")) return;
  event.preventDefault();
  // A click on a pane that was about to be replaced must not judge anything.
  onPane(() => event.submitter.isConnected && judge(event.submitter));
});

export function press(control) {
  if (control.matches("input, textarea")) {
    control.focus();
    control.setSelectionRange(control.value.length, control.value.length);
  } else if (control.matches(".verdict button")) {
    return judge(control);
  } else {
    control.click();
  }
}
