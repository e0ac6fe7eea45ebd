// Messages to the person: a hint that fades, a notice that stays, and the state of saving.

import { byId, findAll, make } from "../dom.js";
import { noteDecision } from "../presses.js";

const HINT_MS = 4000;
const SAVING = {
  idle: "",
  saving: "Saving…",
  saved: "Saved",
  kept: "Kept as a draft",
  refused: "Not saved: kept in this browser",
  offline: "Offline: kept in this browser",
  "signed-out": "Signed out: kept in this browser",
};
const WITHDRAWN =
  "This task was withdrawn, so it cannot change here. Either an admin changed which answers count, or the video was reopened, or its questions changed.";
let hintTimer;

export function hint(text = "") {
  Object.assign(byId("hint"), { textContent: text, hidden: !text });
  clearTimeout(hintTimer);
  hintTimer = setTimeout(() => (byId("hint").hidden = true), HINT_MS);
}

export const isHinted = (text) => !byId("hint").hidden && byId("hint").textContent === text;

/** Asks for a second press, after one that only showed what it would change. A double press does not count. */
export function askAgain(text) {
  noteDecision();
  hint(text);
}

/** `choices` maps a label to an address or a function. A notice replaces an earlier one of its topic. */
export function notice(topic, text, choices = {}, signal = null) {
  withdraw(topic);
  const element = make("div", { className: "notice warn", role: "alert" }, make("p", {}, text));
  element.dataset.topic = topic;
  for (const [label, target] of Object.entries({ ...choices, Dismiss: () => {} })) {
    const onclick = () => {
      noteDecision();
      element.remove();
      target();
    };
    if (typeof target === "string") element.append(make("a", { className: "button", href: target }, label));
    else element.append(make("button", { onclick }, label));
  }
  byId("notices").append(element);
  signal?.addEventListener("abort", () => element.remove());
}

export function withdraw(topic) {
  for (const element of findAll("#notices > *")) if (element.dataset.topic === topic) element.remove();
}

export function showSaving({ status, trouble }) {
  byId("saving").textContent = SAVING[status];
  byId("saving").dataset.status = status;
  if (status === "signed-out") askToSignIn(trouble);
  else withdraw("signed-out");
}

/** Does nothing unless the error means that the person is signed out. */
export function askToSignIn(error) {
  if (!error.signedOut) return;
  const text = `${error.whySignedOut} Your work is kept in this browser, and is sent once you sign in as ${document.body.dataset.name}.`;
  if (document.querySelector("[data-topic=signed-out] p")?.textContent === text) return;
  const back = encodeURIComponent(location.pathname + location.search);
  notice("signed-out", text, { "Sign in": `/sign-in/?next=${back}` });
}

/**
 * A text and choices that say where an assignment stands, or null. `hasDraft` says that the person has a draft, even if
 * it is not shown, and `reopen(showDraft)` shows either that draft or the submitted answer.
 * @param {Assignment} assignment
 */
export function assignmentNotice(assignment, { reviewing, mayReview }, { hasDraft, page, reopen }) {
  const { item, video, complete, submitted, draft, sent_back: sentBack } = assignment;
  if (!complete) {
    if (!submitted) return item.note ? { text: reviewing ? item.note : `Sent back by a reviewer: ${item.note}` } : null;
    const text = draft
      ? "You have not submitted these changes. Your earlier answer counts until you do."
      : "You have answered this one. Submit again to revise your answer.";
    return { text, choices: { "Leave it": location.pathname } };
  }

  const advice = mayReview ? "To change the result, reopen it for review on its page." : "A reviewer can reopen it.";
  let text = item.state === "shelved" ? WITHDRAWN : `This is finished, so it cannot change here. ${advice}`;
  const choices = { "Its page": page, "Next video": location.pathname };
  if (sentBack) {
    text = `This round is over, and the video was sent back to the annotators: ${sentBack.note}`;
    if (!reviewing) choices["Answer again"] = `${location.pathname}?video=${video.uuid}`;
  }
  if (draft) {
    text = `You are looking at a draft that was never submitted, and does not count. ${text}`;
    if (submitted) choices["Show my answer"] = () => reopen(false);
  } else if (hasDraft) {
    text = `This is the answer that you submitted. Your later changes were not submitted, and do not count. ${text}`;
    choices["Show the changes"] = () => reopen(true);
  }
  return { text, choices };
}
