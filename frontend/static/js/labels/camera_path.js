// Turns a camera's path into the views that are drawn of it, and into words. It does not touch the page.

const HALF_ANGLE = 24; // of the field of view at the start, in degrees; the real lens is not known
const PIXELS_PER_DEPTH = 60;
// A slow move would be too small to see, so a move that is named is drawn at least this large. Others stay to scale.
const LEAST = { travel: 40, turn: 24, zoom: 1.6 };
const MOST_TRAVEL = 80;

const radians = (degrees) => (degrees * Math.PI) / 180;
const axisOf = (move) => move.split("-")[0];
const largest = (values) => values.reduce((most, value) => (Math.abs(value) > Math.abs(most) ? value : most), 0);

/** The factor by which the largest of `values` reaches `least`. It never shrinks them. */
function gain(values, least) {
  const most = Math.abs(largest(values));
  return most ? Math.max(least / most, 1) : 1;
}

/**
 * The views that an event needs: always from above, from the side if the camera rises or tilts, and from behind if it
 * rolls. Each place is in pixels, with `heading` and `spread` in degrees. A heading of 0 points to the right.
 * @type {(evidence: CameraEvidence) => CameraView[]}
 */
export function viewsOf({ moves, path }) {
  if (path.length < 2) return [];
  const named = (...axes) => moves.some((move) => axes.includes(axisOf(move)));
  const angles = (axis, shown) => {
    const values = path.map((pose) => pose[axis]);
    const factor = shown ? gain(values, LEAST.turn) : 1;
    return values.map((value) => value * factor);
  };
  const reach = largest(path.map(({ x, y, z }) => Math.hypot(x, y, z)));
  const travels = named("dolly", "truck", "pedestal", "arc");
  const scale = Math.min(
    PIXELS_PER_DEPTH * (travels ? gain([reach * PIXELS_PER_DEPTH], LEAST.travel) : 1),
    MOST_TRAVEL / reach,
  );
  const zooms = path.map(({ zoom }) => Math.log(zoom));
  const zoomGain = named("zoom") ? gain(zooms, Math.log(LEAST.zoom)) : 1;
  const spreads = zooms.map(
    (zoom) => Math.atan(Math.tan(radians(HALF_ANGLE)) / Math.exp(zoom * zoomGain)) / radians(1),
  );
  const [pans, tilts] = [angles("pan", named("pan", "arc")), angles("tilt", named("tilt"))];

  const places = (place) => path.map((pose, index) => ({ ...place(pose, index), spread: spreads[index] }));
  const above = places(({ x, z }, index) => ({ x: x * scale, y: -z * scale, heading: pans[index] - 90 }));
  const side = places(({ y, z }, index) => ({ x: z * scale, y: y * scale, heading: -tilts[index] }));
  const behind = angles("roll", true).map((heading) => ({ x: 0, y: 0, heading, spread: 0 }));
  const views = [
    { name: "above", places: above, travels: named("dolly", "truck", "arc"), turns: named("pan") },
    named("pedestal", "tilt") && {
      name: "side",
      places: side,
      travels: named("pedestal", "dolly"),
      turns: named("tilt"),
    },
    named("roll") && { name: "behind", places: behind, travels: false, turns: true },
  ];
  return views.filter(Boolean);
}

/**
 * Where the camera is after `share` of the event, from 0 to 1.
 * @type {(places: Place[], share: number) => Place}
 */
export function placeAt(places, share) {
  const at = share * (places.length - 1);
  const index = Math.min(Math.floor(at), places.length - 2);
  const between = (key) => places[index][key] + (places[index + 1][key] - places[index][key]) * (at - index);
  return { x: between("x"), y: between("y"), heading: between("heading"), spread: between("spread") };
}

/** The point that lies `distance` ahead of a place, or `offset` degrees to the right of that. */
export function ahead({ x, y, heading }, distance, offset = 0) {
  return {
    x: x + distance * Math.cos(radians(heading + offset)),
    y: y + distance * Math.sin(radians(heading + offset)),
  };
}

const WORDS = {
  dolly: { in: "moves forward", out: "moves back" },
  truck: { left: "moves to the left", right: "moves to the right" },
  pedestal: { up: "rises", down: "sinks" },
  arc: { left: "circles to the left around its subject", right: "circles to the right around its subject" },
  pan: { left: "turns to the left", right: "turns to the right" },
  tilt: { up: "turns upwards", down: "turns downwards" },
  roll: { cw: "rolls clockwise", ccw: "rolls anticlockwise" },
  zoom: { in: "narrows its view", out: "widens its view" },
};

/** How far a turn or a zoom went, as in "12°". A distance has no unit that a picture can give, so it has none. */
export function amountOf(move, path) {
  const axis = axisOf(move);
  if (path.length < 2 || !(axis in path[0])) return "";
  if (axis === "zoom") return `${Math.exp(Math.abs(largest(path.map(({ zoom }) => Math.log(zoom))))).toFixed(2)}×`;
  return `${Math.max(Math.round(Math.abs(largest(path.map((pose) => pose[axis])))), 1)}°`;
}

/** The drawing's text alternative. */
export function pathInWords({ moves, path }) {
  const parts = moves.map((move) => {
    const [[axis, way], amount] = [move.split("-"), amountOf(move, path)];
    return `${WORDS[axis]?.[way] ?? "stays where it is"}${amount && ` by ${amount}`}`;
  });
  return `The camera ${new Intl.ListFormat("en-GB").format(parts)}.`;
}

/** Says which moves the picture cannot tell apart, or nothing if there are none. */
export function doubtInWords(alternatives) {
  const one = (move) => `${axisOf(move) === "arc" ? "an" : "a"} ${axisOf(move)}`;
  const pairs = new Set(alternatives.map(([move, other]) => `${one(move)} from ${one(other)}`));
  return pairs.size ? `This picture cannot tell ${[...pairs].join(", or ")}.` : "";
}

/** The moves with each doubtful one replaced by its look-alike, or null if none is in doubt. */
export function otherReading({ moves, alternatives }) {
  if (!alternatives.length) return null;
  const others = new Map(alternatives.toReversed());
  const swapped = moves.map((move) => others.get(move) ?? move);
  // An answer has one direction on each axis, so a look-alike takes the place of any other move on its own.
  const fits = (move) =>
    !moves.includes(move) || swapped.every((other) => other === move || axisOf(other) !== axisOf(move));
  return [...new Set(swapped.filter(fits))];
}
