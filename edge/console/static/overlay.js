// Draws a picture with the result that came from it.

import { corners, placesOf, toFrame } from "./geometry.js";

const [READING, MATCH, FIELD, MARKED] = ["#4ade80", "#fbbf24", "#60a5fa", "#ffffff"];

/** Draws in the frame's own pixels, with lines and labels of one size on any screen. */
export class Pen {
  constructor(canvas, picture, [width, height]) {
    const shown = canvas.clientWidth || width;
    canvas.width = Math.round(shown * devicePixelRatio);
    canvas.height = Math.round((canvas.width * height) / width);
    this.size = [width, height];
    this.unit = width / shown;
    this.context = canvas.getContext("2d");
    this.context.scale(canvas.width / width, canvas.height / height);
    this.context.drawImage(picture, 0, 0, width, height);
    this.context.translate(0.5, 0.5);
  }

  box(quad, colour, label, isBelow = false) {
    const { context, unit } = this;
    context.beginPath();
    quad.forEach(([x, y]) => context.lineTo(x, y));
    context.closePath();
    Object.assign(context, { strokeStyle: colour, lineWidth: 2 * unit, lineJoin: "round" });
    context.stroke();
    if (!label) return;
    context.font = `600 ${13 * unit}px system-ui, sans-serif`;
    const [width, height] = [context.measureText(label).width + 12 * unit, 20 * unit];
    const [x, y] = [Math.min(...quad.map(([x]) => x)), Math[isBelow ? "max" : "min"](...quad.map(([, y]) => y))];
    const left = Math.max(Math.min(x, this.size[0] - width), 0);
    const top = Math.max(Math.min(isBelow ? y + 4 * unit : y - height - 4 * unit, this.size[1] - height), 0);
    context.fillStyle = colour;
    context.beginPath();
    context.roundRect(left, top, width, height, 4 * unit);
    context.fill();
    context.fillStyle = "#0d1117";
    context.fillText(label, left + 6 * unit, top + 14.5 * unit);
  }

  dots(points, colour) {
    const { context, unit } = this;
    context.fillStyle = colour;
    points.forEach(([x, y]) => context.fillRect(x - unit, y - unit, 2 * unit, 2 * unit));
  }

  readings(readings) {
    for (const { quad, text, confidence } of readings) {
      this.box(quad, READING, `${text}   ${Math.round(confidence * 100)}%`);
    }
  }
}

export function drawFrame(canvas, { picture, result }, camera, marked) {
  const pen = new Pen(canvas, picture, result.size);
  for (const field of camera.fields) {
    placesOf(field, camera, result).forEach((quad) => pen.box(quad, FIELD, field.name, true));
  }
  for (const match of result.matches) {
    const anchor = camera.anchors.find(({ name }) => name === match.name);
    if (anchor) pen.dots(anchor.points.map(toFrame(anchor, match)), MATCH);
    pen.box(match.quad, MATCH, `${match.name}   ${match.score.toFixed(2)}`);
  }
  pen.readings(result.readings);
  if (marked) pen.box(corners(marked), MARKED);
}

/** Draws [seconds ago, value] as steps, with a gap where there was no value. */
export function drawPast(canvas, past) {
  const [width, height] = [canvas.clientWidth, canvas.clientHeight];
  Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
  const values = past.map(([, value]) => value).filter((value) => value !== null);
  if (!values.length) return;
  const [low, high, span] = [Math.min(...values), Math.max(...values), Math.max(-past[0][0], 10)];
  const x = (seconds) => width * (1 + seconds / span);
  const y = (value) => height - 3 - (height - 6) * (high > low ? (value - low) / (high - low) : 0.5);
  const context = canvas.getContext("2d");
  context.scale(devicePixelRatio, devicePixelRatio);
  past.forEach(([seconds, value], place) => {
    if (value === null) return;
    context[place && past[place - 1][1] !== null ? "lineTo" : "moveTo"](x(seconds), y(value));
    context.lineTo(x(past[place + 1]?.[0] ?? 0), y(value));
  });
  Object.assign(context, { strokeStyle: READING, lineWidth: 1.5, lineJoin: "round" });
  context.stroke();
}
