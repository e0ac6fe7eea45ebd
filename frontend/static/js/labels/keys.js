// The keys of the workspaces for questions and captions.

import { rowsOf } from "../keys.js";

// Two rows of keys, laid out like the cards. Each column is a pair of look-alikes.
export const AXIS_KEYS = { pan: "Q", tilt: "W", roll: "E", zoom: "R", truck: "A", pedestal: "S", arc: "D", dolly: "F" };
export const QUESTION_KEYS = [..."1234567890OB[]"];
export const FOCUS_KEY = "V";

/** @returns {KeyRow} */
function axisKey([axis, key], index) {
  return [axis, `${axis[0].toUpperCase()}${axis.slice(1)}${index ? "" : "; again, or with ⇧, the other way"}`, [key]];
}
/** @returns {KeyRow} */
function questionKey(key, index) {
  return [`question${key}`, index ? "" : "A question's key: yes or no; with ⇧, not sure", [key]];
}

/** @type {KeyTable} */
export const KEYS = {
  Watch: [
    ...rowsOf("play", "stepBack", "stepForward", "slower", "faster", "mute", "light"),
    ["watchBefore", "Watch the event before, once", ["←"]],
    ["watchAfter", "Watch the event after, once", ["→"]],
    ["watchAll", "Watch the whole video, once", ["H"]],
    ["previousEvent", "Go to the previous event", ["↑"]],
    ["nextEvent", "Go to the next event", ["↓"]],
  ],
  Answer: [
    ["static", "The camera is static", ["Z"]],
    ...Object.entries(AXIS_KEYS).map(axisKey),
    ["unsure", "Not sure about the camera", ["U"]],
    ["moves", "Show the camera moves", ["I"]],
    ...[...QUESTION_KEYS, FOCUS_KEY].map(questionKey),
    ["copy", "Same as the previous event", ["C"]],
    ["accept", "Accept the model's suggestion", ["Y"]],
    ["acceptOther", "Accept it with the other of two moves that look alike", ["Shift+Y"]],
    ["reject", "Reject the first open suggestion", ["Backspace", "Shift+Backspace", "Delete"]],
    ["adopt", "Take the next person's answers", ["Y"]],
    ["write", "Write; Esc leaves the field", ["T"]],
  ],
  Decide: [
    ...rowsOf("undo", "redo"),
    ["submit", "Go on, or submit", ["Enter", "Ctrl+Enter"]],
    ...rowsOf("previous", "skip"),
    ["report", "Report wrong boundaries or sensitive content", ["X"]],
    ...rowsOf("guidelines", "keys"),
  ],
};
