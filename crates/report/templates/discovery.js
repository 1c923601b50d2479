// Joins the view, the cards and their thumbnails.

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const objects = new Map(data.objects.map((row) => [row[0], row]));
const palette = data.colours.map(colourWord);
const [faint, lit] = ["#d9dce0", "#111418"].map(colourWord);
const colourPlace = (rank) => Math.min(rank, palette.length - 1);
const tint = (number) => (number === 0 ? faint : palette[1 + ((Math.imul(number, 0x9e3779b1) >>> 8) % (palette.length - 2))]);

// What is shown, and the class and instance that stand out in it.
let shown = { bytes: new DataView(new ArrayBuffer(0)), stride: 12 };
let [focusedRank, pickedInstance] = [0, 0];
const rankAt = (point) => shown.bytes.getUint16(point * shown.stride + 6, true);
const instanceAt = (point) => shown.bytes.getUint32(point * shown.stride + 8, true);

const viewer = new Viewer(byId("view"), (point) => (point < 0 ? pick(0, 0) : pick(instanceAt(point), rankAt(point), true)));
const naming = new Naming(byId("catalogue").textContent, () => {
  for (const { element, rank } of naming.cards) element.style.setProperty("--colour", data.colours[colourPlace(naming.idOf(rank))]);
  paint();
});

function paint() {
  const [colouring, colours] = [byId("colouring").value, viewer.colours];
  const level = colouring.startsWith("level") ? 12 + Number(colouring.slice(5)) : 0;
  const ids = Uint16Array.from({ length: (naming.cards.at(-1)?.rank ?? 0) % 65536 + 1 }, (_, rank) => naming.idOf(rank));
  for (let point = 0; point < colours.length; point++) {
    const rank = rankAt(point), id = ids[rank] ?? rank;
    if (id === 0 && rank > 0 && rank !== focusedRank) colours[point] = 0;
    else if (pickedInstance > 0 && instanceAt(point) === pickedInstance) colours[point] = lit;
    else if (focusedRank > 0 && rank !== focusedRank) colours[point] = faint;
    else if (level > 0) colours[point] = tint(shown.bytes.getUint8(point * shown.stride + level));
    else colours[point] = colouring === "instance" ? tint(instanceAt(point)) : palette[colourPlace(id || rank)];
  }
  viewer.redraw();
}

function showCloud(index) {
  const view = data.views[index];
  if (!view) return;
  byId("cloud").selectedIndex = index;
  shown = { view, bytes: bytesOf(document.querySelectorAll(".points")[index].textContent), stride: 12 + view.levels };
  viewer.positions = positionsOf(shown.bytes, shown.stride, view.step);
  viewer.colours = new Uint32Array(view.count);
  const [count, total] = [view.count, view.total].map((number) => number.toLocaleString("en"));
  byId("sample").textContent = `${view.name}: ${view.count < view.total ? `a sample of ${count} of its` : "all"} ${total} points.`;
  showAll();
}

function showAll() {
  if (!shown.view) return;
  const [low, high] = shown.view.usual;
  const [x, y, z] = high.map((value, axis) => value - low[axis]);
  const target = [low[0] + x / 2, low[1] + y / 2, low[2] + z / 4];
  // Points grow to close the gaps of a sample, and never shrink below two pixels where there are few.
  const dot = Math.max(0.1, Math.sqrt(Math.min(0.4 * x * y, 0.01 * shown.view.total) / Math.max(1, shown.view.count)));
  viewer.lookAt({ target, yaw: x > y ? 1.2 : 0.35, pitch: 0.75, distance: Math.max(5, 1.2 * Math.hypot(x, y, z)), dot, least: shown.view.count < 200000 ? 2 : 1 });
  focusedRank = 0;
  pick(0, 0);
}

function pick(instance, rank, showsCard = false) {
  const lines = [instance > 0 ? `Instance ${instance}: ${naming.nameOf(rank)}` : naming.nameOf(rank)];
  if (objects.has(instance)) {
    const [, x, y, z, length, width, height, points, fit] = objects.get(instance);
    lines.push(`${[length, width, height].map((side) => side.toFixed(1)).join(" × ")} m · ${points.toLocaleString("en")} points · fit ${fit.toFixed(2)}`);
    lines.push(`Foot at ${x}, ${y}, ${z} m`);
  }
  Object.assign(byId("picked"), { textContent: lines.join("\n"), hidden: rank === 0 });
  pickedInstance = instance;
  if (showsCard || rank === 0) focusedRank = 0;
  if (showsCard) naming.byRank.get(rank)?.element.scrollIntoView({ block: "start" });
  paint();
}

// Shows an instance in its place.
function visit(instance, rank) {
  const first = byId("cloud").selectedIndex;
  const holder = data.views.findIndex((view) => view.thumbnails.includes(instance));
  if (holder >= 0 && holder !== first) showCloud(holder);
  const camera = holder >= 0 && cameraOn(viewer.positions, (point) => instanceAt(point) === instance, viewer.camera.zoom);
  if (camera) viewer.lookAt({ target: camera.target, distance: 2 * camera.distance + 8, pitch: 0.5 });
  focusedRank = 0;
  pick(instance, rank);
  if (!camera) byId("picked").append("\nIt is not among the points of this page.");
}

function addThumbnail({ rank, instance, step, points }) {
  const bytes = bytesOf(points), positions = positionsOf(bytes, 7, step);
  const colours = Uint32Array.from({ length: positions.length / 3 }, (_, at) => (bytes.getUint8(7 * at + 6) ? palette[colourPlace(rank)] : colourWord("#b9bec5")));
  const [button, canvas] = ["button", "canvas"].map((tag) => document.createElement(tag));
  const camera = cameraOn(positions, () => true, 6);
  if (!camera) return;
  new Raster(canvas, 160, 160).draw(positions, colours, { ...camera, least: 3 });
  const [, , , , length, , height] = objects.get(instance) ?? [];
  button.append(canvas, height === undefined ? "" : `${length.toFixed(1)} × ${height.toFixed(1)} m`);
  Object.assign(button, { type: "button", tabIndex: -1, title: `Instance ${instance}, with its length × height. Click to see it in place.` });
  button.onclick = () => visit(instance, rank);
  naming.byRank.get(rank).element.querySelector(".thumbnails").append(button);
}

for (let level = 0; level < (data.views[0]?.levels ?? 0); level++) {
  const end = level === 0 ? " (finest)" : level + 1 === data.views[0].levels ? " (coarsest)" : "";
  byId("colouring").append(new Option(`Colour by tree level ${level + 1}${end}`, `level${level}`));
}
for (const { name, rank } of naming.cards) {
  name.onfocus = () => {
    pick(0, 0);
    focusedRank = rank;
    paint();
  };
}
byId("colouring").onchange = () => pick(0, 0);
byId("cloud").onchange = () => showCloud(byId("cloud").selectedIndex);
byId("whole").onclick = showAll;
naming.update();
showCloud(0);
// Thumbnails are drawn as their cards come near, so that hundreds of classes open at once.
const near = new IntersectionObserver((entries) => {
  for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
    near.unobserve(target);
    data.thumbnails.filter((thumbnail) => thumbnail.rank === Number(target.dataset.rank)).forEach(addThumbnail);
  }
}, { root: byId("cards"), rootMargin: "3000px" });
naming.cards.forEach((card) => near.observe(card.element));
