// One person's answers or captions for a video while they edit them. It does not touch the page.

import { Answer } from "../answer.js";

export const NOT_SURE = "not-sure";
export const CAMERA = "camera";
export const CAMERA_TEXT = "camera_motion_desc";
export const STATIC = "static";

/** An answer has a part for each event, and then one for the whole video. */
export const partsOf = (content) => [...content.events, content.global_prompt];

export function inWords(value) {
  if (typeof value === "boolean") return value ? "Yes" : "No";
  return Array.isArray(value) ? value.join(", ") : value === NOT_SURE ? "Not sure" : (value ?? "–");
}

/** No model is certain, so rounding never gives 100%. */
export const percent = (chance) => `${Math.min(Math.round(chance * 100), 99)}%`;

/** Whether two answers to one question are equal, whatever the order of their moves. */
export const isSame = (one, other) => String([one].flat().toSorted()) === String([other].flat().toSorted());

/** Equal answers give equal strings, whatever the order of their keys and moves. An empty text counts as none. */
function fingerprint(content) {
  const plain = ([key, value]) => [key, Array.isArray(value) ? value.toSorted() : (value.trim?.() ?? value)];
  const given = (part) => Object.entries(part ?? {}).filter(([, value]) => value !== "");
  return JSON.stringify(partsOf(content).map((part) => given(part).map(plain).sort()));
}

/** Switches one camera move on or off. Its opposite and "static" are dropped, so the moves cannot contradict. */
export function toggled(moves, move) {
  const before = Array.isArray(moves) ? moves : [];
  const compatible = (other) => move !== STATIC && other !== STATIC && other.split("-")[0] !== move.split("-")[0];
  const after = before.includes(move) ? before.filter((other) => other !== move) : [...before.filter(compatible), move];
  return after.length ? after : undefined;
}

export class LabelAnswer extends Answer {
  /** @param {Assignment} assignment */
  constructor({ task, draft, submitted }) {
    super({ events: task.events.map(() => ({})), global_prompt: {} }, draft ?? submitted ?? task.proposal);
  }

  part(index) {
    return index === this.content.events.length ? this.content.global_prompt : this.content.events[index];
  }

  equals(other) {
    return fingerprint(this.content) === fingerprint(other);
  }

  /** A value of undefined takes an answer back. Typing is no step to undo, since a text field has its own undo. */
  setPart(index, changes, { typing = false } = {}) {
    const entries = Object.entries({ ...this.part(index), ...changes }).filter(([, value]) => value !== undefined);
    const parts = partsOf(this.content).with(index, Object.fromEntries(entries));
    this.set({ events: parts.slice(0, -1), global_prompt: parts.at(-1) }, { typing, merge: typing });
  }
}
