// Set-up without dragging, anchors, and the camera's controls.

import { editField } from "./field.js";
import { attempt, fill, filledIn, heldName, isOpen, isSame, onSubmit, open, post, postChanges, say } from "./forms.js";
import { contains, FRAME, middleOf, quadOf, regionAround, spacesOf } from "./geometry.js";
import { redraw, shown } from "./live.js";
import { byId, element } from "./page.js";

const [findForm, meterForm, anchorForm, cameraForm] = ["find", "meter", "anchor", "camera"].map((name) => byId(`${name}-form`));
let controls = {}; // what the camera's form was filled with

export function showSetup(isOtherCamera) {
  // What the user has typed and not yet applied stays, and so does the value that it would replace.
  const now = shown.camera.controls;
  const typed = Object.entries(filledIn(cameraForm)).filter(([key, item]) => !isOtherCamera && !isSame(item, controls[key]) && !isSame(item, now[key]));
  controls = { ...now, ...Object.fromEntries(typed.map(([key]) => [key, controls[key]])) };
  fill(cameraForm, { ...controls, ...Object.fromEntries(typed) });
  byId("anchors").replaceChildren(...shown.camera.anchors.map(anchorCard));
}

function anchorCard(name) {
  const remove = () => confirm(`Remove ${name}?`) && attempt(() => post("remove", { kind: "target", name }).then(() => say(`Removed from ${shown.file}.`)), "Not removed: ");
  return element("div", { className: "card row" }, element("h2", {}, `Anchor: ${name}`), element("button", { className: "small", onclick: remove }, "Remove"));
}

function freeName(stem, taken = shown.camera.fields.map(({ name }) => name)) {
  for (let count = 1; ; count++) {
    const name = count > 1 ? `${stem} ${count}` : stem;
    if (!taken.includes(name)) return name;
  }
}

async function propose() {
  const { marks, held } = shown;
  byId("proposals").replaceChildren();
  say("Looking…");
  const places = shown.camera.fields.flatMap(({ region, anchor }) =>
    region ? spacesOf(anchor, shown.outlines, held.result).map((space) => regionAround(quadOf(region, space))) : [],
  );
  const found = await post("propose", { held: held.held });
  if (!isOpen(findForm) || held !== shown.held) return;
  const fresh = found.filter(({ quad }) => !places.some((place) => contains(place, middleOf(quad))));
  marks.boxes = fresh.map(({ region, text }) => {
    const box = { region, label: `+ ${text}`, button: element("button", { type: "button" }, `+ ${text}`) };
    box.button.onclick = () =>
      attempt(async () => {
        const name = freeName("number");
        await post("field", { before: {}, after: { name, region } });
        marks.boxes = marks.boxes.filter((other) => other !== box);
        box.button.remove();
        say(`Saved as “${name}” in ${shown.file}.`);
        redraw();
      });
    return box;
  });
  marks.onTap = (point) => marks.boxes.find(({ region }) => contains(region, point))?.button.click();
  byId("proposals").replaceChildren(...marks.boxes.map(({ button }) => button));
  say(fresh.length ? "" : found.length ? "Every number in view has its field." : "No number was found. Move closer or add light, and take a new picture.");
}

byId("find").onclick = () => {
  byId("proposals").replaceChildren();
  open(findForm, { boxes: [], space: FRAME }, propose);
};
byId("new-field").onclick = () => editField();
byId("new-meter").onclick = () => {
  fill(meterForm, { name: freeName("meter"), kind: "water" });
  open(meterForm, { boxes: [], space: FRAME });
};
byId("new-anchor").onclick = () => {
  const box = {};
  fill(anchorForm, { name: freeName("anchor", shown.camera.anchors) });
  open(anchorForm, { boxes: [box], active: box, space: FRAME });
};

onSubmit(meterForm, async (items) => {
  const { text, notes } = await post("meter", { ...items, held: heldName() });
  return [`Saved in ${shown.file}. It reads ${text}.`, ...notes].join(" ");
});
onSubmit(anchorForm, async ({ name }) => {
  const { region } = shown.marks.active;
  if (!region) throw new Error("drag a box on the picture first");
  const { advice } = await post("anchor", { name: name ?? "", region, held: heldName() });
  return `Saved in ${shown.file}. ${advice ?? ""}`;
});
onSubmit(cameraForm, async (items) => {
  await postChanges("camera", {}, controls, items);
});
