// Regions, and the way between the picture that an anchor was taught from and the frame.

export function corners([x, y, width, height]) {
  const [left, top] = [x - 0.5, y - 0.5];
  return [[left, top], [left + width, top], [left + width, top + height], [left, top + height]];
}

export function regionAround(points) {
  const [xs, ys] = [0, 1].map((axis) => points.map((point) => point[axis]));
  const [left, top] = [Math.min(...xs), Math.min(...ys)];
  return [left, top, Math.max(...xs) - left, Math.max(...ys) - top].map(Math.round);
}

/** Returns the homography, row by row, that takes the unit square to a quad. */
function fromSquare([[x0, y0], [x1, y1], [x2, y2], [x3, y3]]) {
  const [sx, sy] = [x0 - x1 + x2 - x3, y0 - y1 + y2 - y3];
  const area = (x1 - x2) * (y3 - y2) - (x3 - x2) * (y1 - y2);
  const g = (sx * (y3 - y2) - sy * (x3 - x2)) / area;
  const h = (sy * (x1 - x2) - sx * (y1 - y2)) / area;
  return [x1 - x0 + g * x1, x3 - x0 + h * x3, x0, y1 - y0 + g * y1, y3 - y0 + h * y3, y0, g, h, 1];
}

function inverse([a, b, c, d, e, f, g, h, i]) {
  return [e * i - f * h, c * h - b * i, b * f - c * e, f * g - d * i, a * i - c * g, c * d - a * f, d * h - e * g, b * g - a * h, a * e - b * d];
}

function applied([a, b, c, d, e, f, g, h, i], [x, y]) {
  const depth = g * x + h * y + i;
  return [(a * x + b * y + c) / depth, (d * x + e * y + f) / depth];
}

function between(from, to) {
  const [back, forth] = [inverse(fromSquare(from)), fromSquare(to)];
  return (point) => applied(forth, applied(back, point));
}

export const toFrame = (anchor, match) => between(corners(anchor.region), match.quad);

/** Returns a region of the frame as it lies in the anchor's own picture: same middle, same size. */
export function asTaught([x, y, width, height], anchor, match) {
  const middle = between(match.quad, corners(anchor.region))([x + width / 2, y + height / 2]);
  const isOnItsSide = Math.abs(Math.sin((match.angle * Math.PI) / 180)) > Math.SQRT1_2;
  const [across, down] = (isOnItsSide ? [height, width] : [width, height]).map((side) => side / match.scale);
  return [middle[0] - across / 2, middle[1] - down / 2, across, down].map(Math.round);
}

/** Returns the quads in which a field is read in this frame. */
export function placesOf(field, camera, result) {
  if (!field.region) return [];
  if (!field.anchor) return [corners(field.region)];
  const anchor = camera.anchors.find(({ name }) => name === field.anchor);
  const matches = result.matches.filter(({ name }) => name === field.anchor);
  return matches.map((match) => corners(field.region).map(toFrame(anchor, match)));
}
