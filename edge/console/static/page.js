// What every part of the page needs. Text goes in as text, never as markup.

export const byId = (id) => document.getElementById(id);

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function tell(notice, text, isRefusal = false) {
  notice.textContent = text;
  notice.classList.toggle("refused", isRefusal);
}

/** Returns the server's answer, or throws its reason. A body makes it a POST. */
export async function ask(path, body) {
  const options = body && { method: "POST", body: body instanceof Blob ? body : JSON.stringify(body) };
  const response = await fetch(`api/${path}`, options);
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.error);
  return answer;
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
