// The picture, the values and the camera's state.

import { drawFrame, drawPast } from "./overlay.js";
import { ask, byId, decoded, element } from "./page.js";

const FRAME_MS = 80; // more pictures than this would only take a Pi's time
const RETRY_MS = 1000;

/** What is on show. `held` is a frame that stands still while something is taught from it. */
export const shown = { camera: null, frame: null, held: null, marked: null };

export function redraw() {
  const frame = shown.held ?? shown.frame;
  if (frame) drawFrame(byId("view"), frame, shown.camera, shown.marked);
}

export const withPicture = async (frame) => ({ ...frame, picture: await decoded(frame.picture) });

/** Asks for one frame after another, while the picture is in sight. */
export async function watch(onReturn) {
  let isAway = false;
  for (;;) {
    const pause = new Promise((resolve) => setTimeout(resolve, isAway ? RETRY_MS : FRAME_MS));
    try {
      if (isAway || !shown.camera) await onReturn();
      if (!document.hidden && document.body.dataset.tab !== "try") await look();
      isAway = false;
    } catch {
      isAway = true;
      showStatus({ state: "lost", error: "The service does not answer." });
      byId("fields").querySelectorAll(".card").forEach((card) => showValue(card, { state: "lost", past: [] }));
    }
    await pause;
  }
}

async function look() {
  const camera = shown.camera.name;
  const query = new URLSearchParams({ camera, after: shown.frame?.result.frame ?? "" });
  const { status, fields, frame } = await ask(`live?${query}`);
  const pictured = frame && (await withPicture(frame));
  if (camera !== shown.camera.name) return;
  if (pictured) {
    shown.frame = pictured;
    byId("hints").replaceChildren(...frame.hints.map((hint) => element("li", {}, hint)));
    redraw();
  }
  showStatus(status ?? { state: "starting" });
  for (const card of byId("fields").children) {
    const value = fields.find(({ field }) => field === card.dataset.field);
    if (value) showValue(card, value);
  }
}

function showBadge(badge, state) {
  badge.textContent = state.replace("_", " ");
  badge.dataset.state = state;
}

function showStatus({ state, fps, latency_ms: latency, error }) {
  const isRunning = state === "running";
  showBadge(byId("state"), state);
  byId("fps").textContent = isRunning ? `${fps.toFixed(1)} frames a second` : "";
  byId("latency").textContent = isRunning && latency !== null ? `${latency.toFixed(1)} ms latency` : "";
  byId("trouble").textContent = error ?? "";
  byId("view").classList.toggle("stale", state.includes("lost"));
}

export function fieldCard(name, ...buttons) {
  const card = element(
    "div",
    { className: "card" },
    element("div", { className: "row" }, element("h2", {}, name), ...buttons, element("span", { className: "badge" }, "…")),
    element("p", { className: "value" }, "–"),
    element("canvas", { className: "plot" }),
    element("p", { className: "reason" }),
  );
  card.dataset.field = name;
  return card;
}

function showValue(card, { state, text, unit, reason, past }) {
  showBadge(card.querySelector(".badge"), state);
  card.querySelector(".value").replaceChildren(text ?? "–", element("small", {}, unit ?? ""));
  card.querySelector(".reason").textContent = reason ?? "";
  drawPast(card.querySelector(".plot"), past);
}
