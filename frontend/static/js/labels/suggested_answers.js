// A model's suggested answers about one event: the card that shows why, and accepting and rejecting them.

import { pick } from "../answer.js";
import { actionButton, byId, make } from "../dom.js";
import { noteDecision } from "../presses.js";
import { askAgain, hint, isHinted } from "../work/notices.js";
import { screen } from "../work/session.js";
import { drawPath } from "./camera_drawing.js";
import { amountOf, doubtInWords, otherReading } from "./camera_path.js";
import { cursor } from "./event_cursor.js";
import { CAMERA, CAMERA_TEXT, inWords, isSame, percent } from "./label_answer.js";

const FAIR_CHANCE = 0.15;

let form;
let accepted = null; // the answer just after an accept, while the other reading may replace the moves unasked

const given = () => form.answer.part(cursor.index);
const questionOf = (key) => form.task.questions.find((question) => question.key === key);
const nameOf = (key) => (key === CAMERA ? "Camera" : (questionOf(key)?.label ?? "Camera description"));

/** What is suggested for this event, of the questions that the person may answer. */
function offers() {
  const { editable } = form.task.events[cursor.index];
  const suggested = cursor.suggestedAt(cursor.index);
  const usable = Object.keys(suggested).filter((key) => editable.includes(key === CAMERA_TEXT ? CAMERA : key));
  return pick(suggested, usable);
}

function otherMoves() {
  const evidence = offers()[CAMERA] && cursor.evidenceAt(cursor.index);
  return evidence ? otherReading(evidence) : null;
}

/** Whether the answer is what is suggested, in either reading. A yes-or-no question that is left alone is a no. */
const agrees = (key, value) =>
  isSame(given()[key] ?? false, value) || (key === CAMERA && isSame(given()[key] ?? false, otherMoves()));

/** The keys of the suggestions that still differ from the answer, in the order in which the key rejects them. */
function openKeys() {
  const offered = offers();
  return form.task.questions.map(({ key }) => key).filter((key) => key in offered && !agrees(key, offered[key]));
}

const rejectedKeys = () =>
  form.task.questions.map(({ key }) => key).filter((key) => cursor.rejections.has({ event: cursor.index, key }));

/** Fills in what is unanswered. The person's own answers are named first, and only another press replaces them. */
function accept(offered) {
  if (!Object.keys(offered).length)
    return hint(`${rejectedKeys().length ? "You rejected the" : "There is no"} suggestion for this event.`);
  const isSwitch = accepted?.content === form.answer.content && accepted.index === cursor.index;
  const isOwn = (key) => key in given() && !isSame(given()[key], offered[key]) && !(key === CAMERA && isSwitch);
  const own = Object.keys(offered).filter(isOwn);
  const changes = own.map((key) => `${nameOf(key)} from ${inWords(given()[key])} to ${inWords(offered[key])}`);
  const warning = `Your own answers about event ${cursor.index + 1} are kept. Press again to change ${changes.join("; ")}.`;
  const kept = isHinted(warning) ? [] : own;
  form.put({ ...offered, ...pick(given(), kept) });
  accepted = kept.includes(CAMERA) ? null : { content: form.answer.content, index: cursor.index };
  if (kept.length) askAgain(warning);
}

/** Rejects these suggestions about this event, or brings them back, as one step to undo. */
function setRejected(keys, rejected) {
  const { index, rejections } = cursor;
  noteDecision(); // or a double press would act on the next one too
  form.answer.addStep((done) => {
    for (const key of keys) rejections.set({ event: index, key }, done === rejected);
    if (index !== cursor.index) cursor.go(index);
    hint(); // what it last said about a rejection is no longer true
  });
}

function reject(key) {
  if (!key) return hint("No suggestion is open for this event.");
  setRejected([key], true);
  hint(`${nameOf(key)}: the suggestion is rejected. Undo brings it back.`);
}

/** @type {Actions} */
export const suggestionActions = {
  accept: () => accept(offers()),
  acceptOther: () =>
    otherMoves() ? accept({ ...offers(), [CAMERA]: otherMoves() }) : hint("This event has no other reading."),
  reject: () => reject(openKeys()[0]),
};

/** A row whose bar is as long as the model is sure. */
function chanceRow(chance, ...parts) {
  const row = make("li", {}, make("span", {}, ...parts), make("b", {}, chance === undefined ? "" : percent(chance)));
  row.style.setProperty("--chance", String(chance ?? 0));
  return row;
}

function moveRows(moves, evidence) {
  const { confidences = {}, alternatives = [], path = [] } = evidence ?? {};
  const others = (move) => alternatives.filter(([first]) => first === move).map(([, other]) => other);
  const rows = moves.flatMap((move) => [
    chanceRow(confidences[move], move, " ", make("small", {}, amountOf(move, path))),
    ...others(move).map((other) => chanceRow(confidences[other], make("small", {}, "or "), other)),
  ]);
  const listed = [...moves, ...alternatives.flat()];
  const [runnerUp] = Object.entries(confidences)
    .filter(([move, chance]) => !listed.includes(move) && chance >= FAIR_CHANCE)
    .sort(([, one], [, other]) => other - one);
  if (runnerUp) rows.push(chanceRow(runnerUp[1], make("small", {}, `perhaps ${runnerUp[0]}`)));
  return rows;
}

/** One suggestion's rows, beside a tick once the answer agrees with it, and until then a button that rejects it. */
function entry(key, rows, isOpen) {
  const label = `Reject the suggestion: ${nameOf(key)}`;
  const mark = isOpen
    ? make("button", { className: "plain", onclick: () => reject(key), title: label, ariaLabel: label }, "✕")
    : make("i", { role: "img", ariaLabel: "Your answer agrees", title: "Your answer agrees" }, "✓");
  const element = make("div", {}, make("ul", {}, ...rows), mark);
  element.dataset.key = key;
  return element;
}

function drawCard() {
  const [offered, open, other] = [offers(), openKeys(), otherMoves()];
  const evidence = offered[CAMERA] && cursor.evidenceAt(cursor.index);
  const entries = form.attributes
    .filter(({ key }) => offered[key] || open.includes(key))
    .map(({ key, label }) => {
      const text = offered[key] === true ? label : `${label}: ${inWords(offered[key])}`;
      return entry(key, [chanceRow(cursor.chancesAt(cursor.index)[key], text)], open.includes(key));
    });
  const doubt = evidence && doubtInWords(evidence.alternatives);
  if (doubt) entries.unshift(make("p", { id: "doubt" }, doubt));
  if (offered[CAMERA]) entries.unshift(entry(CAMERA, moveRows(offered[CAMERA], evidence), open.includes(CAMERA)));
  const rejected = rejectedKeys();
  const say = (...parts) => entries.push(make("p", { className: "quiet" }, ...parts));
  const wayBack = make("button", { className: "inline", onclick: () => setRejected(rejected, false) }, "Bring back");
  if (rejected.length) say(`You rejected: ${rejected.map(nameOf).join(", ")}. `, wayBack);
  else if (Object.keys(offered).length && !entries.length)
    say("The model sees none of the attributes that it looks for.");
  else if (cursor.hasSuggestion && !entries.length) say("Nothing is suggested for this event.");
  byId("offers").replaceChildren(...entries);

  const only = (moves, besides) => moves.filter((move) => !besides.includes(move)).join(", ");
  const label = (action, text) => (actionButton(action).firstElementChild.textContent = text);
  label("accept", other ? `Accept ${only(offered[CAMERA], other)}` : "Accept");
  label("acceptOther", other ? `Accept ${only(other, offered[CAMERA]) || other.join(", ")}` : "");
  label("reject", open.length > 1 ? `Reject: ${nameOf(open[0])}` : "Reject");
  actionButton("accept").disabled = !Object.keys(offered).length;
  actionButton("acceptOther").hidden = !other;
  actionButton("reject").disabled = !open.length;
  // Until the server has replied, the card stays as it was for the last video, so that the picture does not jump.
  if (cursor.hasSuggestion !== null) byId("why").hidden = !cursor.hasSuggestion;
  return evidence ?? null;
}

export function attachSuggestions(parts) {
  form = parts;
  const { player, segmentation, clip } = screen.scene;
  let drawn, showMoment;
  function follow() {
    const { first, end } = segmentation.event(cursor.index);
    const [startUs, lastUs, nowUs] = [first, end - 1, player.frame].map((frame) => clip.frames.start(frame));
    showMoment(nowUs < startUs || nowUs > lastUs ? null : (nowUs - startUs) / (lastUs - startUs || 1));
  }
  function refresh() {
    const evidence = drawCard();
    if (evidence !== drawn) [drawn, showMoment] = [evidence, drawPath(byId("camera-path"), evidence)];
    follow();
  }
  screen.follow(cursor, refresh);
  screen.on(form.answer, "change", refresh);
  screen.on(player, "change", follow);
}
