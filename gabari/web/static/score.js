"use strict";
// Links the sigla and the lines' labels of a score to their witnesses. The score itself is the one that files get.
{
  const sheet = document.querySelector("[data-witness]");

  function link(cell, siglum, hash = "") {
    const href = `${sheet.dataset.witness}&siglum=${encodeURIComponent(siglum)}${hash}`;
    cell.replaceChildren(Object.assign(document.createElement("a"), { href, textContent: cell.textContent }));
  }

  for (const siglum of $$(".witnesses b", sheet)) link(siglum, siglum.textContent);
  for (const row of $$(".grid tr:not(.composite)", sheet)) {
    const [siglum, label] = row.cells;
    if (label.textContent) link(label, siglum.textContent, `#line-${encodeURIComponent(label.textContent)}`);
    link(siglum, siglum.textContent);
  }
}
