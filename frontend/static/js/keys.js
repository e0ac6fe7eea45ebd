// Connects keys and buttons to named actions, through a table from which the list of keys is drawn too.

import { byId, find, findAll, make } from "./dom.js";

const REPEATS = true;
/** @type {KeyTable} the keys for marking boundaries, from which the other workspaces take rows */
export const STANDARD_KEYS = {
  Watch: [
    ["play", "Play or pause", ["Space", "K"]],
    ["stepBack", "Previous frame", [","], REPEATS],
    ["stepForward", "Next frame", [".", ";"], REPEATS], // French keyboards have the point above the semicolon
    ["secondBack", "Back one second", ["←"], REPEATS],
    ["secondForward", "Forward one second", ["→"], REPEATS],
    ["toStart", "To the start", ["Home"]],
    ["toEnd", "To the end", ["End"]],
    ["slower", "Slower", ["J"]],
    ["faster", "Faster", ["L"]],
    ["playEvent", "Play this event", ["E"]],
    ["loop", "Loop around the boundary", ["R"]],
    ["mute", "Sound on or off", ["M"]],
    ["light", "Light video, for a slow connection: on or off", ["/"]],
    ["zoomIn", "Zoom in (or Ctrl+wheel)", ["+", "=", "Ctrl+↑"], REPEATS],
    ["zoomOut", "Zoom out", ["-", "Ctrl+↓"], REPEATS],
    ["zoomFit", "Show the whole video", ["F"]],
  ],
  Boundaries: [
    ["mark", "Mark a boundary: a new event starts on this frame", ["B"]],
    ["previousBoundary", "Previous boundary", ["↑"], REPEATS],
    ["nextBoundary", "Next boundary", ["↓"], REPEATS],
    ["nudgeBack", "Move the boundary a frame earlier", ["Shift+←"], REPEATS],
    ["nudgeForward", "Move the boundary a frame later", ["Shift+→"], REPEATS],
    ["remove", "Remove the boundary", ["Backspace", "Delete"]],
    ["compare", "Enlarge its before and after", ["C"]],
    ["deselect", "Select nothing", ["Esc"]],
    ["undo", "Undo", ["Ctrl+Z"], REPEATS],
    ["redo", "Redo", ["Ctrl+Shift+Z", "Ctrl+Y"], REPEATS],
    ["nextDispute", "Next mark without a majority", ["W"]],
    ["nextSuggestion", "Next suggested boundary", ["W"]],
    ["accept", "Accept the nearest suggested boundary", ["Y"]],
    ["acceptAll", "Accept the whole suggestion", ["A"]],
    ["reject", "Reject the nearest suggested boundary", ["Shift+Backspace", "Shift+Delete"]],
  ],
  Decide: [
    ["single", "Single-event", ["S"]],
    ["difficult", "Difficult", ["D"]],
    ["submit", "Submit or approve", ["Enter"]],
    ["sendBack", "Send back to the annotators", ["T"]],
    ["explain", "Approve or save with a reason", ["O"]],
    ["previous", "Back to the last video", ["P"]],
    ["skip", "Skip", ["N"]],
    ["report", "Report as unusable or sensitive", ["X"]],
    ["guidelines", "Guidelines", ["G"]],
    ["keys", "This list", ["?"]],
  ],
};

/** @type {(table: KeyTable) => KeyRow[]} */
const allRows = (table) => Object.values(table).flat();
const rowOf = (table, action) => allRows(table).find(([name]) => name === action);
export const rowsOf = (...actions) => actions.map((action) => rowOf(STANDARD_KEYS, action));

/** @returns {KeyRow[]} the player's keys, for a workspace in which no boundary can be selected */
export function watchKeys(playEventLabel = "Play from the start") {
  const labels = { playEvent: playEventLabel, loop: "Loop around the playhead" };
  return STANDARD_KEYS.Watch.map(([action, label, ...rest]) => [action, labels[action] ?? label, ...rest]);
}

export const LEAVE_KEYS = rowsOf("previous", "skip", "report", "guidelines", "keys");
/** @type {KeyRow[]} */
export const DECIDE_KEYS = [...rowsOf("undo", "redo"), ["submit", "Submit", ["Enter"]], ...LEAVE_KEYS];

const NAMED = { " ": "Space", ArrowLeft: "←", ArrowRight: "→", ArrowUp: "↑", ArrowDown: "↓", Escape: "Esc" };
const BY_POSITION = { Comma: ",", Period: ".", Minus: "-", Equal: "=", "Shift+Slash": "?" };
const APPLE = /Mac|iPad/.test(navigator.platform);

/** A key is named by the character that it types or, if that is not ASCII, by its place on a US keyboard. */
function nameOf(event) {
  const shift = event.shiftKey ? "Shift+" : "";
  let key = NAMED[event.key] ?? event.key;
  if (!NAMED[event.key] && (/[^ -~]/.test(key) || ["Dead", "Process", "Unidentified"].includes(key))) {
    key = event.code.match(/^Key(.)$/)?.[1] ?? BY_POSITION[shift + event.code] ?? BY_POSITION[event.code] ?? "";
  }
  const altGraph = event.getModifierState("AltGraph");
  if (event.altKey && !altGraph) return "";
  const control = (event.ctrlKey && !altGraph) || event.metaKey ? "Ctrl+" : "";
  if (/^[a-z]$/i.test(key)) return control + (control && shift) + key.toUpperCase();
  // Some keyboards need Shift to type a sign, so Shift counts only with keys that type nothing.
  return control + (/^[ -~]$/.test(key) ? "" : shift) + key;
}

function keyCap(key) {
  const shown = key
    .replace("Ctrl+", APPLE ? "⌘" : "Ctrl+")
    .replace("Shift+", "⇧")
    .replace("Backspace", "⌫");
  return make("kbd", { className: /^[,.;]$/.test(key) ? "dot" : "" }, shown);
}

/**
 * `enabled(name)` says whether an action may run at the moment. Rows without an action are left out.
 * @type {(table: KeyTable, actions: Actions, enabled?: (name: string) => boolean) => void}
 */
export function bindKeys(table, actions, enabled = () => true) {
  const rows = allRows(table).filter(([action]) => actions[action]);
  const byKey = new Map(rows.flatMap(([action, , keys, repeats]) => keys.map((key) => [key, { action, repeats }])));
  const run = (action, event) => enabled(action) && actions[action](event);
  document.addEventListener("keydown", (event) => {
    // Digits are named by their place, since what they type with Shift differs from keyboard to keyboard.
    const digit = !event.ctrlKey && !event.metaKey && !event.altKey && event.code.match(/^Digit(\d)$/)?.[1];
    const name = nameOf(event);
    const found = byKey.get(digit) ?? byKey.get(event.shiftKey ? `Shift+${name}` : name) ?? byKey.get(name);
    if (!found) return;
    const dialog = find("dialog", "[open]");
    if (dialog) return dialog.dataset.openedBy === found.action && !event.repeat && dialog.close();
    // A dialog that has just closed keeps the focus until the next paint, and must not swallow keys meanwhile.
    const focused = event.target.closest("dialog") ? document.body : event.target;
    if (focused.closest("input, textarea, select")) return;
    const activates = ["Enter", " "].includes(event.key) && !event.ctrlKey && !event.metaKey;
    if (activates && focused.closest("button, a, summary")) return;
    event.preventDefault();
    if (found.repeats || !event.repeat) run(found.action, event);
  });

  for (const button of findAll("[data-action]")) {
    const [action, label, keys] = rowOf(table, button.dataset.action);
    button.append(keyCap(keys[0]));
    button.title = label;
    if (button.querySelector("svg")) button.ariaLabel = label;
    button.addEventListener("click", (event) => run(action, event));
  }
  for (const place of findAll("[data-key-of]")) place.append(keyCap(rowOf(table, place.dataset.keyOf)[2][0]));
  // A clicked button must not keep the focus, or Space would press it again instead of playing.
  document.addEventListener("mousedown", (event) => {
    if (!event.target.closest("main button") || event.target.closest("dialog")) return;
    event.preventDefault();
    if (document.activeElement.matches("input")) document.activeElement.blur();
  });

  for (const [title, group] of Object.entries(table)) {
    const lines = group
      .filter(([action, label]) => actions[action] && label)
      .flatMap(([, label, keys]) => [make("dt", {}, ...keys.map(keyCap)), make("dd", {}, label)]);
    if (lines.length) byId("key-list")?.append(make("section", {}, make("h3", {}, title), make("dl", {}, ...lines)));
  }
}
