const $ = (id) => document.getElementById(id);
const DOUBTFUL = 0.5;
const LEAST_DRAG = 5;

let photo = null;
let dragStart = null;
// An answer that comes after a later question of its kind is dropped.
const latest = {};

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

const row = (...cells) => element("tr", "", ...cells.map((cell) => element("td", "", cell)));

function set(node, attributes) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  return node;
}

const shape = (tag, attributes) => set(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes);
const outline = ([x, y, width, height]) => ({ x, y, width, height });

function say(message, failed = false) {
  $("status").textContent = message;
  $("status").classList.toggle("error", failed);
}

async function ask(route, query, body) {
  const ticket = (latest[route] = {});
  let answer;
  try {
    answer = await (await fetch(`${route}?${new URLSearchParams(query)}`, { method: "POST", body })).json();
  } catch {
    answer = { error: "gabari does not answer", hint: "Start `gabari serve` again." };
  }
  if (latest[route] !== ticket) return null;
  if (answer.error) say(`${answer.error}. ${answer.hint}`, true);
  return answer.error ? null : answer;
}

async function openPhoto(file) {
  if (!file) return;
  say(`Opening ${file.name}…`);
  const opened = await ask("open", { name: file.name }, file);
  if (!opened) return;
  photo = opened;
  latest.read = latest.classify = null;
  $("name").textContent = file.name;
  $("boxes").replaceChildren();
  $("welcome").hidden = $("sign").hidden = $("reading").hidden = true;
  $("read").disabled = $("zoom").disabled = false;
  $("zoom").value = 0;
  set($("selection"), outline([0, 0, 0, 0]));
  set($("picture"), { href: `preview?photo=${photo.id}`, width: photo.width, height: photo.height });
  set($("photo"), { viewBox: `0 0 ${photo.width} ${photo.height}`, class: "" });
  zoom();
  say("Drag a box around one sign, or read all signs.");
}

function zoom() {
  if (!photo) return;
  const table = $("table");
  const fitted = Math.min(table.offsetWidth / photo.width, table.offsetHeight / photo.height);
  const scale = fitted * 2 ** $("zoom").value;
  const across = (table.scrollLeft + table.clientWidth / 2) / table.scrollWidth;
  const down = table.scrollTop / table.scrollHeight;
  set($("photo"), { width: Math.floor(photo.width * scale), height: Math.floor(photo.height * scale) });
  table.scrollTo(across * table.scrollWidth - table.clientWidth / 2, down * table.scrollHeight);
}

function showSign({ box, signs }) {
  latest.classify = null;
  set($("selection"), outline(box));
  const bar = (value) => Object.assign(element("progress", ""), { value });
  $("guesses").replaceChildren(...signs.map(({ sign, name, p }) => row(name, sign, bar(p), `${(100 * p).toFixed(1)}%`)));
  $("where").textContent = `box ${box.join(",")}`;
  $("sign").hidden = false;
}

function showLine(line, number) {
  const text = element("div", "line", element("span", "label", line.label));
  const group = shape("g", { class: number % 2 ? "odd" : "" });
  for (const found of line.boxes) {
    const [x, y, width, height] = found.box;
    const doubtful = found.signs[0].p < DOUBTFUL;
    const name = found.signs[0].name + (doubtful ? "?" : "");
    const frame = Object.assign(shape("rect", outline(found.box)), { found });
    const caption = shape("text", { x: x + width / 2, y: y + height / 20, "font-size": height / 4 });
    caption.textContent = name;
    group.append(frame, caption);
    const button = element("button", doubtful ? "doubtful" : "", name);
    button.onclick = () => {
      showSign(found);
      frame.scrollIntoView({ block: "nearest", inline: "nearest" });
    };
    text.append(button, " ");
  }
  $("boxes").append(group);
  $("lines").append(text);
}

async function readAll() {
  say("Reading…");
  const reading = await ask("read", { photo: photo.id });
  if (!reading) return;
  const { lines, chapters, note } = reading;
  $("boxes").replaceChildren();
  $("lines").replaceChildren();
  lines.forEach((line, n) => {
    if (line.place !== lines[n - 1]?.place) $("lines").append(element("h3", "", line.place));
    showLine(line, n);
  });
  $("chapters").replaceChildren(...chapters.map((hit) => row(hit.chapter, hit.name, hit.confidence, `${hit.score.toFixed(1)} bits`)));
  $("no-chapters").textContent = note;
  $("reading").hidden = !lines.length;
  const count = lines.flatMap((line) => line.boxes).length;
  say(count ? `${count} signs in ${lines.length} lines.` : "No signs found. Do the lines run from left to right?");
}

function place(event) {
  const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform($("photo").getScreenCTM().inverse());
  const within = (value, size) => Math.round(Math.min(Math.max(value, 0), size));
  return [within(x, photo.width), within(y, photo.height)];
}

function dragged(event) {
  const [[x0, y0], [x1, y1]] = [dragStart.at, place(event)];
  return [Math.min(x0, x1), Math.min(y0, y1), Math.abs(x1 - x0), Math.abs(y1 - y0)];
}

$("photo").onpointerdown = (event) => {
  if (event.button !== 0) return;
  dragStart = { at: place(event), x: event.clientX, y: event.clientY, found: event.target.found };
  $("photo").setPointerCapture(event.pointerId);
};
$("photo").onpointermove = (event) => {
  if (dragStart) set($("selection"), outline(dragged(event)));
};
$("photo").onpointerup = async (event) => {
  if (!dragStart) return;
  const [{ x, y, found }, box] = [dragStart, dragged(event)];
  dragStart = null;
  if (Math.hypot(event.clientX - x, event.clientY - y) >= LEAST_DRAG) {
    const sign = await ask("classify", { photo: photo.id, box });
    if (sign) showSign(sign);
    if (sign && $("status").classList.contains("error")) say("");
  } else if (found) {
    showSign(found);
  } else {
    set($("selection"), outline([0, 0, 0, 0]));
    $("sign").hidden = true;
  }
};
$("file").onchange = ({ target }) => {
  openPhoto(target.files[0]);
  target.value = "";
};
$("read").onclick = readAll;
$("zoom").oninput = window.onresize = zoom;
$("shown").onchange = ({ target }) => $("boxes").classList.toggle("absent", !target.checked);
document.ondragover = (event) => event.preventDefault();
document.ondrop = (event) => {
  event.preventDefault();
  openPhoto(event.dataTransfer.files[0]);
};
