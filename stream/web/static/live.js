// Keeps the parts marked `data-live` current, and says so when it cannot.
"use strict";

const POLL_MS = 2000, PATIENCE_MS = 10000;
// Times such as "5 min ago" grow stale even when nothing arrives.
const STALE_MS = 60000;

function followLive() {
  const arrivals = document.getElementById("arrivals");
  const often = document.querySelector("[data-live=often]");
  let version = null, fetched = 0, waiting = null, lastReached = new Date();

  const isNew = (row) => !document.querySelector(`tr[data-id="${CSS.escape(row.dataset.id)}"]`);
  const inUse = (part) => part.contains(document.activeElement) || (!getSelection().isCollapsed && part.contains(getSelection().anchorNode));

  function show(parts) {
    for (const row of all("tr[data-id]", waiting).filter(isNew)) row.classList.add("arrived");
    for (const part of parts) {
      const fresh = waiting.getElementById(part.id);
      for (const open of all("details[open][id]", part)) waiting.getElementById(open.id)?.setAttribute("open", "");
      if (fresh && !fresh.isEqualNode(part)) part.replaceWith(fresh);
    }
    waiting = null;
    if (arrivals) arrivals.hidden = true;
  }

  async function get(address) {
    const response = await fetch(address, { signal: AbortSignal.timeout(PATIENCE_MS) });
    if (!response.ok) throw response;
    return response;
  }

  async function poll() {
    const latest = (await (await get("/api/changes")).json()).version;
    if (latest !== version || Date.now() - fetched > (often ? 2 * POLL_MS : STALE_MS)) {
      waiting = new DOMParser().parseFromString(await (await get(location.href)).text(), "text/html");
      [version, fetched] = [latest, Date.now()];
    }
    if (!waiting) return;
    const parts = all("[data-live]");
    if (often) return show(parts.filter((part) => !inUse(part)));
    // Nothing moves under someone who is reading further down.
    if (scrollY < 200 && !parts.some(inUse)) return show(parts);
    const count = all("tr[data-id]", waiting).filter(isNew).length;
    if (arrivals) Object.assign(arrivals, { hidden: !count, textContent: `Show ${count} new` });
  }

  function report(failure) {
    const signedOut = failure?.status === 401;
    if (!failure) lastReached = new Date();
    document.body.classList.toggle("offline", !!failure);
    const state = document.getElementById("live-state");
    if (state) state.textContent = !failure ? "Live" : signedOut ? "Signed out" : "Offline";
    const cause = signedOut ? "You are signed out. Reload the page to sign in" : "The console does not answer";
    Object.assign(document.getElementById("offline"), {
      hidden: !failure,
      textContent: failure ? `${cause}. What you see is from ${lastReached.toLocaleTimeString()}.` : "",
    });
  }

  async function loop() {
    if (!document.hidden && !saving) await poll().then(() => report(null), report);
    setTimeout(loop, POLL_MS);
  }

  arrivals?.addEventListener("click", () => {
    show(all("[data-live]"));
    scrollTo(0, 0);
  });
  setTimeout(loop, POLL_MS);
}

if (document.querySelector("[data-live]")) followLive();
