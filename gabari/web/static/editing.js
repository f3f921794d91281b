"use strict";
// Editing a text: the reader's warnings stand beside their lines, and are renewed as one types.
const CHECK_MILLISECONDS = 400;
const source = $("source");
let checking = null;
let checkTimer;

async function check() {
  checking?.abort();
  const { signal } = (checking = new AbortController());
  try {
    $("remarks").innerHTML = await ask(source.dataset.check, new FormData(source.form), { signal });
  } catch (error) {
    if (!signal.aborted) $("remarks").textContent = error.message;
  }
}

// The field shows all its lines, so that the remarks scroll with them.
const fitLines = () => (source.rows = source.value.split("\n").length + 2);

source.addEventListener("input", () => {
  source.toggleAttribute("data-unsaved", source.value !== source.defaultValue);
  fitLines();
  clearTimeout(checkTimer);
  checkTimer = setTimeout(check, CHECK_MILLISECONDS);
});
fitLines();
check();
