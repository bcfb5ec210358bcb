// Putting a field right: a lesson from the picture, or a counter's last good value.

import { drawCrop } from "./drawing.js";
import { attempt, fill, heldName, onSubmit, open, post, say } from "./forms.js";
import { distance, quadOf, regionAround, spacesOf } from "./geometry.js";
import { shown } from "./live.js";
import { byId, element } from "./page.js";

const [form, resetForm] = ["lesson-form", "reset-form"].map(byId);
const crop = form.querySelector(".crop");
const MARGIN = 0.75; // of the digits' height, around a number that has no field's box
let field;

const pupil = () => ({ field: field.region ? field.name : null }); // a field with no place learns with its camera

function markedQuad() {
  const { active, space } = shown.marks;
  return active.region && space && quadOf(active.region, space);
}

function showCrop() {
  crop.hidden = !markedQuad();
  if (!crop.hidden) drawCrop(crop, shown.held, markedQuad());
}

function aroundLargest(readings) {
  const height = ({ quad }) => distance(quad[0], quad[3]);
  const [largest] = readings.toSorted((a, b) => height(b) - height(a));
  return largest && regionAround(largest.quad).map((side, place) => Math.round(side + (place < 2 ? -1 : 2) * MARGIN * height(largest)));
}

async function showLessons() {
  const asked = field;
  const lessons = await post("lessons", pupil());
  if (asked === field) byId("lessons").replaceChildren(...lessons.map(lessonRow));
}

function lessonRow({ id, text, crop: src }) {
  const forget = () =>
    attempt(async () => {
      const { summary } = await post("forget", { ...pupil(), lesson: id });
      await showLessons();
      say(`Forgotten. ${summary}`);
    }, "Not forgotten: ");
  const button = element("button", { type: "button", className: "small", onclick: forget }, "Forget");
  return element("li", { className: "row" }, element("img", { src, alt: "" }), element("h2", {}, text), button);
}

export function teach(chosen) {
  field = chosen;
  form.querySelector("h2").textContent = `Teach ${field.name}`;
  fill(form, {});
  crop.hidden = byId("insist").hidden = true;
  byId("lessons").replaceChildren();
  const box = { region: field.region };
  open(form, { boxes: [box], active: box, hides: field.name, space: null, onChange: showCrop }, () => {
    [shown.marks.space] = spacesOf(field.anchor, shown.outlines, shown.held.result);
    box.region ??= aroundLargest(shown.held.result.readings);
    showCrop();
  });
  showLessons().catch((error) => say(error.message, true));
}

onSubmit(form, async ({ text, insist }) => {
  const [held, quad] = [heldName(), markedQuad()];
  if (!quad) throw new Error(shown.marks.space ? "drag a box around the number first" : `the anchor “${field.anchor}” is not in this picture`);
  const place = { region: shown.marks.active.region, quad: field.anchor ? quad : null };
  try {
    const { summary } = await post("lesson", { ...pupil(), ...place, held, text: text ?? "", insist: Boolean(insist) });
    return `Saved in ${shown.file}. ${summary}`;
  } catch (error) {
    byId("insist").hidden = !error.may_insist;
    throw error;
  }
});

form.elements.text.oninput = () => {
  [byId("insist").hidden, form.elements.insist.checked] = [true, false]; // another text is checked afresh
};

export function reset(chosen) {
  field = chosen;
  resetForm.querySelector("h2").textContent = `Last good value of ${field.name}`;
  fill(resetForm, {});
  open(resetForm);
}

onSubmit(resetForm, async ({ value }) => {
  await post("reset", { field: field.name, value });
  return value ? `The last good value is now ${value}.` : "The next reading will be trusted.";
});
