// A card for each field: its value, how old that is, why there is none, and its recent past.

import { drawCrop } from "./drawing.js";
import { quadOf, spacesOf } from "./geometry.js";
import { isInSight, showBadge, shown } from "./live.js";
import { askQuickly, byId, fitted, fromTemplate, sleep } from "./page.js";
import { ago, sentence } from "./words.js";

const PAST_MS = 1000;
const LEAST_SPAN = 10; // seconds
const HALF_A_DAY = 43_200;
const cards = new Map(); // by field

const isTroubled = (card) => ["rejected", "unreadable"].includes(card.dataset.state);

/** Keeps the cards of the fields that stay, so that nothing flickers. `actions` answer their buttons. */
export function showCards(actions, isOtherCamera) {
  const before = new Map(isOtherCamera ? [] : cards);
  cards.clear();
  for (const field of shown.camera.fields) {
    const card = before.get(field.name) ?? fromTemplate("field-card");
    card.field = field;
    card.dataset.field = card.querySelector("h2").textContent = field.name;
    card.querySelectorAll("[data-action]").forEach((button) => (button.onclick = () => actions[button.dataset.action](field)));
    card.querySelector("[data-action=reset]").hidden = !(field.only_increases || field.max_rate);
    card.querySelector("[data-action=teach]").hidden = !field.region && Boolean(field.dial);
    cards.set(field.name, card);
  }
  byId("fields").replaceChildren(...cards.values());
}

/** Shows the values. While the service is cut off, each card keeps its last one, greyed and ageing. */
export function showValues(values) {
  for (const [name, card] of cards) {
    const value = shown.isCut ? null : values.get(name);
    if (value) card.last = { ...value, readAt: value.age === null || value.state === "lost" ? null : performance.now() / 1000 - value.age };
    const { text, unit, reason, shown: instead, readAt = null } = card.last ?? {};
    card.dataset.state = value?.state ?? "lost";
    showBadge(card.querySelector(".badge"), card.dataset.state);
    fitted(card.querySelector(".value"), text ?? instead ?? "–", (text && unit) || "").classList.toggle("empty", !text && !instead);
    card.querySelector(".age").textContent = readAt === null ? "" : ago(performance.now() / 1000 - readAt);
    card.querySelector(".reason").textContent = value && reason ? sentence(reason) : "";
  }
  showCrops();
}

export function showCrops() {
  for (const card of cards.values()) {
    const [{ field }, { frame, outlines }, crop] = [card, shown, card.querySelector(".crop")];
    const [space] = frame && field.region && isTroubled(card) ? spacesOf(field.anchor, outlines, frame.result) : [];
    crop.hidden = !space;
    if (space) drawCrop(crop, frame, quadOf(field.region, space));
  }
}

export async function watchPasts() {
  for (;;) {
    const camera = shown.camera?.name;
    const pasts = isInSight() && (await askQuickly("past", { camera }).catch(() => null));
    if (pasts && camera === shown.camera.name) {
      cards.forEach((card, name) => drawPast(card.querySelector(".plot"), Object.hasOwn(pasts, name) ? pasts[name] : []));
    }
    await sleep(pasts ? PAST_MS : PAST_MS / 10);
  }
}

/** Draws [seconds ago, value, text] as steps, with a gap where there was no value. */
function drawPast(plot, past) {
  const known = past.filter(([, value]) => value !== null);
  plot.hidden = !known.length;
  if (plot.hidden) return;
  const sorted = known.toSorted((a, b) => a[1] - b[1]);
  const [[, low, lowText], [, high, highText], span] = [sorted[0], sorted.at(-1), Math.max(known[0][0], LEAST_SPAN)];
  const x = (secondsAgo) => 100 * (1 - secondsAgo / span);
  const y = (value) => (high > low ? (100 * (high - value)) / (high - low) : 50);
  const steps = past.map(([secondsAgo, value], place) => {
    if (value === null) return "";
    return `${(past[place - 1]?.[1] ?? null) === null ? "M" : "L"}${x(secondsAgo)} ${y(value)}H${x(past[place + 1]?.[0] ?? 0)}`;
  });
  plot.querySelector("path").setAttribute("d", steps.join(""));
  const style = span > HALF_A_DAY ? { dateStyle: "short", timeStyle: "short" } : { timeStyle: "medium" };
  const clock = (secondsAgo) => new Date(Date.now() - 1000 * secondsAgo).toLocaleString([], style);
  const labels = { high: highText, low: high > low ? lowText : "", since: clock(span), until: clock(0) };
  for (const [name, text] of Object.entries(labels)) plot.querySelector(`.${name}`).textContent = text;
}
