// A video's boundaries and verdict, as the timeline shows and edits them. It does not touch the page.

import { Answer } from "../answer.js";
import { listenUntil } from "../dom.js";
import { clamp, countUpTo } from "./frames.js";

export const MULTI = "multi-event";

function without(frames, others) {
  const known = new Set(others);
  return frames.filter((frame) => !known.has(frame));
}

/**
 * The suggested boundaries that are still open, and not rejected. A boundary stands for the nearest suggested one within δ.
 * @param {Scene} scene
 */
export function openSuggestions(scene, boundaries = scene.segmentation.boundaries) {
  const { suggestion, rejections, clip, toleranceUs } = scene;
  const frames = suggestion?.boundaries ?? [];
  const taken = new Set();
  for (const boundary of frames.length ? boundaries : []) {
    const distanceUs = (index) => Math.abs(clip.frames.start(frames[index]) - clip.frames.start(boundary));
    const after = countUpTo(frames, boundary);
    const neighbours = [after - 1, after].filter((index) => index in frames);
    const [nearest] = neighbours.sort((a, b) => distanceUs(a) - distanceUs(b));
    if (distanceUs(nearest) <= toleranceUs) taken.add(nearest);
  }
  const all = frames.map((frame, index) => ({ frame, confidence: suggestion.confidences[index] }));
  return all.filter((one, index) => !taken.has(index) && !rejections.has(one));
}

export class Segmentation extends Answer {
  selected = null; // the selected boundary's frame
  changed = []; // the boundaries that the last edit added or, if it added none, those that it removed

  /** `more` has the first values of any fields that a subclass adds. */
  constructor(frameCount, saved, more = {}) {
    super({ verdict: null, boundaries: [], ...more }, saved);
    this.frameCount = frameCount;
    listenUntil()(this, "edit", ({ detail: { before, restored } }) => {
      const added = without(this.boundaries, before.boundaries);
      this.changed = added.length ? added : without(before.boundaries, this.boundaries);
      if (restored) this.selected = added[0] ?? null;
    });
  }

  /** @returns {number[]} */
  get boundaries() {
    return this.content.boundaries;
  }

  /** Event `index` runs from `first` up to, but not including, `end`. */
  event(index) {
    return { index, first: this.boundaries[index - 1] ?? 0, end: this.boundaries[index] ?? this.frameCount };
  }

  eventAt(frame) {
    return this.event(countUpTo(this.boundaries, frame));
  }

  select(frame) {
    if (frame === this.selected) return;
    this.selected = frame;
    this.dispatchEvent(new Event("change"));
  }

  set(changes) {
    this.select(null);
    super.set(changes);
  }

  /** Says whether a boundary can be at this frame. */
  add(frame) {
    if (frame < 1 || frame >= this.frameCount) return false;
    const boundaries = [...new Set([...this.boundaries, frame])].sort((a, b) => a - b);
    this.#show(boundaries, frame);
    this.commit();
    return true;
  }

  remove(frame) {
    this.#show(without(this.boundaries, [frame]), null);
    this.commit();
  }

  /** Moves the selected boundary as far towards `frame` as its neighbours allow. `commit` ends the move. */
  move(frame) {
    const index = this.boundaries.indexOf(this.selected);
    const reached = clamp(frame, this.event(index).first + 1, this.event(index + 1).end - 1);
    this.#show(this.boundaries.with(index, reached), reached);
  }

  #show(boundaries, selected) {
    const otherwise = this.content.verdict === MULTI ? null : this.content.verdict;
    this.selected = selected;
    this.preview({ verdict: boundaries.length ? MULTI : otherwise, boundaries });
  }
}
