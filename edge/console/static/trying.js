// Drawn, sampled and uploaded digits, and what each method makes of them.

import { Pen } from "./drawing.js";
import { ask, byId, decoded, element, fitted, pointerIn, tell } from "./page.js";
import { sentence } from "./words.js";

const [SIDE, PEN, REST_MS, MOST_SHOWN] = [420, 18, 350, 6];
const [pad, notice, answers] = ["pad", "try-notice", "answers"].map(byId);
const context = pad.getContext("2d");
let photo = null; // what the pad holds in place of strokes, with its caption and turn
let latest = 0; // so that a slow answer never replaces a later one
let resting;

function clear() {
  Object.assign(pad, { width: SIDE, height: SIDE });
  pad.style.setProperty("--ratio", 1);
  Object.assign(context, { fillStyle: "#fff", strokeStyle: "#111", lineWidth: PEN, lineCap: "round", lineJoin: "round" });
  context.fillRect(0, 0, SIDE, SIDE);
  clearTimeout(resting);
  answers.replaceChildren();
  tell(notice, "Draw a digit or a number, or upload a picture of up to 25 MB.");
  show(null);
  latest += 1;
}

function show(picture) {
  photo = picture;
  pad.classList.toggle("drawing", !photo); // a finger on a photo scrolls the page
  byId("turn").hidden = !photo;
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
    ...[answer].flat().map((text) => fitted(element("p", { className: "value" }), text)),
    element("p", { className: "help" }, detail),
    element("div", { className: "scores" }, ...bars),
  );
  made.dataset.method = method;
  return made;
}

function showAnswers({ glyph, readings, verdicts }) {
  const sure = (confidence) => `${Math.round(confidence * 100)}% sure`;
  const digits = readings.flatMap((reading) => reading.digits);
  const detail = readings.length === 1 ? sure(readings[0].confidence) : `${readings.length || "no"} numbers`;
  const texts = readings.slice(0, MOST_SHOWN).map(({ text }) => text);
  answers.replaceChildren(
    card("auto", texts.length ? texts : "–", detail, digits.length === 1 ? digits[0].scores : []),
    element(
      "div",
      { className: "card" },
      element("h2", {}, digits.length > 1 ? "The first digit, normalised" : "The normalised glyph"),
      element("img", { src: glyph, alt: "The glyph that the classifiers see" }),
    ),
    ...Object.entries(verdicts).map(([method, { digit, confidence, scores, template, refused }]) =>
      card(method, refused ? "–" : String(digit), [refused ? "no digit" : sure(confidence), template].filter(Boolean).join(" · "), scores),
    ),
  );
}

/** Reads a picture, turned by some degrees, or without them the way that it reads best. */
async function judge(blob, turn = "") {
  const mine = (latest += 1);
  tell(notice, "Reading…");
  try {
    const answer = await ask(`try?turn=${turn}`, blob);
    const picture = photo && (await decoded(answer.picture));
    if (mine !== latest) return;
    if (picture) {
      const pen = new Pen(pad, picture, answer.size);
      pen.readings(answer.readings);
      pen.finish();
      photo.turn = answer.turn;
    }
    showAnswers(answer);
    const remarks = [turn === "" && answer.turn && "It was turned upright.", answer.rival && `Turned another way it reads ${answer.rival}. Press Turn if it is not upright.`];
    tell(notice, [photo?.caption, ...remarks].filter(Boolean).join(" "));
  } catch (error) {
    if (mine === latest) tell(notice, sentence(error.message), true);
  }
}

function load(blob, caption, turn) {
  clear();
  show({ blob, caption, turn: 0 });
  judge(blob, turn);
}

pad.onpointerdown = (down) => {
  if (photo) return;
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
  if (photo) return;
  pad.onpointermove = null;
  resting = setTimeout(() => pad.toBlob((blob) => judge(blob, 0)), REST_MS);
};

byId("clear").onclick = clear;
byId("choose").onclick = () => byId("upload").click();
byId("turn").onclick = () => judge(photo.blob, (photo.turn = (photo.turn + 270) % 360));
byId("upload").onchange = ({ target }) => {
  const [file] = target.files;
  if (file) load(file, "");
  target.value = "";
};
byId("sample").onclick = async () => {
  try {
    const { picture, label } = await ask("sample");
    const sample = await decoded(picture);
    clear();
    context.drawImage(sample, 0, 0, SIDE, SIDE);
    pad.toBlob((blob) => load(blob, `Its label is ${label}.`, 0));
  } catch (error) {
    tell(notice, sentence(error.message), true);
  }
};
clear();
