// A model's suggested boundaries. They are dashed lines on the timeline, and count only once they are accepted.

import { actionButton, byId, make } from "../dom.js";
import { noteDecision } from "../presses.js";
import { MULTI, openSuggestions } from "../timeline/segmentation.js";
import { askAgain, hint } from "../work/notices.js";
import { followRejections, pollSuggestion, screen } from "../work/session.js";
import { countBoundaries } from "./editing.js";

const FIRST_POLL_MS = 1000;
const LONGEST_POLL_MS = 15_000;

/** Asks for the suggestion once the picture is up. The person need not wait for it. */
export async function showSuggestion() {
  const { scene, signal } = screen;
  const redraw = () => scene.segmentation.dispatchEvent(new Event("change"));
  scene.rejections = followRejections();
  screen.follow(scene.segmentation, describe);
  if (!scene.editable) return;
  screen.on(scene.rejections, "change", redraw);
  screen.on(scene.segmentation, "edit", rejectUncovered);
  await screen.nextPicture();
  const onReply = (reply) => {
    scene.suggestion = reply.content && whole(reply);
    scene.rejections.takeServerList(reply.rejected ?? []);
    scene.whyNoSuggestion = reply.pending ? "A model is looking at this video…" : "No suggestion for this video";
    redraw();
  };
  if (!signal.aborted) pollSuggestion(onReply, FIRST_POLL_MS, LONGEST_POLL_MS);
}

/** The suggestion with its rejected boundaries put back in, since another tab may yet undo a rejection. */
function whole({ model, reason, curve, content, confidences, rejected = [] }) {
  const open = content.boundaries.map((frame, index) => ({ frame, confidence: confidences[index] }));
  const all = [...open, ...rejected].sort((a, b) => a.frame - b.frame);
  const [boundaries, verdict] = [all.map(({ frame }) => frame), all.length ? MULTI : content.verdict];
  return { model, reason, curve, verdict, boundaries, confidences: all.map(({ confidence }) => confidence) };
}

/** Gives the effect that rejects these suggested boundaries, or brings them back. */
function rejecting(frames) {
  const { rejections } = screen.scene;
  return (done) => {
    for (const frame of frames) rejections.set({ frame }, done);
    if (done) return;
    screen.reveal(frames);
    hint(); // what it last said about a rejection is no longer true
  };
}

/** Undo forgets its steps at a reload, so this is the way back that lasts. */
function bringBack(frames) {
  const effect = rejecting(frames);
  screen.scene.segmentation.addStep((done) => effect(!done));
}

/** Removing a boundary, or moving it away, rejects the suggestion that it stood for. Undo takes both back. */
function rejectUncovered({ detail: { before, restored } }) {
  if (restored) return;
  const framesOf = (boundaries) => openSuggestions(screen.scene, boundaries).map(({ frame }) => frame);
  const wereOpen = new Set(framesOf(before.boundaries));
  const uncovered = framesOf(screen.scene.segmentation.boundaries).filter((frame) => !wereOpen.has(frame));
  if (uncovered.length) screen.scene.segmentation.extendStep(rejecting(uncovered));
}

/** Whether the model suggests a verdict without boundaries, and the person has given none. */
function verdictIsOpen() {
  const { suggestion, segmentation } = screen.scene;
  return suggestion && !suggestion.boundaries.length && !segmentation.content.verdict;
}

export const canAcceptAll = () => openSuggestions(screen.scene).length > 0 || verdictIsOpen();

function describe() {
  const { suggestion, rejections } = screen.scene;
  const anyOpen = openSuggestions(screen.scene).length > 0;
  const rejected = suggestion?.boundaries.filter((frame) => rejections.has({ frame })) ?? [];
  const ending = rejected.length ? `, and you rejected ${rejected.length}` : "";
  const what = suggestion?.boundaries.length ? countBoundaries(suggestion.boundaries) : suggestion?.verdict;
  byId("suggestion").hidden = !suggestion;
  const wayBack = make("button", { className: "inline", onclick: () => bringBack(rejected) }, "Bring back");
  byId("suggested").replaceChildren(
    suggestion ? `${suggestion.model} suggests ${what}${ending}. ` : "",
    rejected.length ? wayBack : "",
    suggestion?.reason ? ` ${suggestion.reason}` : "",
  );
  byId("suggested").title = suggestion?.reason ?? "";
  for (const action of ["nextSuggestion", "reject"]) actionButton(action).disabled = !anyOpen;
  for (const action of ["accept", "acceptAll"]) actionButton(action).disabled = !canAcceptAll();
}

/** The frames of the open suggestions. If there are none, it tells the person why. */
function openFrames() {
  const frames = openSuggestions(screen.scene).map(({ frame }) => frame);
  const hadAny = screen.scene.suggestion?.boundaries.length;
  if (!frames.length)
    hint(hadAny ? "Every suggested boundary has been marked or rejected." : "No boundary is suggested here.");
  return frames;
}

/** Calls `decide` with the open suggestion nearest to the playhead. One that is out of view is only shown at first. */
function withNearest(verb, decide) {
  const { player } = screen.scene;
  const [nearest] = openFrames().sort((a, b) => Math.abs(a - player.frame) - Math.abs(b - player.frame));
  if (nearest === undefined) return;
  if (screen.reveal([nearest])) {
    screen.goTo(nearest);
    return askAgain(`This is the nearest suggested boundary. Press again to ${verb} it.`);
  }
  decide(nearest);
  if (!player.playing) screen.goTo(nearest);
}

export const suggestionActions = {
  nextSuggestion() {
    const { player, segmentation } = screen.scene;
    const frames = openFrames();
    if (!frames.length) return;
    segmentation.select(null);
    screen.goTo(frames.find((frame) => frame > player.frame) ?? frames[0]);
    hint("A suggested boundary. Y accepts it, ⇧⌫ rejects it, and R loops around it.");
  },
  accept() {
    if (verdictIsOpen()) return suggestionActions.acceptAll();
    withNearest("accept", (frame) => {
      screen.scene.segmentation.add(frame);
      hint();
    });
  },
  reject: () =>
    withNearest("reject", (frame) => {
      noteDecision(); // or a double press would reject the next one too
      screen.scene.segmentation.addStep(rejecting([frame]));
      hint("The suggested boundary is rejected. Undo brings it back.");
    }),
  acceptAll() {
    const { suggestion, segmentation, player } = screen.scene;
    if (verdictIsOpen()) return segmentation.set({ verdict: suggestion.verdict, boundaries: [] });
    const frames = openFrames();
    if (!frames.length) return;
    if (screen.reveal(frames)) {
      player.pause();
      return askAgain("These are the suggested boundaries. Press A again to accept them.");
    }
    const boundaries = [...segmentation.boundaries, ...frames].sort((a, b) => a - b);
    segmentation.set({ verdict: suggestion.verdict, boundaries });
    hint();
  },
};
