// The workspace in which people mark boundaries, practise, and review.

import { byId, make } from "../dom.js";
import { STANDARD_KEYS } from "../keys.js";
import { Segmentation } from "../timeline/segmentation.js";
import { ask } from "../work/dialogs.js";
import { hint } from "../work/notices.js";
import { finish, queue, reviewing, screen, setup } from "../work/session.js";
import { run } from "../work/workspace.js";
import { countBoundaries, editingActions, inspectingActions, nextDispute } from "./editing.js";
import { attachPanel } from "./panel.js";
import { canAcceptAll, showSuggestion, suggestionActions } from "./suggestions.js";

const UNDECIDED = "Mark a boundary with B, or press S for single-event or D for difficult.";

const summary = ({ verdict = null, boundaries = [] }) =>
  boundaries.length ? countBoundaries(boundaries) : (verdict ?? "no boundaries");

/** @type {Show} */
function show({ video, review, draft, submitted }, clip, editable) {
  const { suggesting, toleranceUs } = setup;
  const segmentation = new Segmentation(video.frames, draft ?? submitted ?? review?.proposal);
  screen.show({ clip, segmentation, editable, round: review?.round, title: "Result", suggesting, toleranceUs });
  if (suggesting) showSuggestion();
  attachPanel(review?.proposal);
  const disputes = review?.round?.consensus.disputes ?? ["These events were imported"];
  byId("disputes")?.replaceChildren(...disputes.map((text) => make("li", {}, text)));
  return segmentation;
}

function submit(reason = {}) {
  const { segmentation } = screen.scene;
  const { content } = segmentation;
  if (!content.verdict) return hint(canAcceptAll() ? `A accepts the suggestion. ${UNDECIDED}` : UNDECIDED);
  if (!reviewing) return finish(content, summary(content));
  const unchanged = segmentation.equals(queue.current.review.proposal);
  finish({ decision: unchanged ? "approve" : "edit", ...content, ...reason }, unchanged ? "approved" : "edited");
}

/** Practice ends on its feedback. A project may also show the consensus to the last person who answers. */
function resultOf({ id, video }) {
  if (setup.practising) return `${location.pathname}${id}/`;
  return setup.showResults ? `/videos/${video.uuid}/?answered` : null;
}

const reviewActions = {
  explain: () => (screen.scene.segmentation.content.verdict ? ask("explain", submit) : hint(UNDECIDED)),
  sendBack: () => ask("send-back", ({ note }) => finish({ decision: "send-back", note }, "sent back")),
};

run({
  show,
  summary,
  resultOf,
  keys: STANDARD_KEYS,
  editing: {
    ...editingActions(),
    ...(setup.suggesting && suggestionActions),
    ...(reviewing && reviewActions),
    submit: () => submit(),
  },
  watching: { ...screen.actions, ...inspectingActions, ...(reviewing && { nextDispute }) },
});
