// The workspace in which people answer questions about each event, and reviewers settle what the answers left open.

import { pick } from "../answer.js";
import { byId, counted, find, findAll } from "../dom.js";
import { mayDecide } from "../presses.js";
import { hint } from "../work/notices.js";
import { finish, reviewing, screen } from "../work/session.js";
import { run } from "../work/workspace.js";
import { cursor, watchingActions } from "./event_cursor.js";
import { AXIS_KEYS, FOCUS_KEY, KEYS, QUESTION_KEYS } from "./keys.js";
import { CAMERA, CAMERA_TEXT, LabelAnswer, NOT_SURE, STATIC, toggled } from "./label_answer.js";
import { attachForm, explainAxis } from "./question_form.js";
import { attachSuggestions, suggestionActions } from "./suggested_answers.js";

/** @type {LabelTask} */
let task;
/** @type {LabelAnswer} */
let answer;
let attributes; // the questions other than the camera's, each with its shortcut key

const given = () => answer.part(cursor.index);
const isEditable = (key) => task.events[cursor.index].editable.includes(key);
const isDone = (index) => task.events[index].asked.every((key) => key in answer.part(index));

/** The first unfinished event after this one, or else before it. */
function nextUnfinished() {
  const others = task.events.map((_, step) => (cursor.index + step) % cursor.count).slice(1);
  return others.find((index) => !isDone(index));
}

/** @type {Show} */
function show(assignment, clip, editable) {
  [task, answer] = [assignment.task, new LabelAnswer(assignment)];
  cursor.show(assignment, clip);
  const free = [...QUESTION_KEYS];
  attributes = task.questions
    .filter((question) => question.key !== CAMERA)
    .map((question) => ({ ...question, shortcut: question.key === "focus_shift" ? FOCUS_KEY : free.shift() }));
  attachForm({ task, answer, attributes, editable, isDone, nextUnfinished, put, cycle });
  if (!reviewing) attachSuggestions({ task, answer, attributes, put });
  // Undo and redo go to the event that they change.
  screen.on(answer, "edit", ({ detail: { before, restored } }) => {
    const changed = restored ? before.events.findIndex((part, index) => part !== answer.part(index)) : -1;
    if (changed >= 0 && changed !== cursor.index) cursor.go(changed);
  });
  const unfinished = task.events.findIndex((_, index) => !isDone(index));
  const firstAsked = task.events.findIndex((event) => event.asked.length);
  cursor.go(unfinished >= 0 ? unfinished : Math.max(firstAsked, 0));
  return answer;
}

/** Makes those of the changes that are asked about this event. */
function put(changes, options) {
  const asked = Object.entries(changes).filter(([key]) => isEditable(key === CAMERA_TEXT && !reviewing ? CAMERA : key));
  if (!asked.length) return hint("That is not asked about this event.");
  hint();
  answer.setPart(cursor.index, Object.fromEntries(asked), options);
}

/** Gives a question its next answer, or switches "not sure" on or off. */
function cycle({ key, options = [] }, unsure) {
  const value = given()[key];
  if (unsure) put({ [key]: value === NOT_SURE ? undefined : NOT_SURE });
  else put({ [key]: options.length ? options[(options.indexOf(value) + 1) % options.length] : value !== true });
}

/** Each press of an axis's key chooses the next of: one direction, the other, neither. */
function cycleAxis(axis, otherWay) {
  const [one, other] = findAll(`#camera [data-axis=${axis}] [data-move]`).map((button) => button.dataset.move);
  const moves = Array.isArray(given()[CAMERA]) ? given()[CAMERA] : [];
  put({ [CAMERA]: toggled(moves, otherWay || moves.includes(one) || moves.includes(other) ? other : one) });
  explainAxis(axis);
}

function copyPrevious() {
  const previous = answer.part(cursor.index - 1);
  if (!previous) return hint("This is the first event.");
  if (!Object.keys(previous).length) return hint(`You have not answered event ${cursor.index}.`);
  put(reviewing ? previous : pick(previous, [...task.events[cursor.index].editable, CAMERA_TEXT]));
}

/** Takes the next of the annotators' different answers about this event. */
function adopt() {
  const { asked } = task.events[cursor.index];
  if (!asked.length) return hint("There is nothing to settle about this event.");
  const offers = task.answers.map(({ content }) => pick(content.events[cursor.index], asked));
  const distinct = [...new Map(offers.map((offer) => [JSON.stringify(offer), offer])).values()];
  const taken = distinct.findIndex((offer) => asked.every((key) => String(offer[key]) === String(given()[key])));
  put(distinct[(taken + 1) % distinct.length]);
}

/** The yes-or-no questions that an annotator left alone become no. Nothing else is ever filled in. */
function submit() {
  const { asked } = task.events[cursor.index];
  const missing = task.questions.filter(({ key }) => asked.includes(key) && !(key in given()));
  const open = missing.find(({ form }) => reviewing || form !== "yes-no");
  if (open?.key === CAMERA && !reviewing) return hint("What does the camera do? Z is static, and U is not sure.");
  if (open) return hint(`${open.label}: this needs an answer first.`);
  if (!mayDecide()) return; // going on to the next event answers this one, so it is a decision too
  answer.setPart(cursor.index, Object.fromEntries(missing.map(({ key }) => [key, false])));
  hint();
  if (nextUnfinished() !== undefined) return cursor.go(nextUnfinished());
  finish({ ...answer.content, ...(reviewing && { decision: "edit" }) }, reviewing ? "settled" : "answered");
}

/** @type {Actions} */
const editing = {
  static: () => put({ [CAMERA]: toggled(given()[CAMERA], STATIC) }),
  unsure: () => cycle({ key: CAMERA }, true),
  copy: copyPrevious,
  submit,
  ...(reviewing ? { adopt } : { ...suggestionActions, write: () => byId("camera-text").focus() }),
};
for (const axis of Object.keys(AXIS_KEYS)) editing[axis] = (event) => cycleAxis(axis, event.shiftKey);
for (const shortcut of [...QUESTION_KEYS, FOCUS_KEY]) {
  editing[`question${shortcut}`] = (event) => {
    const question = attributes.find((candidate) => candidate.shortcut === shortcut);
    if (question) cycle(question, event.shiftKey);
  };
}

run({
  show,
  keys: KEYS,
  summary: ({ events }) =>
    `answers about ${counted(events.filter((part) => Object.keys(part).length).length, "event")}`,
  editing,
  watching: { ...watchingActions(() => cursor.count - 1), moves: () => find("dialog", "#moves-dialog").showModal() },
});
