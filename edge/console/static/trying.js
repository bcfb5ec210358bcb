// Drawn, sampled and uploaded digits, and what each method makes of them.

import { Pen } from "./overlay.js";
import { ask, byId, decoded, element, pointerIn, tell } from "./page.js";

const [SIDE, PEN, REST_MS] = [420, 18, 350];
const [pad, notice, answers] = ["pad", "try-notice", "answers"].map(byId);
const context = pad.getContext("2d");
let isDrawing = false; // the pad holds strokes, and not a picture
let latest = 0; // so that a slow answer never replaces a later one
let resting;

function clear() {
  Object.assign(pad, { width: SIDE, height: SIDE });
  Object.assign(context, { fillStyle: "#fff", strokeStyle: "#111", lineWidth: PEN, lineCap: "round", lineJoin: "round" });
  context.fillRect(0, 0, SIDE, SIDE);
  clearTimeout(resting);
  answers.replaceChildren();
  isDrawing = true;
  latest += 1;
}

function card(method, answer, detail, scores = []) {
  const best = Math.max(...scores);
  const bars = scores.flatMap((score, digit) => [
    element("span", {}, String(digit)),
    element("meter", { value: score, className: score === best ? "best" : "" }),
    element("span", {}, score.toFixed(2)),
  ]);
  const made = element(
    "div",
    { className: "card" },
    element("h2", {}, method),
    element("p", { className: "value" }, answer),
    element("p", { className: "help" }, detail),
    element("div", { className: "scores" }, ...bars),
  );
  made.dataset.method = method;
  return made;
}

function showAnswers({ glyph, readings, verdicts }) {
  const sure = (confidence) => `${Math.round(confidence * 100)}% sure`;
  const digits = readings.flatMap((reading) => reading.digits);
  const detail = readings.length === 1 ? sure(readings[0].confidence) : `${readings.length} numbers`;
  answers.replaceChildren(
    element(
      "div",
      { className: "card" },
      element("h2", {}, digits.length > 1 ? "The first digit, normalised" : "The normalised glyph"),
      element("img", { src: glyph, alt: "The glyph that the classifiers see" }),
    ),
    card("auto", readings.slice(0, 6).map(({ text }) => text).join("  ") || "–", detail, digits.length === 1 ? digits[0].scores : []),
    ...Object.entries(verdicts).map(([method, { digit, confidence, scores, template, refused }]) =>
      card(method, refused ? "–" : String(digit), [refused ? "refused" : sure(confidence), template].filter(Boolean).join(" · "), scores),
    ),
  );
}

async function judge(blob, caption = "") {
  const turn = (latest += 1);
  tell(notice, "Reading…");
  try {
    const answer = await ask("try", blob);
    const picture = isDrawing ? null : await decoded(answer.picture);
    if (turn !== latest) return;
    if (picture) new Pen(pad, picture, answer.size).readings(answer.readings);
    showAnswers(answer);
    tell(notice, caption);
  } catch (error) {
    if (turn === latest) tell(notice, error.message, true);
  }
}

pad.onpointerdown = (down) => {
  if (!isDrawing) clear();
  clearTimeout(resting);
  pad.setPointerCapture(down.pointerId);
  context.beginPath();
  pad.onpointermove = (event) => {
    context.lineTo(...pointerIn(pad, event, [SIDE, SIDE]));
    context.stroke();
  };
  context.moveTo(...pointerIn(pad, down, [SIDE, SIDE]));
  pad.onpointermove(down);
};
pad.onlostpointercapture = () => {
  pad.onpointermove = null;
  resting = setTimeout(() => pad.toBlob((blob) => judge(blob)), REST_MS);
};

byId("clear").onclick = clear;
byId("choose").onclick = () => byId("upload").click();
byId("upload").onchange = ({ target }) => {
  const [file] = target.files;
  clear();
  isDrawing = false;
  judge(file, file.name);
  target.value = "";
};
byId("sample").onclick = async () => {
  try {
    const { picture, label } = await ask("sample");
    const sample = await decoded(picture);
    clear();
    isDrawing = false;
    context.drawImage(sample, 0, 0, SIDE, SIDE);
    pad.toBlob((blob) => judge(blob, `Its label is ${label}.`));
  } catch (error) {
    tell(notice, error.message, true);
  }
};
clear();
