// The chosen fields on a transparent page, for OBS. A field that is not ok is blank.

import { listen } from "./link.js";
import { element } from "./page.js";

const query = new URLSearchParams(location.search);
const { body } = document;
body.style.color = query.get("color") ?? "";
body.style.fontSize = `${query.get("size")}px`;
body.classList.add(...["labels", "units"].filter((option) => query.has(option)));

function show(cameras) {
  const chosen = cameras.filter(({ name }) => name === (query.get("camera") ?? name));
  const values = new Map(chosen.toReversed().flatMap((camera) => camera.values));
  const names = query.has("field") ? query.getAll("field") : chosen.flatMap((camera) => camera.values.map(([name]) => name));
  for (const name of names) {
    if (![...body.children].some(({ dataset }) => dataset.field === name)) {
      body.appendChild(element("div", { className: "field" })).dataset.field = name;
    }
  }
  for (const place of body.children) {
    const { state = "lost", text, unit } = values.get(place.dataset.field) ?? {};
    place.textContent = text ?? "";
    Object.assign(place.dataset, { state, unit: unit ?? "" });
    place.style.setProperty("--length", Math.max(place.style.getPropertyValue("--length"), place.textContent.length));
  }
}

listen(({ cameras }) => show(cameras), () => show([]));
