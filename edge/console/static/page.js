// What every part of the page needs. Text goes in as text, never as markup.

const QUICK_MS = 6000;
let waiting = new AbortController();

export const byId = (id) => document.getElementById(id);
export const fromTemplate = (id) => byId(id).content.firstElementChild.cloneNode(true);
export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function tell(notice, text, isRefusal = false) {
  notice.textContent = text;
  notice.classList.toggle("refused", isRefusal);
}

/** Returns the server's answer, or throws its refusal. A body makes it a POST. */
export async function ask(path, body, signal = waiting.signal) {
  const options = body && { method: "POST", body: body instanceof Blob ? body : JSON.stringify(body) };
  let response, answer;
  try {
    response = await fetch(`api/${path}`, { ...options, signal });
    answer = await response.json();
  } catch {
    throw new Error(response?.status >= 500 ? "the service has a fault; its log says more" : "the service does not answer; check that it runs, and try again");
  }
  if (!response.ok) throw Object.assign(new Error(answer.error), answer, { status: response.status });
  return answer;
}

/** Asks for something that takes no work. A job may take minutes on a Pi, so `ask` waits until `giveUp`. */
export const askQuickly = (path, query) => ask(`${path}?${new URLSearchParams(query)}`, undefined, AbortSignal.timeout(QUICK_MS));

export function giveUp() {
  waiting.abort();
  waiting = new AbortController();
}

export async function decoded(url) {
  const picture = element("img", { src: url });
  await picture.decode();
  return picture;
}

/** Returns where a pointer is, in a picture of this size that fills the canvas. */
export function pointerIn(canvas, event, [width, height]) {
  const box = canvas.getBoundingClientRect();
  const within = (share) => Math.min(Math.max(share, 0), 1);
  return [within((event.clientX - box.left) / box.width) * width, within((event.clientY - box.top) / box.height) * height];
}

/** Returns an element that shows a text on one line, smaller if it is long. */
export function fitted(made, text, unit = "") {
  made.replaceChildren(text, element("small", {}, unit));
  made.style.setProperty("--length", text.length + (unit && unit.length / 2 + 0.5));
  return made;
}
