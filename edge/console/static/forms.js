// What the forms share: the held picture, their values, and saving with its outcome.

import { redraw, shown, withPicture } from "./live.js";
import { ask, byId, tell } from "./page.js";
import { plain } from "./words.js";

const [TOAST_MS, READING_MS] = [4000, 70]; // the latter for each character
const [notice, aside] = [byId("notice"), document.querySelector("aside")];
let opened = null; // the form, and what it does with each held picture
let fading;

export const isOpen = (form) => opened?.form === form;
export const isSame = (one, other) => JSON.stringify(one ?? null) === JSON.stringify(other ?? null);

/** Shows a message above a form's buttons, which stay in sight, or else at the foot of the screen. */
export function say(text, isRefusal = false, form = opened?.form) {
  clearTimeout(fading);
  if (form) form.querySelector("footer").prepend(notice);
  else aside.append(notice);
  tell(notice, text, isRefusal);
  if (!form && !isRefusal) fading = setTimeout(tell, TOAST_MS + READING_MS * text.length, notice, "");
}

function release(frame = shown.held) {
  if (frame) ask("release", { held: frame.held }).catch(() => {});
}

export function close() {
  release();
  if (opened) opened.form.hidden = true;
  opened = shown.held = shown.marks = null;
  document.body.classList.remove("editing", "holding");
  say("");
  redraw();
}

/** Shows a form. With `marks`, the picture stands still and takes them, and `onHeld` hears of it. */
export async function open(form, marks = null, onHeld = () => {}) {
  close();
  opened = { form, onHeld };
  shown.marks = marks;
  form.hidden = false;
  document.body.classList.add("editing");
  scrollTo(0, 0);
  if (marks) await hold();
}

async function hold(anew = false) {
  const mine = opened;
  await attempt(async () => {
    const [held] = await Promise.all([post("hold", { anew }).then(withPicture), shown.outlinesLoaded]);
    if (mine !== opened) return;
    if (!held) throw new Error("the camera has given no picture yet");
    release();
    shown.held = held;
    document.body.classList.add("holding");
    say("");
    await mine.onHeld();
    redraw();
  }, "");
}

/** Does some work with the buttons off, and shows its refusal. Returns whether it went well. */
export async function attempt(work, refused = "Not saved: ", form = opened?.form) {
  const buttons = byId("watching").querySelectorAll("button:not([data-cancel], :disabled)");
  const mine = opened;
  buttons.forEach((button) => (button.disabled = true));
  aside.querySelectorAll("[aria-invalid]").forEach((input) => input.removeAttribute("aria-invalid"));
  say("Working…", false, form);
  try {
    await work();
    return true;
  } catch (error) {
    say(refused + plain(error.message), true, mine === opened ? form : opened?.form);
    for (const [, key] of error.message.matchAll(/`(\w+)`/g)) form?.elements[key]?.setAttribute("aria-invalid", true);
    const culprit = form?.querySelector("[aria-invalid]");
    culprit?.closest("details")?.setAttribute("open", "");
    (culprit ?? notice).scrollIntoView({ block: "nearest" });
    return false;
  } finally {
    buttons.forEach((button) => (button.disabled = false));
  }
}

/** Sends a request about the camera on show. One that saves is answered with the whole set-up. */
export async function post(path, request) {
  const answer = await ask(path, { camera: shown.camera.name, ...request });
  if (answer?.revision) dispatchEvent(new CustomEvent("setup", { detail: answer }));
  return answer;
}

export function heldName() {
  if (!shown.held) throw new Error("the camera has given no picture yet");
  return shown.held.held;
}

/** Lets a form be saved by `work`, which may return what to say. The form then closes. */
export function onSubmit(form, work) {
  form.autocomplete = "off";
  form.onsubmit = (event) => {
    event.preventDefault();
    attempt(async () => {
      const outcome = await work(filledIn(form));
      if (isOpen(form)) close();
      say(outcome ?? `Saved in ${shown.file}.`);
    }, undefined, form);
  };
}

export function fill(form, items) {
  for (const input of form.querySelectorAll("[name]")) {
    const item = items[input.name];
    if (input.type === "checkbox") input.checked = Boolean(item);
    else input.value = Array.isArray(item) ? item.join(", ") : (item ?? "");
  }
}

/** Returns a form's values, with null for what is empty or off. */
export function filledIn(form) {
  function itemOf({ type, checked, value, dataset }) {
    if (type === "checkbox") return checked || null;
    if (value.trim() === "") return null;
    if ("decimal" in dataset) return value.replace(",", "."); // many phones' keypads have no point
    if ("list" in dataset) return value.split(",").map((part) => part.trim()).filter(Boolean);
    return type === "number" ? Number(value) : "json" in dataset ? JSON.parse(value) : value;
  }
  return Object.fromEntries([...form.querySelectorAll("[name]")].map((input) => [input.name, itemOf(input)]));
}

/**
 * Sends only the keys that differ from `saved`, what the form was filled with. `guards` must not have
 * changed either. After a conflict `saved` is up to date, so that a second try overrules the other change.
 */
export async function postChanges(path, request, saved, items, guards = []) {
  const keys = [...new Set([...Object.keys(items).filter((key) => !isSame(saved[key], items[key])), ...guards])];
  const only = (from) => Object.fromEntries(keys.map((key) => [key, from[key] ?? null]));
  try {
    return await post(path, { ...request, before: only(saved), after: only(items) });
  } catch (error) {
    Object.assign(saved, error.now);
    throw error;
  }
}

document.querySelectorAll("[data-cancel]").forEach((button) => (button.onclick = close));
byId("retake").onclick = () => hold(true);
byId("wake").onclick = () => attempt(() => post("hold", { anew: true }).then((frame) => (release(frame), say(""))), "");
addEventListener("keydown", ({ key }) => key === "Escape" && close());
notice.onclick = () => tell(notice, "");
