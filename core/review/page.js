"use strict";
// Names come from the user's file, so they are only ever set as text.
const data = JSON.parse(document.getElementById("timeline").textContent);
const all = (selector) => [...document.querySelectorAll(selector)];
const groups = (name) => all(`.sheet [id$=".${name}"]`);
const [slider, play, map, zoom] = ["time", "play", "map", "zoom"].map((id) => document.getElementById(id));
const legs = all("#walkthrough button");
const TRAIL_SECONDS = 1.5;
const SWITCHED_OFF = -1;

function add(parent, tag, attributes = {}) {
  const node = parent.appendChild(document.createElementNS(parent.namespaceURI, tag));
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name.replaceAll("_", "-"), value);
  return node;
}

function pixels([x, y, storey]) {
  const [scale, left, top] = data.sheets[storey];
  return [left + x * scale, top - y * scale];
}

// A group at `place`, with its words over it, or under it for a positive `drop`.
function figure(layer, place, words, drop) {
  const [x, y] = pixels(place);
  const node = add(groups(layer)[place[2]], "g", { transform: `translate(${x},${y})` });
  const look = { font_size: 12, font_weight: "bold", stroke: "#fff", stroke_width: 3.5 };
  const label = add(node, "text", { y: drop, text_anchor: "middle", class: "live", ...look });
  label.textContent = words;
  const box = node.ownerSVGElement.viewBox.baseVal;
  const half = label.getComputedTextLength() / 2;
  label.setAttribute("x", Math.max(box.x + half - x, Math.min(0, box.x + box.width - half - x)));
  return node;
}

// A group in which lengths are the level's centimetres.
function ground(storey) {
  const [scale, left, top] = data.sheets[storey];
  const transform = `matrix(${scale},0,0,${-scale},${left},${top})`;
  return add(groups("sectors")[storey], "g", { transform, ...data.styles.sector, stroke_width: 1.4 / scale });
}

function drawGuard(guard, stop) {
  const place = guard.places[stop];
  const isOff = guard.sectors[stop] === SWITCHED_OFF;
  for (const [storey, [fill, outline]] of Object.entries(data.sectors[guard.sectors[stop]] ?? {})) {
    const node = ground(storey);
    add(node, "path", { d: fill, stroke: "none", fill_opacity: 0.3 });
    add(node, "path", { d: outline, fill: "none" });
  }
  if (guard.ring) add(ground(place[2]), "circle", { cx: place[0], cy: place[1], r: guard.ring });
  const isCamera = data.cameras.includes(guard.name);
  const node = figure(isCamera ? "cameras" : "guards", place, guard.name + (isOff ? " (off)" : ""), -13);
  const opacity = isOff ? 0.4 : 1;
  const transform = `rotate(${-guard.headings[stop]})`;
  if (isCamera) add(node, "path", { d: data.lens, transform, opacity, ...data.styles.camera });
  else add(node, "circle", { r: 6.5, opacity, ...data.styles.guard });
}

function drawPlayer({ places, states }, stop) {
  const [place, state] = [places[stop], states[stop]];
  const fill = data.styles[state]?.stroke ?? data.styles.player.fill;
  const trail = places.slice(Math.max(stop - Math.ceil(TRAIL_SECONDS / data.step), 0), stop + 1);
  const points = trail.filter((one) => one[2] === place[2]).map(pixels).join(" ");
  const look = { fill: "none", stroke: data.styles.player.fill, stroke_width: 12, opacity: 0.35 };
  add(groups("player")[place[2]], "polyline", { points, ...look });
  const node = figure("player", place, state ? `Player, ${state}` : "Player", 25);
  add(node, "circle", { r: 9, ...data.styles.player, fill, stroke_width: 3 });
}

function showTime() {
  const time = slider.valueAsNumber;
  const stop = Math.round(time / data.step);
  for (const node of ["guards", "cameras", "sectors", "player"].flatMap(groups)) node.replaceChildren();
  for (const guard of data.guards) drawGuard(guard, stop);
  if (data.player) drawPlayer(data.player, stop);
  const current = legs.find((leg) => time < Number(leg.dataset.end) + data.step);
  for (const leg of legs) leg.setAttribute("aria-current", leg === current);
  const words = `${time.toFixed(1)} s`;
  document.querySelector("#clock output").textContent = words;
  for (const node of all("figure time")) node.textContent = data.stops > 1 ? ` · at ${words}` : "";
}

function showLayers() {
  for (const box of all("#layers input")) {
    for (const node of box.value.split(" ").flatMap(groups)) node.style.display = box.checked ? "" : "none";
  }
  for (const node of all("[data-map]")) node.classList.toggle("shown", node.dataset.map === map.value);
}

let playing = null;

function pause() {
  cancelAnimationFrame(playing);
  playing = null;
  play.textContent = "Play";
}

function start() {
  const from = slider.valueAsNumber < Number(slider.max) ? slider.valueAsNumber : 0;
  const began = performance.now();
  play.textContent = "Pause";
  (function advance() {
    const before = slider.value;
    slider.value = from + (performance.now() - began) / 1000;
    if (slider.value !== before) showTime();
    if (slider.valueAsNumber < Number(slider.max)) playing = requestAnimationFrame(advance);
    else pause();
  })();
}

function goTo(time) {
  pause();
  slider.value = time;
  showTime();
}

const reveal = (node) => node?.scrollIntoView({ block: "center", inline: "center" });

all(".sheet svg").forEach((sheet, storey) => add(sheet, "g", { id: `s${storey + 1}.player` }));
slider.addEventListener("input", () => goTo(slider.value));
play.addEventListener("click", () => (playing === null ? start() : pause()));
document.getElementById("layers").addEventListener("change", showLayers);
zoom.addEventListener("click", () => zoom.setAttribute("aria-pressed", document.body.classList.toggle("zoomed")));
for (const leg of legs) {
  leg.addEventListener("click", () => {
    goTo(Math.ceil(leg.dataset.end / data.step) * data.step);
    reveal(document.querySelector('[id$=".player"] circle'));
  });
}
for (const finding of all("#findings button")) {
  finding.addEventListener("click", () => {
    const [pin] = groups(finding.dataset.pin);
    for (const node of all(".chosen")) node.classList.remove("chosen");
    pin.classList.add("chosen");
    reveal(pin);
  });
}
showTime();
// A switch with nothing to hide would only be in the way.
for (const box of all("#layers input")) {
  box.parentNode.hidden = !box.value.split(" ").flatMap(groups).some((node) => node.firstElementChild);
}
showLayers();
