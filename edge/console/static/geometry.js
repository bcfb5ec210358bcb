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

const same = (point) => point;
export const middleOf = (quad) => [0, 1].map((axis) => (quad[0][axis] + quad[2][axis]) / 2);
export const distance = ([x, y], [otherX, otherY]) => Math.hypot(x - otherX, y - otherY);
export const contains = ([x, y, width, height], [px, py]) => px >= x && px <= x + width && py >= y && py <= y + height;

/** A space holds regions. `forth` takes its points to the frame, and `back` takes the frame's to it. */
export const FRAME = { forth: same, back: same };
export const quadOf = (region, space) => corners(region).map(space.forth);

/** Returns a space for each place where an anchor is found. */
export function spacesOf(anchorName, outlines, result) {
  if (!anchorName) return [FRAME];
  const outline = outlines.find(({ name }) => name === anchorName);
  const matches = outline ? result.matches.filter(({ name }) => name === anchorName) : [];
  return matches.map(({ quad }) => ({ forth: between(corners(outline.region), quad), back: between(quad, corners(outline.region)), middle: middleOf(quad) }));
}

/** Returns a region of one space in another, with the same middle and size in the frame. */
export function carried(region, from, to) {
  const quad = quadOf(region, from).map(to.back);
  const [[x, y], sides] = [middleOf(quad), [distance(quad[0], quad[1]), distance(quad[0], quad[3])]];
  const isOnItsSide = Math.abs(quad[1][1] - quad[0][1]) > Math.abs(quad[1][0] - quad[0][0]);
  const [across, down] = isOnItsSide ? sides.reverse() : sides;
  return [x + 0.5 - across / 2, y + 0.5 - down / 2, across, down].map(Math.round);
}
