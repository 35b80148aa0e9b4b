// Where each district lies, worked out from the borders alone, so that any edition has a map.

const STARTS = 10;
const SWEEPS = 200;

/** The same numbers from 0 to 1 every time, so that a map never changes. */
export function seeded(seed) {
  let state = seed;
  return () => {
    state = (state * 48271 + 11) % 2147483647;
    return state / 2147483647;
  };
}

/** `neighbours` has a list of indexes for each district. Return a point for each, with neighbours about 1 apart. */
export function place(neighbours) {
  const distances = borderDistances(neighbours);
  const random = seeded(1666);
  const tries = Array.from({ length: STARTS }, () => relaxed(distances, random));
  const stresses = tries.map((points) => stress(points, distances));
  return levelled(tries[stresses.indexOf(Math.min(...stresses))]);
}

export const distance = ([x1, y1], [x2, y2]) => Math.hypot(x1 - x2, y1 - y2);

/** The fewest borders between each two. Islands are taken to be not far apart, to keep the city small. */
function borderDistances(neighbours) {
  const rows = neighbours.map((_, start) => {
    const found = new Map([[start, 0]]);
    for (const [at, steps] of found)
      for (const next of neighbours[at]) if (!found.has(next)) found.set(next, steps + 1);
    return found;
  });
  const widest = Math.max(...rows.flatMap((found) => [...found.values()]));
  return rows.map((found) => neighbours.map((_, end) => found.get(end) ?? 1 + widest / 2));
}

/** Stress majorisation: each point in turn goes to the weighted mean of where the others would have it. */
function relaxed(distances, random) {
  const points = distances.map(() => [random(), random()]);
  for (let sweep = 0; sweep < SWEEPS; sweep++) {
    points.forEach((point, at) => {
      let [x, y, total] = [0, 0, 0];
      points.forEach((other, place) => {
        if (place === at) return;
        const weight = distances[at][place] ** -2;
        const stretch = distances[at][place] / (distance(point, other) || 1);
        x += weight * (other[0] + stretch * (point[0] - other[0]));
        y += weight * (other[1] + stretch * (point[1] - other[1]));
        total += weight;
      });
      points[at] = [x / total, y / total];
    });
  }
  return points;
}

function stress(points, distances) {
  const error = (one, other) => (distance(points[one], points[other]) / distances[one][other] - 1) ** 2;
  return points.reduce(
    (sum, _, one) => sum + points.slice(0, one).reduce((part, _, other) => part + error(one, other), 0),
    0,
  );
}

/** Turn the map so that its longest way runs from left to right. */
function levelled(points) {
  const pairs = points.flatMap((one, at) => points.slice(0, at).map((other) => [one, other]));
  const widest = Math.max(...pairs.map((pair) => distance(...pair)));
  const [[x1, y1], [x2, y2]] = pairs.find((pair) => distance(...pair) > widest - 0.01);
  const angle = Math.atan2(y2 - y1, x2 - x1);
  const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
  return points.map(([x, y]) => [x * cos + y * sin, y * cos - x * sin]);
}

/** Draw the outskirts away from the middle, by raising each point's distance from it to a power. */
export function fanned(points, power) {
  const middle = [0, 1].map((axis) => points.reduce((sum, point) => sum + point[axis], 0) / points.length);
  const moved = points.map((point) =>
    point.map((value, axis) => (value - middle[axis]) * distance(point, middle) ** (power - 1)),
  );
  const gaps = moved.map((one) =>
    Math.min(...moved.filter((other) => other !== one).map((other) => distance(one, other))),
  );
  // The crowded districts set the scale, so that each has room for its name.
  const unit = gaps.toSorted((one, other) => one - other)[Math.floor(gaps.length / 5)] || 1;
  return moved.map(([x, y]) => [x / unit, y / unit]);
}
