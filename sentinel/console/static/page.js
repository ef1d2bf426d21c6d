// Fetching parts of pages, and telling the analyst what happened.

export const find = (selector, within = document) => within.querySelector(selector);

let toastTimer;

export function toast(message, isProblem = false) {
  const box = find("#toast");
  box.textContent = message;
  box.className = isProblem ? "shown failed" : "shown";
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => box.classList.remove("shown"), isProblem ? 10000 : 3000);
}

export const report = (error) => toast(error.message, true);

export const parse = (html) => new DOMParser().parseFromString(html, "text/html");

// The answer's text. A refusal throws the server's own explanation.
export async function ask(address, form) {
  const options = form && { method: "POST", body: new URLSearchParams(form) };
  const response = await fetch(new URL(address, location.origin), options).catch(() => {
    throw new Error("The console does not answer. Is `sentinel serve` still running?");
  });
  const text = await response.text();
  if (response.ok) return text;
  const isJson = response.headers.get("Content-Type") === "application/json";
  const problem = isJson ? JSON.parse(text).problem : find("[role=alert]", parse(text))?.textContent;
  throw Object.assign(new Error(problem ?? text), { status: response.status });
}

export function replace(id, html) {
  const focused = document.activeElement.id;
  document.getElementById(id).replaceWith(parse(html).getElementById(id));
  if (focused) document.getElementById(focused)?.focus();
  dispatchEvent(new CustomEvent("replaced", { detail: id }));
}

export function asJson(address) {
  const url = new URL(address, location.origin);
  url.searchParams.set("format", "json");
  return url;
}
