const findings = [...document.querySelectorAll(".finding")];
const form = document.querySelector(".filters");

function filter() {
  const words = form.words.value.toLowerCase().split(/\s+/);
  for (const finding of findings) {
    const text = finding.textContent.toLowerCase();
    const fits = (name) => ["", finding.dataset[name]].includes(form[name].value);
    finding.hidden = !(fits("state") && fits("kind") && words.every((word) => text.includes(word)));
  }
  form.querySelector("output").value = `${findings.filter((finding) => !finding.hidden).length} of ${findings.length}`;
}

function reveal() {
  const finding = findings.find((each) => `#${each.id}` === location.hash);
  if (!finding) return;
  form.reset();
  filter();
  finding.open = true;
  finding.scrollIntoView();
}

async function copy(button) {
  const text = button.previousElementSibling;
  try {
    await navigator.clipboard.writeText(text.textContent);
    button.textContent = "Copied";
  } catch {
    // A page served over plain HTTP has no clipboard.
    getSelection().selectAllChildren(text);
    button.textContent = "Selected";
  }
  setTimeout(() => (button.textContent = "Copy"), 2000);
}

if (form) {
  form.addEventListener("input", filter);
  form.addEventListener("submit", (event) => event.preventDefault());
  addEventListener("hashchange", reveal);
  addEventListener("click", (event) => event.target.matches(".copyable button") && copy(event.target));
  filter();
  reveal();
}
