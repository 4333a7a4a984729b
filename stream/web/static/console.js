// Keys, and guards against doing a thing twice. Every page works without the scripts.
// This one loads before the page, so that no button is ever there without its guard.
"use strict";

const DOUBLE_CLICK_MS = 500, NEAR_PIXELS = 6, TYPING_MS = 1000, SAVING_MS = 10000;
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
let ready = false, saving = false, lastStrayKey = -TYPING_MS;
const setSaving = (now) => (saving = document.body.classList.toggle("saving", now));

// The second half of a double click may land on the next page, on another article's button.
document.addEventListener("click", (event) => {
  if (!event.detail || !event.target.closest("form[method=post] button, button[form]")) {
    // After a click elsewhere, the next one is no second half.
    return sessionStorage.removeItem("click");
  }
  const last = JSON.parse(sessionStorage.click ?? "{}");
  const click = { time: Date.now(), x: event.clientX, y: event.clientY };
  sessionStorage.click = JSON.stringify(click);
  const repeated = click.time - last.time < DOUBLE_CLICK_MS && Math.hypot(click.x - last.x, click.y - last.y) < NEAR_PIXELS;
  if (repeated || event.detail > 1) event.preventDefault();
});

// A browser drops keys while it loads a page, and the next sector's name may be on its way.
async function addInPlace(form) {
  const body = new URLSearchParams(new FormData(form)), field = form.elements.add;
  field.value = "";
  const answer = await fetch(form.action, { method: "POST", body }).catch(() => null);
  const next = new DOMParser().parseFromString((await answer?.text().catch(() => "")) ?? "", "text/html");
  const nextField = next.forms.add?.elements.add;
  if (!nextField) {
    // Let the browser show what is wrong. The revision in the form keeps it from being saved twice.
    field.value = body.get("add");
    return form.submit();
  }
  const typed = field.value || nextField.value;
  document.querySelector("main").replaceWith(next.querySelector("main"));
  nextField.focus();
  nextField.value = typed;
  nextField.setSelectionRange(typed.length, typed.length);
  setSaving(false);
  history.replaceState(null, "", next.body.dataset.address ?? answer.url);
}

document.addEventListener("submit", (event) => {
  if (event.target.method !== "post") return;
  const question = event.target.dataset.confirm;
  if (saving || (question && !confirm(question))) return event.preventDefault();
  setSaving(true);
  // The person may stop the request, and nothing tells of that.
  setTimeout(setSaving, SAVING_MS, false);
  if (event.target.id !== "add") return;
  event.preventDefault();
  addInPlace(event.target);
});

document.addEventListener("keydown", (event) => {
  if (!ready || saving || event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
  if (event.target.matches("input, select, textarea")) {
    const done = event.key === "Enter" && event.target.matches("[data-key][required]") && !event.target.value;
    if (done) event.preventDefault();
    if (done || event.key === "Escape") event.target.blur();
    return;
  }
  if (event.key.length > 1) return;
  const target = all("[data-key]").find(({ dataset }) => dataset.key === event.key.toLowerCase());
  // A letter within a word is someone typing, not a command.
  if (!target || event.timeStamp - lastStrayKey < TYPING_MS) {
    if (/\p{L}/u.test(event.key)) lastStrayKey = event.timeStamp;
    return;
  }
  event.preventDefault();
  target.matches("input") ? target.focus() : target.click();
});

document.addEventListener("DOMContentLoaded", () => {
  ready = true;
  document.querySelector("[autofocus]")?.focus();
  document.getElementById(location.hash.slice(1))?.scrollIntoView();
  // This page is the answer to a form, and reloading it should not post again.
  const { address } = document.body.dataset;
  if (address) history.replaceState(null, "", address);
  document.querySelector("[data-back]")?.addEventListener("click", (event) => {
    if (!document.referrer) return;
    event.preventDefault();
    history.back();
  });
});

addEventListener("pageshow", () => setSaving(false));
