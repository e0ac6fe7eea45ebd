// One clip on the triage screen: its picture, its filmstrip with the playhead, and its marks in the grid.

import { byId, find, paint, showName } from "../dom.js";
import { SHORTEST_LOOK_MS } from "../presses.js";
import { clamp, clock, SECOND } from "../timeline/frames.js";
import { Preview } from "./preview.js";
import { VERDICT_NAMES } from "./verdicts.js";
import { neededInGridMs, speedFor, Watched } from "./watching.js";

const LEAST_IN_VIEW = 0.75;
const STEPS = 20;

export const speedText = (speed) => `${Number(speed.toFixed(speed < 10 ? 1 : 0))}×`;

/** Writes only a change, because this runs for every frame of the screen. */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

export class Card {
  /** Its place on the screen, or null while it waits or has been decided. */
  place = null;
  seen = false;
  #inGrid = false;
  #inView = false;
  #scrubbing = false;
  #watched = new Watched();
  #observers;

  /** @param {TriageEntry} entry */
  constructor(entry) {
    const { video } = entry.assignment;
    this.entry = entry;
    const template = /** @type {HTMLTemplateElement} */ (byId("clip-template"));
    this.element = document.importNode(find("figure", "", template.content), true);
    Object.assign(this.element, { inert: true, ariaLabel: video.name }).dataset.id = String(entry.assignment.id);
    showName(this.#part("name"), video.name, video.folder);
    const picture = find("video", "", this.element);
    this.preview = new Preview(video, picture);
    // After a pause and a seek, Chromium may go on showing the frame that it last played, so a canvas covers it.
    const still = find("canvas", ".still", this.element);
    picture.addEventListener("seeked", () => {
      still.hidden = !picture.paused;
      if (picture.paused) paint(still, picture);
    });
    picture.addEventListener("play", () => (still.hidden = true));
    this.preview.addEventListener("filmstrip", () => this.#drawFilmstrip());

    const onView = (changes) => (this.#inView = changes.at(-1).intersectionRatio >= LEAST_IN_VIEW);
    this.#observers = [
      new IntersectionObserver(onView, { threshold: LEAST_IN_VIEW }),
      new ResizeObserver(() => this.#drawFilmstrip()),
    ];
    for (const observer of this.#observers) observer.observe(picture);
    this.#listenForScrubbing(this.#part("filmstrip"));
    byId("clips").append(this.element);
  }

  /** What was seen of it counts only for as long as it stays in one place. */
  put(place, inGrid) {
    const { element, entry } = this;
    if (place !== this.place || inGrid !== this.#inGrid) {
      [this.place, this.#inGrid, this.#watched] = [place, inGrid, new Watched()];
      this.seen = this.#scrubbing = false;
      element.inert = place === null;
      if (place === null) {
        delete element.dataset.place;
        this.preview.run(false);
      } else element.dataset.place = String(place);
    }
    if (place === null) return;
    element.dataset.verdict = (inGrid ? entry.mark : entry.verdict) ?? "";
    const earlier = entry.verdict ? `Taken back: ${VERDICT_NAMES[entry.verdict]}` : "";
    this.#part("badge").textContent = inGrid ? (VERDICT_NAMES[entry.mark] ?? "") : earlier;
    for (const [mark, prefix] of Object.entries({ keep: "", difficult: "⇧" })) {
      const button = find("button", `[data-mark=${mark}]`, element);
      button.ariaPressed = String(entry.mark === mark);
      button.lastElementChild.textContent = `${prefix}${place + 1}`;
    }
  }

  /** `visible` is false in a hidden tab and behind a dialog. */
  update(nowMs, { visible, paused, pace }) {
    const { preview } = this;
    preview.wantedSpeed = speedFor(preview.durationS, pace);
    const onScreen = this.place !== null && visible && this.#inView;
    const heldStill = paused || this.#scrubbing;
    preview.run(onScreen && !heldStill);
    if (this.place === null) return;

    // A person who has stopped the only clip on the screen is looking at it.
    const position = heldStill && !this.#inGrid ? nowMs : preview.positionS;
    this.#watched.sample(nowMs, onScreen && preview.hasPicture ? position : null);
    const needsPass = this.#inGrid && !this.entry.verdict;
    const share = this.#watched.ms / (needsPass ? neededInGridMs(preview.durationS, preview.speed) : SHORTEST_LOOK_MS);
    this.seen ||= share >= 1;
    this.#describe(share);
  }

  step(direction) {
    const { durationS, positionS } = this.preview;
    this.#seek(positionS / durationS + direction / STEPS);
  }

  dispose() {
    for (const observer of this.#observers) observer.disconnect();
    this.preview.stop();
    this.element.remove();
  }

  /** @returns {HTMLElement} */
  #part(name) {
    return this.element.querySelector(`.${name}`);
  }

  #describe(seenShare) {
    const { failed, positionS, durationS, speed } = this.preview;
    const state = this.seen
      ? "seen"
      : failed
        ? "failed"
        : this.#watched.ms || this.preview.hasPicture
          ? "unseen"
          : "loading";
    if (this.element.dataset.state !== state) this.element.dataset.state = state;
    this.#part("playhead").style.translate = `${100 * Math.min(positionS / durationS, 1)}%`;
    if (!this.seen) this.#part("unseen").style.setProperty("--share", String(seenShare));
    const length = clock(durationS * SECOND, durationS < 10 ? 1 : 0);
    setText(this.#part("length"), this.#inGrid ? `${length} · ${speedText(speed)}` : length);
  }

  /** The end itself is left out, because a looping video would jump from there to its start. */
  #seek(share) {
    this.preview.seek(clamp(share, 0, 0.999) * this.preview.durationS);
  }

  /** @param {HTMLElement} strip */
  #listenForScrubbing(strip) {
    const scrub = ({ clientX }) => {
      const { left, width } = strip.getBoundingClientRect();
      this.#scrubbing = true;
      this.preview.run(false);
      this.#seek((clientX - left) / width);
    };
    strip.addEventListener("pointerdown", scrub);
    // Only a movement counts, so that a pointer which rests here does not stop each new clip.
    strip.addEventListener("pointermove", scrub);
    // A click plays on from there, as does lifting a finger.
    for (const name of ["pointerup", "pointerleave"]) strip.addEventListener(name, () => (this.#scrubbing = false));
  }

  #drawFilmstrip() {
    const { clip } = this.preview;
    const canvas = find("canvas", "", this.#part("filmstrip"));
    if (!clip?.frames || !clip.hasFilmstrip || !canvas.clientHeight) return;
    const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((px) => Math.round(px * devicePixelRatio));
    const context = Object.assign(canvas, { width, height }).getContext("2d");
    const { filmstrip } = clip.video;
    // Rounded up, so that each tile is cropped a little at its sides and never stretched.
    const count = Math.ceil((width / height) * (filmstrip.height / filmstrip.width));
    const slot = width / count;
    for (let index = 0; index < count; index++) {
      const frame = clip.frames.at(((index + 0.5) / count) * clip.frames.durationUs);
      const [image, x, y, tileWidth, tileHeight] = clip.tile(frame);
      const cropped = (slot * tileHeight) / height;
      context.drawImage(
        image,
        x + (tileWidth - cropped) / 2,
        y,
        cropped,
        tileHeight,
        index * slot,
        0,
        slot - 1,
        height,
      );
    }
  }
}
