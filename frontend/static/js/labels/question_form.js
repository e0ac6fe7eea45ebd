// Drawing the questions about one event, the strip of all events, and people's answers side by side.

import { actionButton, byId, counted, find, findAll, make, setValue } from "../dom.js";
import { swatch } from "../timeline/drawing.js";
import { reviewing, screen } from "../work/session.js";
import { cursor } from "./event_cursor.js";
import { CAMERA, CAMERA_TEXT, inWords, isSame, NOT_SURE, percent, STATIC, toggled } from "./label_answer.js";

const CHIPS_EACH_SIDE = 40;

export function explainAxis(axis) {
  const card = find("div", `[data-axis=${axis}]`, byId("camera"));
  explain(card.querySelector("b").textContent, card.dataset.tell);
}

function explain(name, text) {
  byId("tell").replaceChildren(make("b", {}, `${name}. `), text);
}

export function attachForm(form) {
  const { task, answer, attributes, editable, put, cycle } = form;
  const { on } = screen;
  function helpOn(target, help) {
    for (const name of ["pointerenter", "focusin"]) on(target, name, help);
  }

  const rows = attributes.map((question) => {
    const { key, label, help, shortcut } = question;
    const main = make("button", { onclick: () => cycle(question, false), title: help });
    main.append(shortcut ? make("kbd", {}, shortcut) : "", make("span", {}, label), make("small"), make("b"));
    const unsure = make("button", { onclick: () => cycle(question, true), title: "Not sure (with Shift)" }, "?");
    unsure.ariaLabel = `${label}: not sure`;
    const row = make("li", {}, main, unsure);
    row.dataset.key = key;
    helpOn(row, () => explain(label, help));
    return row;
  });
  byId("attributes").replaceChildren(...rows);
  const camera = task.questions.find(({ key }) => key === CAMERA);
  byId("camera").hidden = !camera;
  const isOpen = ({ key }) => task.only_open && task.events.some(({ asked }) => asked.includes(key));
  const first = task.questions.find(isOpen) ?? camera ?? attributes[0];
  if (first) explain(first.label, first.help);

  for (const card of findAll("#camera [data-axis]")) helpOn(card, () => explainAxis(card.dataset.axis));
  for (const button of findAll("#camera [data-move]")) {
    on(button, "click", () => put({ [CAMERA]: toggled(answer.part(cursor.index)[CAMERA], button.dataset.move) }));
  }
  const text = find("input", "#camera-text"); // a reviewer has none
  on(text, "input", () => put({ [CAMERA_TEXT]: text.value || undefined }, { typing: true }));
  on(text, "keydown", (event) => !event.isComposing && ["Enter", "Escape"].includes(event.key) && text.blur());

  function refresh() {
    const [event, given] = [task.events[cursor.index], answer.part(cursor.index)];
    const [suggested, chances] = [cursor.suggestedAt(cursor.index), cursor.chancesAt(cursor.index)];
    const lookAlikes = cursor.evidenceAt(cursor.index)?.alternatives ?? [];
    const locked = (key) => !editable || !event.editable.includes(key);
    const disputed = (key) => reviewing && event.asked.includes(key);
    const outlined = (key) => (reviewing || task.only_open) && event.asked.includes(key);
    const moves = (!locked(CAMERA) && suggested[CAMERA]) || [];
    drawCamera(given[CAMERA], moves, lookAlikes, locked(CAMERA), outlined(CAMERA));
    if (text) setValue(text, given[CAMERA_TEXT] ?? "");
    attributes.forEach(({ key, form: shape }, index) => {
      const [main, unsure] = rows[index].children;
      const value = given[key] ?? (shape === "yes-no" && !locked(key) && !disputed(key) ? false : undefined);
      const differs = !locked(key) && suggested[key] !== undefined && suggested[key] !== value;
      main.lastChild.textContent = differs ? `${inWords(value)} → ${inWords(suggested[key])}` : inWords(value);
      // A suggestion that differs has its chance on the card, and needs the room here for its answer.
      const hasChance = !locked(key) && !differs && key in suggested && key in chances;
      const chance = { textContent: hasChance ? percent(chances[key]) : "", title: "How sure the model is" };
      Object.assign(main.querySelector("small"), chance);
      main.ariaPressed = Boolean(value) && value !== NOT_SURE;
      unsure.ariaPressed = value === NOT_SURE;
      main.classList.toggle("suggested", differs);
      rows[index].classList.toggle("open", outlined(key));
      main.disabled = unsure.disabled = locked(key);
    });
    byId("kept").hidden = task.only_open || event.editable.length > 0;
    byId("only-open").hidden = !task.only_open;
    actionButton("copy").disabled = !editable || cursor.index === 0;
    actionButton("submit").disabled = actionButton("skip").disabled = !editable;
    const next = form.nextUnfinished();
    const answered = task.only_open ? task.events.filter(({ asked }) => asked.length).length : cursor.count;
    const label = next === undefined ? `Submit ${counted(answered, "event")}` : `On to event ${next + 1}`;
    byId("submit-label").textContent = label;
    drawStrip(form);
    if (reviewing) drawVotes(form);
  }
  on(answer, "change", refresh);
  on(cursor, "change", refresh);
}

function drawCamera(value, suggested, lookAlikes, locked, outlined) {
  const moves = Array.isArray(value) ? value : [];
  // Both of two look-alikes are outlined, until one of them is chosen.
  const readings = suggested.map((move) => [move, ...lookAlikes.filter(([first]) => first === move).flat()]);
  const open = readings.filter((either) => !either.some((move) => moves.includes(move))).flat();
  for (const button of [...findAll("#camera [data-move]"), actionButton("static")]) {
    const move = button.dataset.move ?? STATIC;
    button.ariaPressed = String(moves.includes(move));
    button.classList.toggle("suggested", open.includes(move));
  }
  actionButton("unsure").ariaPressed = String(value === NOT_SURE);
  find("fieldset", "#camera").disabled = locked;
  byId("camera").classList.toggle("open", outlined);
}

function drawStrip({ task, answer, attributes, isDone }) {
  const from = Math.max(cursor.index - CHIPS_EACH_SIDE, 0);
  const chips = task.events.slice(from, cursor.index + CHIPS_EACH_SIDE + 1).map((event, offset) => {
    const [index, given] = [from + offset, answer.part(from + offset)];
    const describe = ({ key, label }) => (given[key] === true ? label : `${label}: ${inWords(given[key])}`);
    const details = attributes.flatMap((question) => (given[question.key] ? describe(question) : [])).join(", ");
    const state = isDone(index) ? inWords(given[CAMERA] || "Answered") : reviewing ? "To settle" : "To answer";
    const title = event.editable.length ? state : task.only_open ? "Not asked" : "Keeps its labels";
    const chip = make("button", { onclick: () => cursor.go(index), tabIndex: -1, title: details });
    chip.append(swatch(index), make("span", {}, title), make("small", {}, details));
    chip.ariaCurrent = String(index === cursor.index);
    chip.classList.toggle("waiting", !isDone(index));
    return chip;
  });
  byId("strip").replaceChildren(...chips);
  chips[cursor.index - from].scrollIntoView({ block: "nearest", inline: "nearest" });
}

function drawVotes({ task, answer, editable, put }) {
  const disputed = task.questions.filter(({ key }) => task.events[cursor.index].asked.includes(key));
  const rows = disputed.map(({ key, label }) => {
    const cells = task.answers.map(({ content }) => {
      const theirs = content.events[cursor.index];
      const button = make("button", { onclick: () => put({ [key]: theirs[key] }) }, inWords(theirs[key]));
      button.disabled = !editable;
      button.ariaPressed = String(isSame(theirs[key], answer.part(cursor.index)[key]));
      return make("td", {}, button, make("small", {}, (key === CAMERA && theirs[CAMERA_TEXT]) || ""));
    });
    return make("tr", {}, make("th", {}, label), ...cells);
  });
  const head = make("tr", {}, make("th", {}, "To settle"), ...task.answers.map(({ author }) => make("th", {}, author)));
  const settled = make("tr", {}, make("td", { className: "quiet" }, "There is nothing to settle about this event."));
  byId("votes").replaceChildren(...(rows.length ? [head, ...rows] : [settled]));
}
