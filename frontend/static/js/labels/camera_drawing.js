// Draws a camera's path and turn, with a marker that follows the video.

import { make } from "../dom.js";
import { ahead, pathInWords, placeAt, viewsOf } from "./camera_path.js";

const TITLES = { above: "From above", side: "From the side", behind: "From behind" };
const SIGHT = 46; // the length of a field of view, in pixels
const SMALLEST = { above: [100, 80], side: [70, 62], behind: [70, 62] };
const MARGIN = 12; // leaves room for the camera itself
const BODY = "M-11 -4.5h9v3l4 -2.5v8l-4 -2.5v3h-9z"; // a camera that points to the right
const FRAME = "M-19 -12h38v24h-38z";

function shape(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

const line = (points) => `M${points.map(({ x, y }) => `${x.toFixed(1)} ${y.toFixed(1)}`).join("L")}`;
const turned = ({ x, y, heading }) => `translate(${x.toFixed(1)} ${y.toFixed(1)}) rotate(${heading.toFixed(1)})`;
const fieldOf = (place) => [place, ...[-1, -0.5, 0, 0.5, 1].map((side) => ahead(place, SIGHT, side * place.spread))];

/** A line with a head at its end, which points along the last stretch that is long enough to have a direction. */
function arrow(points) {
  const tip = points.at(-1);
  const from = points.findLast(({ x, y }) => Math.hypot(tip.x - x, tip.y - y) > 4);
  if (!from) return "";
  const back = { ...tip, heading: (Math.atan2(from.y - tip.y, from.x - tip.x) * 180) / Math.PI };
  return shape("path", { class: "arrow", d: line(points) + line([ahead(back, 6, -32), tip, ahead(back, 6, 32)]) });
}

/** Gives the drawing of one view, and a function that puts its marker at a place. */
function drawView({ name, places, travels, turns }) {
  const isFrame = name === "behind";
  function camera(className, first) {
    const [field, body] = [shape("path", { class: "field" }), shape("path", { class: "body", d: BODY })];
    const move = (place) => {
      field.setAttribute("d", isFrame ? FRAME : `${line(fieldOf(place))}z`);
      (isFrame ? field : body).setAttribute("transform", turned(place));
    };
    move(first);
    return { element: shape("g", { class: className }, field, isFrame ? "" : body), move };
  }
  // The turn is drawn around one spot, or a truck to the right would drag the arrow of a pan to the left along.
  const turning = places.map(({ heading }) => ({ ...places.at(-1), heading }));
  const turn = turning.map((place) => (isFrame ? ahead(place, 27, -90) : ahead(place, SIGHT + 7)));
  const points = isFrame ? [...turn, { x: 0, y: 18 }] : [...places.flatMap(fieldOf), ...turn];
  const [[left, width], [top, height]] = ["x", "y"].map((axis, index) => {
    const [least, most] = [Math.min, Math.max].map((extreme) => extreme(...points.map((point) => point[axis])));
    const size = Math.max(most - least + 2 * MARGIN, SMALLEST[name][index]);
    return [(least + most - size) / 2, size];
  });
  const marker = camera("now", places[0]);
  const svg = shape(
    "svg",
    { viewBox: `${left} ${top} ${width} ${height}` },
    camera("start", places[0]).element,
    camera("end", places.at(-1)).element,
    marker.element,
    travels ? arrow(places) : "",
    turns ? arrow(turn) : "",
  );
  return { figure: make("figure", { className: name }, make("figcaption", {}, TITLES[name]), svg), marker };
}

/**
 * Fills `element`, and gives a function that shows the moment after a share of the event, or no moment for null.
 * @type {(element: HTMLElement, evidence: CameraEvidence | null) => (share: number | null) => void}
 */
export function drawPath(element, evidence) {
  const views = (evidence ? viewsOf(evidence) : []).map((view) => ({ ...view, ...drawView(view) }));
  element.replaceChildren(...views.map(({ figure }) => figure));
  element.ariaLabel = views.length ? pathInWords(evidence) : "";
  element.title = views.length ? `${element.ariaLabel} Small moves are drawn larger than they are.` : "";
  element.hidden = !views.length;
  return (share) => {
    element.classList.toggle("elsewhere", share === null);
    if (share !== null) for (const { marker, places } of views) marker.move(placeAt(places, share));
  };
}
