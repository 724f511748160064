// The address holds all of the page's state, as #FINDING?words=...&backend=...
// A control only changes the address, and `show` alone changes the page. So Back, a reload and a link all agree.
const findings = [...document.querySelectorAll(".finding")];
const form = document.querySelector(".filters");
const controls = form ? [...form.querySelectorAll("[name]")] : [];
const searched = new Map(
  findings.map((finding) => {
    const parts = [...finding.querySelectorAll(".searched")];
    return [finding, parts.map((part) => part.textContent.toLowerCase()).join("\n")];
  }),
);

function state() {
  const [id, query = ""] = location.hash.slice(1).split("?");
  return { chosen: findings.find((finding) => finding.id === id), filters: new URLSearchParams(query) };
}

function fits(finding, filters) {
  return [...filters].every(([name, value]) =>
    name === "words"
      ? value.toLowerCase().split(/\s+/).every((word) => searched.get(finding).includes(word))
      : (finding.dataset[name] ?? "").split(" ").includes(value),
  );
}

function show() {
  const { chosen, filters } = state();
  for (const control of controls) {
    const value = filters.get(control.name) ?? "";
    if (control.value !== value) control.value = value;
  }
  for (const finding of findings) {
    finding.hidden = finding !== chosen && !fits(finding, filters);
    finding.classList.toggle("chosen", finding === chosen);
  }
  form.querySelector("output").value = `${findings.filter((finding) => !finding.hidden).length} of ${findings.length}`;
}

function go(chosen, filters, { isNewStep }) {
  const query = filters.toString();
  history[isNewStep ? "pushState" : "replaceState"](null, "", `#${chosen?.id ?? ""}${query && `?${query}`}`);
  show();
}

function arrive() {
  show();
  const { chosen } = state();
  if (!chosen) return;
  chosen.open = true;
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
  form.addEventListener("input", onFilter);
  form.addEventListener("submit", (event) => event.preventDefault());
  addEventListener("hashchange", arrive);
  addEventListener("pageshow", arrive);
  addEventListener("click", ({ target }) => {
    if (target.matches(".copyable button")) copy(target);
    else if (target.closest(".finding > summary") && !target.closest("a")) onToggle(target.closest(".finding"));
  });
  addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target.matches("input, select")) return;
    event.preventDefault();
    form.words.focus();
  });
  arrive();
}
