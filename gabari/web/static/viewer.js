"use strict";
// A photo that can be moved, zoomed and turned, and on which boxes can be drawn, moved and resized.
// `on.grabbed(target)` gives the box that a drag would change; `on.drawn(box, grabbed)` and `on.clicked(target)` report.
function photoViewer(on) {
  const LEAST_DRAG = 4;
  const canvas = $("canvas");
  const pointers = new Map();
  let [matrix, size, turn, drag] = [new DOMMatrix(), [1, 1], 0, null];

  const scale = () => Math.hypot(matrix.a, matrix.b);
  const middle = () => ({ x: canvas.clientWidth / 2, y: canvas.clientHeight / 2 });
  const onPhoto = point => matrix.inverse().transformPoint(point);

  function onCanvas({ clientX, clientY }) {
    const { left, top } = canvas.getBoundingClientRect();
    return { x: clientX - left, y: clientY - top };
  }

  function apply(change) {
    matrix = change.multiply(matrix);
    $("view").setAttribute("transform", `matrix(${[..."abcdef"].map(key => matrix[key])})`);
  }

  function zoom(factor, { x, y } = middle()) {
    const least = Math.min(canvas.clientWidth, canvas.clientHeight) / Math.max(...size) / 2;
    factor = Math.min(Math.max(scale() * factor, least), 30) / scale();
    apply(new DOMMatrix().translate(x, y).scale(factor).translate(-x, -y));
  }

  function fit() {
    const [across, down] = turn % 180 ? [size[1], size[0]] : size;
    const fitted = Math.min(canvas.clientWidth / across, canvas.clientHeight / down);
    matrix = new DOMMatrix().rotate(turn).translate(-size[0] / 2, -size[1] / 2);
    apply(new DOMMatrix().translate(middle().x, middle().y).scale(fitted));
  }

  // The box as a drag to this point leaves it, within the photo.
  function dragged(point) {
    const [from, to] = [drag.from, point].map(onPhoto);
    const [x, y, w, h] = drag.grabbed?.box ?? [from.x, from.y, 0, 0];
    const [dx, dy] = [to.x - from.x, to.y - from.y];
    const corners = drag.grabbed && !drag.resizing ? [x + dx, y + dy, x + w + dx, y + h + dy] : [x, y, x + w + dx, y + h + dy];
    const [x0, y0, x1, y1] = corners.map((value, n) => Math.round(Math.min(Math.max(value, 0), size[n % 2])));
    return [Math.min(x0, x1), Math.min(y0, y1), Math.abs(x1 - x0), Math.abs(y1 - y0)];
  }

  function outline(rect, [x, y, width, height]) {
    for (const [name, value] of Object.entries({ x, y, width, height })) rect.setAttribute(name, value);
  }

  canvas.addEventListener("pointerdown", event => {
    if (event.button) return;
    const { target } = event;
    const drawing = event.shiftKey || canvas.matches(".drawing");
    pointers.set(event.pointerId, onCanvas(event));
    canvas.setPointerCapture(event.pointerId);
    document.activeElement.blur();
    const grabbed = drawing ? null : on.grabbed(target);
    drag = pointers.size > 1 ? { moved: true } : { from: onCanvas(event), target, grabbed, boxing: drawing || grabbed, resizing: target.matches("circle") };
  });

  canvas.addEventListener("pointermove", event => {
    const [was, now] = [pointers.get(event.pointerId), onCanvas(event)];
    if (!was || !(drag.moved ||= Math.hypot(now.x - was.x, now.y - was.y) >= LEAST_DRAG)) return;
    const other = [...pointers.values()].find(point => point !== was);
    const apart = point => Math.hypot(point.x - other.x, point.y - other.y);
    pointers.set(event.pointerId, now);
    if (other) zoom(apart(now) / (apart(was) || 1), other);
    else if (drag.boxing) outline($("dragged"), dragged(now));
    else apply(new DOMMatrix().translate(now.x - was.x, now.y - was.y));
  });

  for (const name of ["pointerup", "pointercancel"]) {
    canvas.addEventListener(name, event => {
      if (!pointers.delete(event.pointerId)) return;
      outline($("dragged"), [0, 0, 0, 0]);
      if (name === "pointercancel") return;
      if (!drag.moved) on.clicked(drag.target);
      else if (drag.boxing) on.drawn(dragged(onCanvas(event)), drag.grabbed);
    });
  }

  canvas.addEventListener("wheel", event => {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode ? 30 : event.ctrlKey ? 4 : 1);
    zoom(2 ** (-pixels / 400), onCanvas(event));
  }, { passive: false });
  new ResizeObserver(fit).observe(canvas);

  return {
    zoom,
    fit,
    outline,
    get turn() {
      return turn;
    },
    turnTo(degrees) {
      turn = (degrees + 360) % 360;
      fit();
    },
    open(photo) {
      size = photo.size;
      for (const [name, value] of Object.entries({ href: photo.address, width: size[0], height: size[1] })) $("picture").setAttribute(name, value);
    },
    // Moves the photo if this box is not well within sight, and zooms until it is so many pixels high.
    bringIntoView([x, y, w, h], least = 0) {
      const factor = least / Math.min(w, h) / scale();
      if (factor > 1) zoom(factor, matrix.transformPoint({ x: x + w / 2, y: y + h / 2 }));
      const [at, centre] = [matrix.transformPoint({ x: x + w / 2, y: y + h / 2 }), middle()];
      if (Math.abs(at.x - centre.x) < centre.x * 0.95 && Math.abs(at.y - centre.y) < centre.y * 0.9) return;
      apply(new DOMMatrix().translate(centre.x - at.x, centre.y - at.y));
    },
  };
}
