"use strict";
// Dropped files. The server says what it takes them for, and nothing changes until the scholar agrees.
// One photo alone is read at once, which changes no text.
const PHOTO = /\.(jpe?g|png|tiff?|webp|bmp|hei[cf])$/i;
const dropForm = $("adding").querySelector("form");
let dropped = [];
let previewing = null;

function withFiles(form) {
  const body = new FormData(form);
  for (const file of dropped) body.append("files", file);
  return body;
}

async function preview() {
  previewing?.abort();
  const { signal } = (previewing = new AbortController());
  const body = withFiles(dropForm);
  $("preview").innerHTML = '<p class="summary"><progress></progress> Looking at the files…</p><button value="" formnovalidate>Cancel</button>';
  if (!$("adding").open) $("adding").showModal();
  try {
    $("preview").innerHTML = await ask("/drop/preview", body, { signal });
  } catch (error) {
    if (signal.aborted) return;
    $("adding").close();
    complain(error);
  }
}

function receive(files) {
  if (!files.length) return;
  dropped = [...files];
  $("preview").replaceChildren();
  const { limit } = $("chooser").dataset;
  if (dropped.reduce((sum, file) => sum + file.size + 1000, 0) >= limit) {
    return complain(new Error(`These files have more than ${limit >> 20} MB. Drop fewer at once.`));
  }
  const into = $("chooser").dataset.into;
  if (dropped.every(file => PHOTO.test(file.name)) && (into || dropped.length === 1)) {
    tell("Sending the photo…");
    send(into || "/photos", withFiles());
  } else {
    preview();
  }
}

dropForm.addEventListener("change", ({ target }) => target.name === "texts_as" && preview());
dropForm.addEventListener("submit", event => {
  if (!event.submitter?.value) return;
  const body = withFiles(dropForm);
  body.append("action", event.submitter.value);
  tell("Sending the files…");
  send("/drop", body);
});
// This event comes late, when the next drop may have opened the dialog again.
$("adding").addEventListener("close", ({ target }) => target.open || previewing?.abort());

document.addEventListener("click", ({ target }) => {
  const button = target.closest("[data-choose]");
  if (!button) return;
  $("chooser").dataset.into = button.dataset.choose;
  $("chooser").click();
});
$("chooser").addEventListener("change", ({ target }) => {
  receive(target.files);
  target.value = target.dataset.into = "";
});
$("chooser").addEventListener("cancel", ({ target }) => (target.dataset.into = ""));
for (const name of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(name, event => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.toggle("dropping", name === "dragover");
    if (name === "drop") receive(event.dataTransfer.files);
  });
}
