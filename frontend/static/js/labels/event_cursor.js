// The event that is being labelled. It plays in a loop, to which the player returns after playing anything else.

import { byId } from "../dom.js";
import { Segmentation } from "../timeline/segmentation.js";
import { hint } from "../work/notices.js";
import { outbox } from "../work/page.js";
import { followRejections, pollSuggestion, reviewing, screen } from "../work/session.js";
import { partsOf } from "./label_answer.js";

const POLL_MS = 2000;

/** Fires "change" when the event or the model's suggestion changes. Index `count` stands for the whole video. */
class EventCursor extends EventTarget {
  index = 0;
  count = 0;
  hasSuggestion = null; // null until the server has said
  /** @type {import("../work/rejections.js").Rejections} */
  rejections;
  #suggested = []; // a model's suggestion for each part of the answer, with what the person has rejected
  #details = {}; // what it rests on
  #withoutDetails = []; // the server sends none for what is rejected
  #playingOnce = null; // the span that plays before the loop returns

  /** @type {(assignment: Assignment, clip: Clip) => void} */
  show({ task: { events }, video, complete }, clip) {
    [this.index, this.count, this.#playingOnce] = [0, events.length, null];
    [this.#suggested, this.#details, this.hasSuggestion] = [[], {}, complete ? false : null];
    const boundaries = events.slice(1).map((event) => event.first_frame);
    screen.show({ clip, segmentation: new Segmentation(video.frames, { boundaries }) });
    const { player, segmentation } = screen.scene;
    screen.on(player, "change", () => {
      if (this.#playingOnce && !player.playing) {
        const ended = player.frame >= this.#playingOnce.end - 1;
        this.#playingOnce = null;
        if (ended) queueMicrotask(() => screen.scene?.player === player && this.loop());
      }
      this.#describe(segmentation.eventAt(player.frame).index);
    });
    screen.on(byId("track"), "click", () => {
      const { index } = segmentation.eventAt(player.frame);
      if (index === this.index) player.pause();
      else this.go(index);
    });
    Object.assign(byId("byline"), { textContent: "", title: "" });
    [this.rejections, this.#withoutDetails] = [followRejections(), []];
    screen.on(this.rejections, "change", () => {
      this.dispatchEvent(new Event("change"));
      if (this.#withoutDetails.some((target) => !this.rejections.has(target))) this.#fetchDetails();
    });
    if (!complete && !reviewing) pollSuggestion((reply) => this.#takeSuggestion(reply), POLL_MS);
  }

  /** The suggested answers or texts for one part, without those that the person has rejected. */
  suggestedAt(index) {
    const entries = Object.entries(this.#suggested[index] ?? {});
    return Object.fromEntries(entries.filter(([key]) => !this.rejections.has({ event: index, key })));
  }

  /** @returns {CameraEvidence | null} */
  evidenceAt(index) {
    return this.#details.camera?.[index] ?? null;
  }

  /** By question, the chance that the suggested answer is right. */
  chancesAt(index) {
    return this.#details.chances?.[index] ?? {};
  }

  go(index) {
    this.index = index;
    this.loop();
    this.dispatchEvent(new Event("change"));
  }

  loop() {
    this.#playingOnce = null;
    screen.scene.player.play({ ...this.#span(this.index), loop: true });
  }

  playOnce(index) {
    screen.scene.player.play(this.#span(index));
    this.#playingOnce = this.#span(index);
  }

  #span(index) {
    const { segmentation } = screen.scene;
    return index < this.count ? segmentation.event(index) : { first: 0, end: segmentation.frameCount };
  }

  #describe(shown) {
    const elsewhere = this.index < this.count && shown !== this.index;
    const reminder = elsewhere ? ` · you are on event ${this.index + 1}` : "";
    byId("showing").textContent = `Event ${shown + 1} of ${this.count}${reminder}`;
    byId("showing").classList.toggle("elsewhere", elsewhere);
  }

  async #fetchDetails() {
    const { signal } = screen;
    this.#withoutDetails = [];
    await outbox.drained(); // or the server would still count it as rejected
    if (!signal.aborted) pollSuggestion((reply) => this.#takeSuggestion(reply), POLL_MS);
  }

  #takeSuggestion({ model, pending, content, details = {}, rejected = [] }) {
    const byline = model ? `Suggested by ${model}` : pending ? "A model is making a suggestion…" : "";
    Object.assign(byId("byline"), { textContent: byline, title: byline });
    [this.#suggested, this.#details, this.hasSuggestion] = [content ? partsOf(content) : [], details, Boolean(content)];
    // The rejected ones are kept at hand, since undo or another tab may bring them back.
    for (const { event, key, value } of content ? rejected : []) this.#suggested[event][key] = value;
    this.rejections.takeServerList(rejected);
    this.#withoutDetails = rejected;
    this.dispatchEvent(new Event("change"));
  }
}

export const cursor = new EventCursor();

/** The player's actions in the label workspaces. `lastIndex()` is the highest index that the cursor may go to. */
export function watchingActions(lastIndex) {
  const { stepBack, stepForward, mute, light } = screen.actions;
  screen.settings.muted = true; // a page may not start sound by itself, and a loop of it is tiring
  // A click on the picture plays as well, so the screen's own action is replaced.
  screen.actions.play = () => (screen.scene.player.playing ? screen.scene.player.pause() : cursor.loop());
  const thenLoop = (action) => () => {
    action();
    if (!screen.scene.player.range) cursor.loop();
  };
  return {
    play: screen.actions.play,
    stepBack,
    stepForward,
    mute,
    light,
    slower: thenLoop(screen.actions.slower),
    faster: thenLoop(screen.actions.faster),
    watchBefore: () => (cursor.index > 0 ? cursor.playOnce(cursor.index - 1) : hint("This is the first event.")),
    watchAfter: () =>
      cursor.index + 1 < cursor.count ? cursor.playOnce(cursor.index + 1) : hint("This is the last event."),
    watchAll: () => cursor.playOnce(cursor.count),
    previousEvent: () => cursor.go(Math.max(cursor.index - 1, 0)),
    nextEvent: () => cursor.go(Math.min(cursor.index + 1, lastIndex())),
  };
}
