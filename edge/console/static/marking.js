// Boxes on the held picture: drag a corner to size one, its inside to move it, or elsewhere to draw it anew.

import { contains, corners, distance, middleOf, quadOf, regionAround } from "./geometry.js";
import { redraw, shown } from "./live.js";
import { byId, pointerIn } from "./page.js";

const LEAST_SIDE = 6; // px of the frame; a smaller box is a tap
const REACH = 18; // px of the screen, around a corner
const view = byId("view");

/** Returns what a drag from this point of the frame makes of a box. */
function dragFrom(point, marks) {
  const [{ space, active }, start] = [marks, marks.space.back(point)];
  if (active?.region) {
    const quad = quadOf(active.region, space);
    const reach = (REACH * shown.held.result.size[0]) / view.clientWidth;
    const corner = quad.findIndex((one) => distance(one, point) < Math.min(reach, distance(middleOf(quad), point)));
    if (corner >= 0) {
      const [grabbed, fixed] = [corner, (corner + 2) % 4].map((place) => corners(active.region)[place]);
      return (end) => regionAround([fixed, grabbed.map((at, axis) => at + end[axis] - start[axis])]);
    }
  }
  const area = ({ region }) => region[2] * region[3];
  const [inner] = marks.boxes.filter(({ region }) => region && contains(region, start)).sort((a, b) => area(a) - area(b));
  if (!inner) return (end) => regionAround([start, end]);
  marks.active = inner;
  const [x, y, ...size] = inner.region;
  return (end) => [Math.round(x + end[0] - start[0]), Math.round(y + end[1] - start[1]), ...size];
}

view.onpointerdown = (down) => {
  const { held, marks } = shown;
  if (!held || !marks?.space || !down.isPrimary) return;
  const at = (event) => pointerIn(view, event, held.result.size);
  if (marks.onTap) return marks.onTap(at(down));
  if (!marks.active) return;
  const drag = dragFrom(at(down), marks);
  view.setPointerCapture(down.pointerId);
  view.onpointermove = (move) => {
    const region = move.isPrimary && drag(marks.space.back(at(move)));
    if (region && Math.min(region[2], region[3]) >= LEAST_SIDE) marks.active.region = region;
    marks.onChange?.();
    redraw();
  };
  view.onlostpointercapture = () => (view.onpointermove = null);
  redraw();
};
