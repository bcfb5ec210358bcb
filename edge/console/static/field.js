// The form of one field, with its boxes: the number, the code that it waits for, and its dials.

import { attempt, close, fill, isSame, onSubmit, open, post, postChanges, say } from "./forms.js";
import { carried, distance, FRAME, middleOf, quadOf, spacesOf } from "./geometry.js";
import { redraw, shown } from "./live.js";
import { byId, fromTemplate } from "./page.js";

const [form, dials, when] = ["field-form", "dials", "when"].map(byId);
const PLACES = ["anchor", "region", "when", "dial"]; // regions mean something only with their anchor
let name, saved, anchor, number, code; // `name` is null for a new field, and `anchor` that of the boxes

export function editField(field = null) {
  [name, saved, anchor] = [field?.name ?? null, { ...field }, field?.anchor ?? ""];
  number = { region: saved.region };
  code = { region: saved.when?.region, label: "code" };
  form.elements.anchor.replaceChildren(new Option("none", ""), ...shown.camera.anchors.map((one) => new Option(one, one)));
  fill(form, saved);
  when.value = saved.when?.text ?? "";
  dials.replaceChildren(...(saved.dial ?? []).map(dialRow));
  byId("meter-part").open = Boolean(saved.dial);
  byId("cycle-part").open = Boolean(saved.when || saved.units || saved.pattern);
  byId("remove-field").hidden = !field || shown.camera.is_automatic;
  open(form, { boxes: boxes(), active: number, hides: name, space: null }, () => {
    shown.marks.space = spaceOf(anchor);
    if (!shown.marks.space) say(`The anchor “${anchor}” is not in this picture, so the boxes cannot be shown.`, true);
  });
}

const boxes = () => [number, ...(when.value ? [code] : []), ...[...dials.children].map(({ box }) => box)];

function activate(box) {
  Object.assign(shown.marks, { boxes: boxes(), active: box });
  redraw();
}

/** Returns the anchor's space, and of several the one whose part is nearest to the number. */
function spaceOf(anchorName) {
  const spaces = spacesOf(anchorName, shown.outlines, shown.held.result);
  if (spaces.length < 2 || !number.region || !shown.marks.space) return spaces[0];
  const middle = middleOf(quadOf(number.region, shown.marks.space));
  return spaces.sort((a, b) => distance(a.middle, middle) - distance(b.middle, middle))[0];
}

/** Returns a region to start from, near the middle of the picture. */
function firstRegion(aspect) {
  const [width, height] = shown.held?.result.size ?? [640, 480];
  const side = Math.min(width, height) / 5;
  return carried([(width - side * aspect) / 2, (height - side) / 2, side * aspect, side], FRAME, shown.marks.space ?? FRAME);
}

function dialRow({ region, scale, clockwise = true, zero }) {
  const row = fromTemplate("dial-row");
  const [scaleInput, zeroInput, clockwiseInput] = row.querySelectorAll("input");
  [scaleInput.value, zeroInput.value, clockwiseInput.checked] = [scale, zero ?? "", clockwise];
  row.box = { region, label: `×${scale}`, isRound: true };
  row.items = () => ({
    region: row.box.region,
    scale: Number(scaleInput.value),
    clockwise: clockwiseInput.checked ? undefined : false,
    zero: zeroInput.value ? Number(zeroInput.value) : undefined,
  });
  row.addEventListener("focusin", () => activate(row.box));
  scaleInput.oninput = () => activate(Object.assign(row.box, { label: `×${scaleInput.value}` }));
  row.querySelector("button").onclick = () => {
    row.remove();
    activate(number);
  };
  return row;
}

byId("add-dial").onclick = () => {
  const scale = Number(((dials.lastChild?.items().scale || 1) / 10).toPrecision(1));
  activate(dials.appendChild(dialRow({ region: firstRegion(1), scale })).box);
  say("Put the circle on the dial.");
};

when.oninput = when.onfocus = () => {
  if (when.value && !code.region) say("Put the new box on the code.");
  if (when.value) code.region ??= firstRegion(2);
  activate(when.value ? code : number);
};

form.elements.anchor.onchange = ({ target }) => {
  const [from, to] = [shown.marks.space, shown.held && spaceOf(target.value)];
  if (!to) {
    say(`The anchor “${target.value}” is not in this picture. Take a new picture.`, true);
    target.value = anchor;
    return;
  }
  // A box whose anchor is gone has no known place. It shows where it was taught, to be moved from there.
  for (const box of new Set([code, ...boxes()])) box.region &&= carried(box.region, from ?? FRAME, from ? to : FRAME);
  [anchor, shown.marks.space] = [target.value, to];
  say("");
  redraw();
};

byId("remove-field").onclick = () =>
  confirm(`Remove ${name}?`) &&
  attempt(async () => {
    await post("remove", { kind: "field", name });
    close();
    say(`Removed from ${shown.file}.`);
  });

onSubmit(form, async (items) => {
  items.region = number.region ?? null;
  items.when = when.value ? { region: code.region, text: when.value } : null;
  items.dial = dials.children.length ? [...dials.children].map((row) => row.items()) : null;
  if (!name && !items.region && !items.dial) throw new Error("drag a box on the picture first");
  const moved = PLACES.filter((key) => !isSame(saved[key], items[key]));
  await postChanges("field", { name }, saved, items, moved.includes("anchor") ? PLACES : moved.length ? ["anchor"] : []);
});
