// The address holds all of the page's state, as #FINDING?words=...&backend=...
// A control only changes the address, and `show` alone changes the page. So Back, a reload and a link all agree.
const findings = [...document.querySelectorAll(".finding")];
const form = document.querySelector(".filters");
const controls = form ? [...form.querySelectorAll("[name]")] : [];
const facets = new Map([...document.querySelectorAll("[data-facets]")].map((each) => [each, JSON.parse(each.dataset.facets)]));
const searched = new Map(
  [...facets.keys()].map((each) => {
    const parts = [...each.querySelectorAll(".searched")].map((part) => part.textContent);
    return [each, plain([...parts, each.dataset.otherIds].join("\n"))];
  }),
);

// Titles are shown without their backticks, and one that is pasted from a terminal has them.
function plain(text) {
  return text.toLowerCase().replaceAll("`", "");
}

// A finding also answers to the ids that it once had, and to the start of an id that no other has.
function named(id) {
  if (!id) return undefined;
  const idsOf = (finding) => [finding.id, ...finding.dataset.otherIds.split(" ")];
  const starting = findings.filter((finding) => idsOf(finding).some((each) => each.startsWith(id)));
  return (
    starting.find((finding) => finding.id === id) ??
    starting.find((finding) => idsOf(finding).includes(id)) ??
    (starting.length === 1 ? starting[0] : undefined)
  );
}

function state() {
  const [id, ...query] = location.hash.slice(1).split("?");
  return { id, chosen: named(id), filters: new URLSearchParams(query.join("?")) };
}

function fits(item, filters) {
  return [...filters].every(([name, value]) =>
    name === "words"
      ? plain(value).split(/\s+/).every((word) => searched.get(item).includes(word))
      : !controls.some((control) => control.name === name) || facets.get(item)[name].includes(value),
  );
}

function showControls(filters) {
  for (const control of controls) {
    const value = filters.get(control.name) ?? "";
    // An older link may name a value that no finding has any more.
    if (control.options && ![...control.options].some((option) => option.value === value)) {
      control.add(new Option(`${value} (0)`, value));
    }
    if (control.value !== value) control.value = value;
  }
  document.getElementById("clear").hidden = !filters.toString();
}

function showHeadlines(list, filters) {
  const lines = [...list.children];
  const fitting = lines.filter((line) => fits(document.getElementById(line.dataset.finding ?? "") ?? line, filters));
  const shown = new Set(fitting.slice(0, list.dataset.most));
  for (const line of lines) line.hidden = !shown.has(line);
  list.hidden = shown.size === 0;
  list.nextElementSibling.hidden = !list.hidden;
}

function show() {
  const { id, chosen, filters } = state();
  showControls(filters);
  for (const finding of findings) {
    finding.hidden = finding !== chosen && !fits(finding, filters);
    finding.classList.toggle("chosen", finding === chosen);
  }
  for (const list of document.querySelectorAll(".headlines")) showHeadlines(list, filters);
  const count = findings.filter((finding) => !finding.hidden).length;
  form.querySelector("output").value = `${count} of ${findings.length}`;
  if (findings.length) document.querySelector("#findings > .none").hidden = count > 0;
  const missing = document.getElementById("missing");
  missing.hidden = !id || Boolean(chosen || document.getElementById(id));
  missing.querySelector("code").textContent = id;
}

// The browser scrolls a link's target and the focused control to below this height. The bar may wrap.
function measureBar() {
  const height = getComputedStyle(form).position === "sticky" ? form.offsetHeight : 0;
  document.documentElement.style.setProperty("--bar", `${height}px`);
}

function go(chosen, filters, { isNewStep }) {
  const query = filters.toString();
  history[isNewStep ? "pushState" : "replaceState"](null, "", `#${chosen?.id ?? ""}${query && `?${query}`}`);
  show();
}

function arrive() {
  show();
  measureBar();
  const { chosen } = state();
  document.querySelector("#missing:not([hidden])")?.scrollIntoView({ block: "nearest" });
  if (!chosen) return;
  chosen.open = true;
  chosen.querySelector("summary").focus({ preventScroll: true });
  chosen.scrollIntoView();
}

function onFilter(event) {
  const filters = new URLSearchParams(controls.filter((each) => each.value).map((each) => [each.name, each.value]));
  // One search is one step back, however many keys it took.
  const isTypingOn = event.target.name === "words" && state().filters.has("words") && !state().chosen;
  go(undefined, filters, { isNewStep: !isTypingOn });
}

function onToggle(finding) {
  const { chosen, filters } = state();
  const willOpen = !finding.open;
  if (willOpen || finding === chosen) go(willOpen ? finding : undefined, filters, { isNewStep: false });
}

// A link to a finding keeps the filters, so that a reader can work down a filtered list.
function onHeadline(event, link) {
  if (event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  go(named(link.hash.slice(1)), state().filters, { isNewStep: true });
  arrive();
}

async function copy(button) {
  const source = button.previousElementSibling;
  button.dataset.label ??= button.textContent;
  try {
    await navigator.clipboard.writeText(source.textContent);
    button.textContent = "Copied";
  } catch {
    // A page served over plain HTTP has no clipboard.
    source.hidden = false;
    getSelection().selectAllChildren(source);
    button.textContent = "Selected";
  }
  setTimeout(() => (button.textContent = button.dataset.label), 2000);
}

if (form) {
  // The report is on the page once. In each link too, it would triple the page's size.
  for (const link of document.querySelectorAll("a[data-takes-report]")) {
    link.href += `&body=${encodeURIComponent(link.closest(".finding").querySelector(".report").textContent)}`;
  }
  new ResizeObserver(measureBar).observe(form);
  form.addEventListener("input", onFilter);
  form.addEventListener("submit", (event) => event.preventDefault());
  addEventListener("hashchange", arrive);
  addEventListener("pageshow", arrive);
  addEventListener("click", (event) => {
    const { target } = event;
    if (target.matches(".copyable button")) copy(target);
    else if (target.closest(".headlines a")) onHeadline(event, target.closest("a"));
    else if (target.closest(".finding > summary") && !target.closest("a")) onToggle(target.closest(".finding"));
  });
  addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target.matches("input, select")) return;
    event.preventDefault();
    form.words.focus();
  });
  arrive();
}
