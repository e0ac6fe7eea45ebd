// The workspace in which one person writes a video's captions, and a reviewer approves or edits them.

import { actionButton, byId, counted, make, setValue } from "../dom.js";
import { swatch } from "../timeline/drawing.js";
import { hint } from "../work/notices.js";
import { finish, reviewing, screen, setup } from "../work/session.js";
import { run } from "../work/workspace.js";
import { cursor, watchingActions } from "./event_cursor.js";
import { KEYS } from "./keys.js";
import { CAMERA_TEXT, LabelAnswer, partsOf, STATIC } from "./label_answer.js";

/** @type {LabelTask} */
let task;
/** @type {LabelAnswer} */
let answer;
let fields, sections;

const textOf = ({ index, key }) => answer.part(index)[key] ?? "";
const suggestionOf = ({ index, key }) => cursor.suggestedAt(index)[key] ?? "";
const canAccept = (field) => !textOf(field) && suggestionOf(field);
const missing = () => fields.filter((field) => field.required && !textOf(field).trim());
const fieldsHere = () => fields.filter(({ index }) => index === cursor.index);

/** @type {Show} */
function show(assignment, clip, editable) {
  [task, answer, fields] = [assignment.task, new LabelAnswer(assignment), []];
  cursor.show(assignment, clip);
  sections = [...task.events, { asked: task.global_asked }].map((part, index) => drawSection(part, index, editable));
  byId("texts").replaceChildren(...sections);
  byId("texts").scrollTop = 0;
  if (task.answers[0]?.author) byId("byline").textContent = `Written by ${task.answers[0].author}`;
  actionButton("submit").disabled = !editable;
  screen.on(answer, "change", refresh);
  screen.on(cursor, "change", refresh);
  screen.on(cursor, "change", scrollToCursor);
  const start = (!reviewing && missing()[0]) || fields[0];
  cursor.go(start?.index ?? 0);
  if (editable && !reviewing) start?.area.focus();
  return answer;
}

/** The fields of one event, or of the whole video, below the texts that it has already. */
function drawSection({ asked, camera = null, caption = "", earlier = [] }, index, editable) {
  let title, known;
  if (index < cursor.count) {
    title = [swatch(index), make("span", { className: "quiet" }, camera?.join(", ") ?? "")];
    known = asked.includes("caption") ? earlier.map((text) => `Before the boundaries changed: ${text}`) : [caption];
  } else {
    title = ["The whole video"];
    const described = Object.entries(task.global_prompt).filter(([key]) => !asked.length && setup.texts[key]);
    known = described.map(([key, text]) => `${setup.texts[key][0]}: ${text}`);
  }
  const cameraMoves = Boolean(camera) && String(camera) !== STATIC;
  const inputs = asked.map((key) => drawField(index, key, key !== CAMERA_TEXT || cameraMoves, editable));
  const notes = known.map((text) => make("p", { className: "quiet" }, text));
  return make("section", {}, make("h3", { onclick: () => cursor.go(index) }, ...title), ...notes, ...inputs);
}

function drawField(index, key, required, editable) {
  const [label, help] = setup.texts[key];
  const area = make("textarea", { rows: 2, readOnly: !editable, name: `${key}-${index + 1}` });
  const offer = make("button", { className: "suggested", tabIndex: -1 });
  const field = { index, key, required, label, area, offer };
  area.placeholder = required ? help : `Optional. ${help}`;
  area.onfocus = () => index !== cursor.index && cursor.go(index);
  area.oninput = () => answer.setPart(index, { [key]: area.value }, { typing: true });
  area.onkeydown = (event) => editable && onKey(event, field);
  offer.onclick = () => {
    accept([field]);
    area.focus();
  };
  fields.push(field);
  return make("div", {}, make("label", {}, make("small", {}, label), area), offer);
}

function onKey(event, field) {
  if (event.isComposing) return;
  if (event.key === "Escape") return field.area.blur();
  if (event.key !== "Enter" || event.shiftKey) return;
  event.preventDefault();
  event.stopPropagation();
  if (event.repeat) return;
  if (event.ctrlKey || event.metaKey) submit();
  else if (canAccept(field)) accept([field]);
  else (fields[fields.indexOf(field) + 1]?.area ?? actionButton("submit")).focus();
}

/** A suggestion never replaces what someone wrote. */
function accept(chosen) {
  const usable = chosen.filter(canAccept);
  if (!usable.length) return hint("No empty field here has a suggestion.");
  answer.setPart(usable[0].index, Object.fromEntries(usable.map((field) => [field.key, suggestionOf(field)])));
}

function refresh() {
  const proposed = reviewing ? partsOf(task.proposal) : null;
  for (const field of fields) {
    const [text, suggestion] = [textOf(field), suggestionOf(field)];
    setValue(field.area, text);
    field.offer.hidden = !canAccept(field);
    if (field.offer.title !== suggestion) {
      field.offer.title = suggestion;
      field.offer.replaceChildren(make("span", {}, suggestion), make("kbd", {}, "Enter"));
    }
    field.area.classList.toggle("edited", reviewing && text.trim() !== (proposed[field.index][field.key] ?? ""));
  }
  for (const [index, section] of sections.entries()) section.ariaCurrent = index === cursor.index;
  const verb = !reviewing ? "Submit" : answer.equals(task.proposal) ? "Approve" : "Save edit";
  byId("submit-label").textContent = missing().length ? `${counted(missing().length, "field")} to go` : verb;
}

function scrollToCursor() {
  if (!byId("texts").contains(document.activeElement)) sections[cursor.index].scrollIntoView({ block: "nearest" });
}

function submit() {
  const [empty] = missing();
  empty?.area.focus();
  if (empty) return hint(`${empty.label}: this is still empty.`);
  document.activeElement.blur();
  if (!reviewing) finish(answer.content, "captioned");
  else if (answer.equals(task.proposal)) finish({ decision: "approve", ...task.proposal }, "approved");
  else finish({ decision: "edit", ...answer.content }, "edited");
}

run({
  show,
  keys: KEYS,
  summary: (content) => counted(partsOf(content).flatMap(Object.values).filter(Boolean).length, "text"),
  editing: {
    submit,
    write: () => fieldsHere()[0]?.area.focus(),
    accept: !reviewing && (() => accept(fieldsHere())),
    undo: null, // each text field has its own undo and redo
    redo: null,
  },
  watching: watchingActions(() => cursor.count),
});
