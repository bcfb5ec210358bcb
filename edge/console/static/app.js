// Ties the page together: its tabs, its camera, and the news from the service.

import { showCards, showCrops, showValues, watchPasts } from "./cards.js";
import { editField } from "./field.js";
import { close } from "./forms.js";
import { reset, teach } from "./lessons.js";
import { listen } from "./link.js";
import { redraw, shown, showStatus, watchFrames } from "./live.js";
import "./marking.js";
import { ask, askQuickly, byId, giveUp } from "./page.js";
import { showSetup } from "./setup.js";
import "./trying.js";

const PATIENCE_MS = 6000; // a request outlives a short silence
const [tabs, chooser] = [[...document.querySelectorAll("[role=tab]")], byId("camera")];
const place = () => new URLSearchParams(location.hash.slice(1)); // in the address, so that a reload keeps it
let [setup, board, isLoading, heardAt] = [null, null, false, 0];
let trouble = "starting"; // the state while there is no board

function go(key, item) {
  const next = place();
  next.set(key, item);
  history.replaceState(null, "", `#${next}`);
  showPlace();
}

function showPlace() {
  const current = tabs.find(({ dataset }) => dataset.tab === place().get("tab")) ?? tabs[0];
  tabs.forEach((tab) => tab.setAttribute("aria-selected", tab === current));
  document.body.dataset.tab = current.dataset.tab;
  close();
  if (setup) showCamera();
}

function showCamera() {
  const camera = setup.cameras.find(({ name }) => name === place().get("camera")) ?? setup.cameras[0];
  const isOther = camera.name !== shown.camera?.name;
  if (isOther) {
    Object.assign(shown, { frame: null, outlines: [] });
    if (shown.camera) close();
  }
  Object.assign(shown, { camera, file: setup.file, outlinesLoaded: loadOutlines(camera) });
  chooser.replaceChildren(...setup.cameras.map(({ name }) => new Option(name, name, false, name === camera.name)));
  chooser.hidden = setup.cameras.length < 2;
  byId("sample").hidden = !setup.has_samples;
  showCards({ edit: editField, teach, reset }, isOther);
  showSetup(isOther);
  showBoard();
  redraw();
}

async function loadOutlines(camera) {
  const outlines = camera.anchors.length ? await ask(`anchors?${new URLSearchParams({ camera: camera.name })}`).catch(() => []) : [];
  if (camera !== shown.camera) return shown.outlinesLoaded;
  shown.outlines = outlines;
  redraw();
}

function showBoard() {
  const { status = { state: trouble }, values = [] } = board?.cameras.find(({ name }) => name === shown.camera?.name) ?? {};
  showStatus(status);
  showValues(new Map(values));
  if (status.state !== "silent") heardAt = performance.now();
  else if (performance.now() - heardAt > PATIENCE_MS) giveUp();
}

async function loadSetup() {
  if (isLoading) return;
  isLoading = true;
  try {
    setup = await askQuickly("setup");
    showCamera();
  } catch (error) {
    if (error.status === 403) trouble = "refused";
  }
  isLoading = false;
}

function onBoard(news) {
  board = news;
  const { state } = board.cameras.find(({ name }) => name === shown.camera?.name)?.status ?? {};
  trouble = ["stopped", "ended"].includes(state) ? state : "starting";
  if (board.revision !== setup?.revision) loadSetup();
  showBoard();
}

function onSilence() {
  if (trouble === "starting") trouble = "silent";
  board = null;
  showBoard();
  loadSetup(); // a socket is not told why it is refused
}

tabs.forEach((tab) => (tab.onclick = () => go("tab", tab.dataset.tab)));
chooser.onchange = () => go("camera", chooser.value);
addEventListener("setup", ({ detail }) => {
  setup = detail;
  showCamera();
});
addEventListener("hashchange", showPlace);
addEventListener("resize", redraw);
showPlace();
listen(onBoard, onSilence);
watchFrames(showCrops);
watchPasts();
