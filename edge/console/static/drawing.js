// Draws a picture with the result that came from it.

import { distance, middleOf, quadOf, regionAround, spacesOf } from "./geometry.js";

export const [READING, MATCH, FIELD, MARKED] = ["#4ade80", "#fbbf24", "#60a5fa", "#ffffff"];
const [LABEL_HEIGHT, GAP, HANDLE] = [20, 3, 5]; // px on the screen
const SURE = 0.9;

/** Draws in the frame's own pixels, with lines and labels of one size on any screen. */
export class Pen {
  #labels = [];

  constructor(canvas, picture, [width, height]) {
    canvas.style.setProperty("--ratio", width / height);
    const shown = canvas.clientWidth || width;
    canvas.width = Math.round(shown * devicePixelRatio);
    canvas.height = Math.round((canvas.width * height) / width);
    this.size = [width, height];
    this.unit = width / shown;
    this.context = canvas.getContext("2d");
    this.context.scale(canvas.width / width, canvas.height / height);
    this.context.drawImage(picture, 0, 0, width, height);
    this.context.translate(0.5, 0.5);
    Object.assign(this.context, { lineWidth: 2 * this.unit, lineJoin: "round", font: `600 ${13 * this.unit}px system-ui, sans-serif` });
  }

  box(quad, colour, label, { isRound = false, isBelow = false, hasHandles = false } = {}) {
    const { context, unit } = this;
    context.beginPath();
    if (isRound) {
      const tilt = Math.atan2(quad[1][1] - quad[0][1], quad[1][0] - quad[0][0]);
      context.ellipse(...middleOf(quad), distance(quad[0], quad[1]) / 2, distance(quad[0], quad[3]) / 2, tilt, 0, 2 * Math.PI);
    } else quad.forEach(([x, y]) => context.lineTo(x, y));
    context.closePath();
    Object.assign(context, { strokeStyle: "#0007", lineWidth: 4 * unit }).stroke();
    Object.assign(context, { strokeStyle: colour, lineWidth: 2 * unit }).stroke();
    if (hasHandles) {
      this.dots(quad, "#000", HANDLE + 1);
      this.dots(quad, colour, HANDLE);
    }
    if (label) this.#labels.push({ label, colour, isBelow, around: regionAround(quad) });
  }

  dots(points, colour, radius = 1) {
    const reach = radius * this.unit;
    this.context.fillStyle = colour;
    points.forEach(([x, y]) => this.context.fillRect(x - reach, y - reach, 2 * reach, 2 * reach));
  }

  readings(readings) {
    const height = ({ quad }) => distance(quad[0], quad[3]);
    for (const { quad, text, confidence } of readings.toSorted((a, b) => height(b) - height(a))) {
      this.box(quad, READING, confidence < SURE ? `${text}  ${Math.round(confidence * 100)}%` : text);
    }
  }

  /** Gives each label, in the order drawn, a free place beside its box. One that has none is left out. */
  finish() {
    const { context, unit, size } = this;
    const [height, gap, taken] = [LABEL_HEIGHT * unit, GAP * unit, []];
    for (const { label, colour, isBelow, around: [x, y, across, down] } of this.#labels) {
      const width = context.measureText(label).width + 12 * unit;
      const tops = [y - height - gap, y + down + gap];
      const place = (isBelow ? tops.reverse() : tops)
        .flatMap((top) => [x, x + across - width].map((left) => [left, top]))
        .map(([left, top]) => [Math.max(Math.min(left, size[0] - width), 0), Math.max(Math.min(top, size[1] - height), 0)])
        .find(([left, top]) => taken.every(([otherLeft, otherTop, otherWidth]) => left >= otherLeft + otherWidth || otherLeft >= left + width || Math.abs(top - otherTop) >= height));
      if (!place) continue;
      taken.push([...place, width]);
      context.beginPath();
      context.roundRect(...place, width, height, 4 * unit);
      Object.assign(context, { fillStyle: colour }).fill();
      Object.assign(context, { fillStyle: "#0d1117" }).fillText(label, place[0] + 6 * unit, place[1] + 14.5 * unit);
    }
  }
}

/** Returns a field's boxes: its number, the code that it waits for, and its dials. */
function boxesOf({ name, region, when, dial = [] }) {
  const dials = dial.map(({ region, scale }) => ({ region, label: `×${scale}`, isRound: true }));
  return [{ region, label: name }, { region: when?.region, label: `when ${when?.text}` }, ...dials].filter(({ region }) => region);
}

/** `marks` has the boxes that are being edited, in place of those of the field that it `hides`. */
export function drawFrame(canvas, { picture, result }, { camera, outlines, marks }) {
  const pen = new Pen(canvas, picture, result.size);
  for (const box of marks?.boxes.filter(({ region }) => region && marks.space) ?? []) {
    pen.box(quadOf(box.region, marks.space), MARKED, box.label, { ...box, hasHandles: box === marks.active });
  }
  if (!marks) pen.readings(result.readings);
  for (const field of camera.fields.filter(({ name }) => name !== marks?.hides)) {
    for (const space of spacesOf(field.anchor, outlines, result)) {
      boxesOf(field).forEach((box) => pen.box(quadOf(box.region, space), FIELD, box.label, { ...box, isBelow: true }));
    }
  }
  for (const { name, points } of outlines) {
    spacesOf(name, outlines, result).forEach((space) => pen.dots(points.map(space.forth), MATCH));
  }
  result.matches.forEach(({ quad, name, score }) => pen.box(quad, MATCH, `${name}  ${score.toFixed(2)}`));
  pen.finish();
}

/** Draws the part of a frame that a quad holds, upright. */
export function drawCrop(canvas, { picture, result }, [[x, y], right, , below]) {
  const [width, height] = [right, below].map((corner) => Math.max(Math.round(distance([x, y], corner)), 1));
  Object.assign(canvas, { width, height });
  canvas.style.setProperty("--ratio", width / height);
  const context = canvas.getContext("2d");
  const toFrame = new DOMMatrix([(right[0] - x) / width, (right[1] - y) / width, (below[0] - x) / height, (below[1] - y) / height, x, y]);
  context.setTransform(toFrame.inverse());
  context.drawImage(picture, -0.5, -0.5, ...result.size);
}
