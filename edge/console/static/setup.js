// Fields, anchors, taught digits and the camera's controls.

import { asTaught, placesOf, regionAround } from "./geometry.js";
import { fieldCard, redraw, shown, withPicture } from "./live.js";
import { ask, byId, element, pointerIn, tell } from "./page.js";

const LEAST_SIDE = 6; // px; a smaller box is a tap
const [view, notice, chooser] = ["view", "notice", "camera"].map(byId);
const [fieldForm, anchorForm, digitsForm, cameraForm] = ["field", "anchor", "digits", "camera"].map((name) => byId(`${name}-form`));
let edited = null; // the field in the form, as it is saved

export async function loadSetup() {
  showSetup(await ask("setup"));
}

function showSetup({ cameras, has_samples: hasSamples }) {
  const camera = cameras.find(({ name }) => name === chooser.value) ?? cameras[0];
  if (camera.name !== shown.camera?.name) shown.frame = null;
  shown.camera = camera;
  chooser.replaceChildren(...cameras.map(({ name }) => new Option(name, name, false, name === camera.name)));
  chooser.hidden = cameras.length < 2;
  byId("sample").title = hasSamples ? "" : "Start the service with --mnist FOLDER";
  const button = (label, onclick) => element("button", { className: "small setup-only", onclick }, label);
  const remover = (kind, name) => button("Remove", () => confirm(`Remove ${name}?`) && save("remove", () => ({ kind, name })));
  byId("fields").replaceChildren(
    ...camera.fields.map((field) => {
      const removers = field.region || camera.fields.length > 1 ? [remover("field", field.name)] : [];
      return fieldCard(field.name, button("Edit", () => editField(field)), ...removers);
    }),
  );
  byId("anchors").replaceChildren(
    ...camera.anchors.map(({ name }) => element("div", { className: "card row" }, element("h2", {}, `Anchor: ${name}`), remover("target", name))),
  );
  fill(cameraForm, camera.controls);
  redraw();
}

function fill(form, items) {
  for (const input of form.querySelectorAll("[name]")) {
    input[input.type === "checkbox" ? "checked" : "value"] = items[input.name] ?? "";
  }
}

function filledIn(form) {
  const itemOf = ({ type, checked, value }) => (type === "checkbox" ? checked : value === "" ? null : type === "number" ? Number(value) : value);
  return Object.fromEntries([...form.querySelectorAll("[name]")].map((input) => [input.name, itemOf(input)]));
}

/** Shows one of the forms that take a box, or none. */
export function open(form) {
  [fieldForm, anchorForm, digitsForm].forEach((each) => (each.hidden = each !== form));
  byId("overview").hidden = Boolean(form);
  view.classList.toggle("marking", Boolean(form));
  Object.assign(shown, { held: null, marked: null });
  tell(notice, "");
  redraw();
}

function editField(field) {
  edited = field;
  const anchors = shown.camera.anchors.map(({ name }) => new Option(name, name));
  fieldForm.elements.anchor.replaceChildren(new Option("none", ""), ...anchors);
  fill(fieldForm, field ?? {});
  open(fieldForm);
}

async function teachFromHeld(form) {
  form.reset();
  open(form);
  try {
    const held = await withPicture(await ask("hold", { camera: shown.camera.name }));
    if (!form.hidden) shown.held = held;
    redraw();
  } catch (error) {
    open(null);
    tell(notice, error.message, true);
  }
}

async function save(path, request) {
  const buttons = document.querySelectorAll("aside button");
  buttons.forEach((button) => (button.disabled = true));
  tell(notice, "Working…");
  try {
    const setup = await ask(path, { camera: shown.camera.name, ...request() });
    if (path !== "camera") open(null);
    showSetup(setup);
    tell(notice, `Saved in ${setup.file}.${setup.is_new_file ? ` Next time, start with --config ${setup.file}` : ""}`);
  } catch (error) {
    tell(notice, `Not saved: ${error.message}`, true);
  }
  buttons.forEach((button) => (button.disabled = false));
}

function onSubmit(form, path, request) {
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    save(path, () => request(filledIn(form)));
  });
}

function markedBox() {
  if (!shown.marked) throw new Error("drag a box on the picture first");
  return shown.marked;
}

function boxOf(field, result) {
  const [place] = placesOf(field, shown.camera, result);
  return place && regionAround(place);
}

/** Returns the field's region, which with an anchor is one in the picture that the anchor was taught from. */
function regionFor(anchorName) {
  if (edited && !shown.marked && anchorName === edited.anchor) return edited.region;
  const { result } = shown.frame;
  const box = shown.marked ?? (edited && boxOf(edited, result)) ?? markedBox();
  if (!anchorName) return box;
  const distance = ({ x, y }) => Math.hypot(x - box[0] - box[2] / 2, y - box[1] - box[3] / 2);
  const [match] = result.matches.filter(({ name }) => name === anchorName).sort((a, b) => distance(a) - distance(b));
  if (!match) throw new Error(`the anchor ${anchorName} is not in view`);
  return asTaught(box, shown.camera.anchors.find(({ name }) => name === anchorName), match);
}

onSubmit(cameraForm, "camera", (controls) => ({ controls }));
onSubmit(fieldForm, "field", (field) => ({ field: { ...field, region: regionFor(field.anchor) }, replaces: edited?.name ?? null }));
onSubmit(anchorForm, "anchor", ({ name }) => ({ region: markedBox(), held: shown.held.held, name }));
onSubmit(digitsForm, "digits", ({ text, field }) => {
  const chosen = shown.camera.fields.find(({ name }) => name === field);
  const region = shown.marked ?? (chosen && boxOf(chosen, shown.held.result)) ?? markedBox();
  return { region, held: shown.held.held, text, field };
});

byId("new-field").onclick = () => editField(null);
byId("new-anchor").onclick = () => teachFromHeld(anchorForm);
byId("new-digits").onclick = () => {
  const fields = shown.camera.fields.filter(({ region }) => region).map(({ name }) => new Option(name, name));
  digitsForm.elements.field.replaceChildren(...fields, new Option("the whole camera", ""));
  teachFromHeld(digitsForm);
};
document.querySelectorAll("[data-cancel]").forEach((button) => (button.onclick = () => open(null)));
chooser.onchange = () => {
  open(null);
  loadSetup();
};

view.onpointerdown = (down) => {
  if (!view.classList.contains("marking") || !shown.frame) return;
  const at = (event) => pointerIn(view, event, shown.frame.result.size);
  const start = at(down);
  view.setPointerCapture(down.pointerId);
  view.onpointermove = (move) => {
    const box = regionAround([start, at(move)]);
    if (Math.min(box[2], box[3]) >= LEAST_SIDE) shown.marked = box;
    redraw();
  };
  view.onlostpointercapture = () => (view.onpointermove = null);
};
