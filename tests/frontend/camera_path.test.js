// The drawing of a camera's path points the way that its moves say.

import assert from "node:assert/strict";
import { test } from "node:test";
import {
  doubtInWords,
  otherReading,
  pathInWords,
  placeAt,
  viewsOf,
} from "../../frontend/static/js/labels/camera_path.js";
import { seeded } from "./support.js";

const START = { x: 0, y: 0, z: 0, pan: 0, tilt: 0, roll: 0, zoom: 1 };
const filmed = (moves, end, alternatives = []) => ({
  moves,
  alternatives,
  confidences: {},
  path: [START, { ...START, ...end }],
});
const change = ({ places }, key) => places.at(-1)[key] - places[0][key];

// On a screen, y grows downwards and a heading grows clockwise.
for (const [move, end, name, key, least] of [
  ["truck-right", { x: 0.01 }, "above", "x", 30],
  ["dolly-in", { z: 0.01 }, "above", "y", -30],
  ["pedestal-up", { y: -0.01 }, "side", "y", -30],
  ["pan-left", { pan: -2 }, "above", "heading", -20],
  ["tilt-up", { tilt: 2 }, "side", "heading", -20],
  ["roll-cw", { roll: 2 }, "behind", "heading", 20],
  ["zoom-in", { zoom: 1.03 }, "above", "spread", -5],
]) {
  test(`a slow ${move} is drawn the right way, and large enough to see`, () => {
    const views = viewsOf(filmed([move], end));
    assert.deepEqual(
      views.map((view) => view.name),
      [...new Set(["above", name])],
    );
    assert.ok(change(views.at(-1), key) / least > 1);
  });
}

test("the shake of a static camera is not enlarged", () => {
  const [above, ...others] = viewsOf(filmed(["static"], { x: 0.004, pan: 0.3, tilt: 0.3, zoom: 1.002 }));
  assert.deepEqual(others, []);
  for (const key of ["x", "y", "heading", "spread"]) assert.ok(Math.abs(change(above, key)) < 0.5);
});

test("any path gives places that can be drawn, at any moment", () => {
  const draw = seeded(16);
  const size = () => (draw(3) - 1) * 10 ** (draw(7) - 4);
  for (let round = 0; round < 300; round++) {
    const moves = ["arc-left", "pedestal-up", "tilt-up", "roll-cw", "zoom-in"].filter(() => draw(2));
    const end = { x: size(), y: size(), z: size(), pan: size(), tilt: size(), roll: size(), zoom: 2 ** (draw(5) - 2) };
    for (const { places } of viewsOf(filmed(moves, end))) {
      const place = placeAt(places, draw(11) / 10);
      assert.ok(Object.values(place).every(Number.isFinite) && Math.hypot(place.x, place.y) < 81);
    }
  }
  assert.deepEqual(viewsOf({ ...filmed(["pan-left"], {}), path: [] }), []);
});

test("the drawing and its doubts are put into words", () => {
  const evidence = filmed(["truck-right", "pan-left", "zoom-out"], { x: 0.2, pan: -12.4, zoom: 0.8 });
  const words = "The camera moves to the right, turns to the left by 12° and widens its view by 1.25×.";
  assert.equal(pathInWords(evidence), words);
  assert.equal(pathInWords(filmed(["static"], {})), "The camera stays where it is.");
  assert.match(doubtInWords([["truck-left", "arc-left"]]), /cannot tell a truck from an arc\./);
  assert.equal(doubtInWords([]), "");
});

test("the other reading swaps each doubtful move, and never contradicts itself", () => {
  const other = (moves, ...alternatives) => otherReading(filmed(moves, {}, alternatives));
  assert.equal(other(["pan-left"]), null);
  assert.deepEqual(other(["pan-left", "roll-cw"], ["pan-left", "truck-left"]), ["truck-left", "roll-cw"]);
  assert.deepEqual(other(["truck-left", "pan-left"], ["pan-left", "truck-left"]), ["truck-left"]);
  assert.deepEqual(other(["truck-right", "pan-left"], ["pan-left", "truck-left"]), ["truck-left"]);
});
