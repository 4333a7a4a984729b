// Every page works without this file, which adds live updates, keys and suggestions.
"use strict";

const POLL_MS = 2000;
// Times such as "5 min ago" grow stale even when nothing arrives.
const STALE_MS = 60000;
const all = (selector, root = document) => [...root.querySelectorAll(selector)];

function followLive() {
  const state = document.getElementById("live-state");
  const arrivals = document.getElementById("arrivals");
  const often = document.querySelector("[data-live=often]");
  let version = null, fetched = 0, waiting = null;

  const isNew = (row) => !document.querySelector(`tr[data-id="${CSS.escape(row.dataset.id)}"]`);
  const inUse = (part) => part.contains(document.activeElement) || (!getSelection().isCollapsed && part.contains(getSelection().anchorNode));

  function show(page) {
    for (const row of all("tr[data-id]", page).filter(isNew)) row.classList.add("arrived");
    for (const part of all("[data-live]")) {
      const fresh = page.getElementById(part.id);
      if (fresh && !fresh.isEqualNode(part)) part.replaceWith(fresh);
    }
    waiting = null;
    if (arrivals) arrivals.hidden = true;
  }

  async function get(address) {
    const response = await fetch(address);
    if (!response.ok) throw new Error(response.statusText);
    return response;
  }

  async function poll() {
    const latest = (await (await get("/api/changes")).json()).version;
    if (latest !== version || Date.now() - fetched > (often ? 2 * POLL_MS : STALE_MS)) {
      waiting = new DOMParser().parseFromString(await (await get(location.href)).text(), "text/html");
      [version, fetched] = [latest, Date.now()];
    }
    if (!waiting) return;
    // Nothing moves under someone who is reading further down.
    if ((often || scrollY < 200) && !all("[data-live]").some(inUse)) return show(waiting);
    const count = all("tr[data-id]", waiting).filter(isNew).length;
    if (arrivals) Object.assign(arrivals, { hidden: !count, textContent: `Show ${count} new` });
  }

  async function loop() {
    if (!document.hidden) {
      const reached = await poll().then(() => true, () => false);
      state?.classList.toggle("off", !reached);
      if (state) state.textContent = reached ? "Live" : "Offline";
    }
    setTimeout(loop, POLL_MS);
  }

  arrivals?.addEventListener("click", () => {
    show(waiting);
    scrollTo(0, 0);
  });
  setTimeout(loop, POLL_MS);
}

function suggestCompanies(input) {
  input.addEventListener("input", async (event) => {
    // Picking a suggestion is no typing.
    if (!event.inputType || event.inputType === "insertReplacementText") return;
    const typed = input.value;
    const response = await fetch(`/api/companies?q=${encodeURIComponent(typed)}`);
    const { companies = [] } = await response.json();
    if (input.value === typed) input.list.replaceChildren(...companies.map(({ name }) => new Option(name)));
  });
}

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
  if (event.target.matches("input, select, textarea")) {
    if (event.key === "Escape") event.target.blur();
    return;
  }
  const target = all("[data-key]").find(({ dataset }) => dataset.key === event.key.toLowerCase());
  if (!target) return;
  event.preventDefault();
  target.matches("input") ? target.focus() : target.click();
});

// A date that is being typed changes at every digit, so it waits for Enter.
let lastKey = 0;
document.addEventListener("keydown", () => (lastKey = Date.now()));
document.addEventListener("change", ({ target }) => {
  const typing = target.type === "date" && Date.now() - lastKey < 200;
  if (target.closest("[data-submit-on-change] .fields") && !typing) target.form.requestSubmit();
});

document.addEventListener("submit", (event) => {
  const question = event.target.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

document.querySelector("[data-back]")?.addEventListener("click", (event) => {
  if (!document.referrer) return;
  event.preventDefault();
  history.back();
});

// The answer to "Add feed" is the status page, and reloading it should not post again.
if (location.pathname === "/feeds") history.replaceState(null, "", "/status");
if (document.querySelector("[data-live]")) followLive();
all("[list=company-names]").forEach(suggestCompanies);
