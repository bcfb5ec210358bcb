// The picture, and the camera's state.

import { drawFrame } from "./drawing.js";
import { askQuickly, byId, decoded, element, sleep } from "./page.js";
import { ago, sentence } from "./words.js";

const FRAME_MS = 80; // more pictures than this would only take a Pi's time
const TROUBLES = {
  silent: "The service does not answer, so these values are old. Trying again…",
  refused: "The service no longer takes this page's token. Load the page again.",
  stopped: "The service has stopped, so these values are old.",
  ended: "The video has ended. These were its last values.",
};

/** What is on show. While a form is open, `held` is a frame that stands still, and `marks` its boxes. */
export const shown = { camera: null, outlines: [], frame: null, held: null, marks: null, isCut: true };

export const isInSight = () => Boolean(shown.camera) && !shown.isCut && !document.hidden && document.body.dataset.tab !== "try";
export const withPicture = async (frame) => frame && { ...frame, takenAt: performance.now() / 1000 - frame.age, picture: await decoded(frame.picture) };

export function redraw() {
  const [view, frame] = [byId("view"), shown.held ?? shown.frame];
  if (frame) drawFrame(view, frame, shown);
  else view.width += 0; // this clears it
  const hints = frame?.hints ?? [];
  if (hints.join("") !== byId("hints").textContent) byId("hints").replaceChildren(...hints.map((hint) => element("li", {}, hint)));
}

/** Asks for one frame after another, while the picture is in sight. */
export async function watchFrames(onFrame) {
  for (;;) {
    await Promise.all([sleep(FRAME_MS), isInSight() && !shown.held && look(onFrame).catch(() => sleep(1000))]);
  }
}

async function look(onFrame) {
  const { camera } = shown;
  const frame = await withPicture(await askQuickly("frame", { camera: camera.name, after: shown.frame?.result.frame ?? "" }));
  if (!frame || camera.name !== shown.camera.name) return;
  shown.frame = frame;
  redraw();
  onFrame();
}

export function showBadge(badge, state) {
  badge.textContent = state.replace("_", " ");
  badge.dataset.state = state;
}

export function showStatus({ state, fps, latency_ms: latency, error }) {
  shown.isCut = state in TROUBLES;
  if (shown.isCut && shown.frame) shown.frame.result.frame = null; // after a restart the numbers begin anew
  showBadge(byId("state"), ["silent", "refused"].includes(state) ? "lost" : state);
  const isBrisk = state === "running" && fps && latency && !shown.camera?.has_interval;
  const age = shown.frame ? `Picture taken ${ago(performance.now() / 1000 - shown.frame.takenAt)}` : "";
  byId("pace").textContent = isBrisk ? `${fps.toFixed(1)} frames a second · ${latency.toFixed(1)} ms latency` : age;
  byId("wake").hidden = !shown.camera?.has_interval || shown.isCut;
  const trouble = TROUBLES[state] ?? (error ? sentence(error) : "");
  if (trouble !== byId("alarm").textContent) byId("alarm").textContent = trouble;
  byId("view").classList.toggle("stale", shown.isCut || state === "camera_lost");
}
