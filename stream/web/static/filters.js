// The filter's controls: when they apply, and the completion of company names.
"use strict";

function applyOnChoice(controls) {
  const form = controls.closest("form");
  // A closed menu and a date change at every key, so what is typed waits for Enter.
  let typing = false;
  controls.addEventListener("keydown", (event) => {
    typing = !event.altKey && !["Enter", " ", "Tab"].includes(event.key);
    if (event.key === "Enter" && event.target.matches("select")) {
      event.preventDefault();
      form.requestSubmit();
    }
  });
  for (const name of ["keyup", "pointerdown"]) addEventListener(name, () => (typing = false));
  controls.addEventListener("change", ({ target }) => {
    if (target.matches("select, [type=checkbox][name], [type=date]") && !typing && form.checkValidity()) form.requestSubmit();
  });
  // After Back, the browser would show what was chosen on leaving, and not what this page applies.
  addEventListener("pageshow", ({ persisted }) => persisted && form.reset());
}

function completeCompanies(input, number) {
  const list = Object.assign(document.createElement("ul"), { id: `companies-${number}`, role: "listbox", hidden: true });
  input.after(list);
  Object.assign(input, { role: "combobox", ariaAutoComplete: "list", ariaExpanded: "false" });
  input.setAttribute("aria-controls", list.id);
  const active = () => list.querySelector("[aria-selected=true]");

  function offer(companies) {
    list.replaceChildren(...companies.map(({ id, name, articles, tickers }, n) => {
      const option = Object.assign(document.createElement("li"), { id: `${list.id}-${n}`, role: "option" });
      const facts = [...tickers.slice(0, 2).map(({ symbol, mic }) => (mic ? `${symbol} (${mic})` : symbol)), `${articles.toLocaleString("en")} article${articles === 1 ? "" : "s"}`];
      option.dataset.company = id;
      option.append(name, Object.assign(document.createElement("small"), { textContent: facts.join(" · ") }));
      return option;
    }));
    list.hidden = !companies.length;
    input.ariaExpanded = String(!list.hidden);
    input.removeAttribute("aria-activedescendant");
  }

  function choose({ dataset: { company } }) {
    offer([]);
    if (input.dataset.companies === "open") return location.assign(`/companies/${encodeURIComponent(company)}`);
    input.value = company;
    input.form.requestSubmit();
  }

  input.addEventListener("input", async () => {
    const typed = input.value;
    const answer = typed.trim() && (await fetch(`/api/companies?q=${encodeURIComponent(typed)}`).then((r) => r.json(), () => null));
    if (input.value === typed && document.activeElement === input) offer(answer?.companies ?? []);
  });
  input.addEventListener("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key], options = [...list.children];
    if (step && options.length) {
      const next = options.at((active() ? options.indexOf(active()) + step : Math.min(step, 0)) % options.length);
      for (const option of options) option.ariaSelected = String(option === next);
      input.setAttribute("aria-activedescendant", next.id);
    } else if (event.key === "Enter" && active()) choose(active());
    else return;
    event.preventDefault();
  });
  input.addEventListener("blur", () => offer([]));
  list.addEventListener("mousedown", (event) => event.preventDefault());
  list.addEventListener("click", ({ target }) => target.closest("li") && choose(target.closest("li")));
}

all(".filters").forEach(applyOnChoice);
all("[data-companies]").forEach(completeCompanies);
