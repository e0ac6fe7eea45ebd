import assert from "node:assert/strict";
import { test } from "node:test";
import { Answer } from "../../frontend/static/js/answer.js";
import { LabelAnswer } from "../../frontend/static/js/labels/label_answer.js";
import { Segmentation } from "../../frontend/static/js/timeline/segmentation.js";
import { seeded } from "./support.js";

/** The contents that would be saved as drafts from here on. */
function draftsOf(answer) {
  const drafts = [];
  answer.addEventListener("edit", () => drafts.push(answer.content));
  return drafts;
}

test("undo and redo retrace the edits, and each is saved", () => {
  const answer = new Answer({ score: 0 });
  const drafts = draftsOf(answer);
  answer.set({ score: 1 });
  answer.set({ score: 2 });
  for (const step of ["undo", "undo", "undo", "redo", "redo", "redo"]) answer[step]();
  assert.equal(drafts.map(({ score }) => score).join(""), "121012");
  assert.deepEqual([answer.canUndo, answer.canRedo], [true, false]);
});

test("an edit after an undo leaves nothing to redo", () => {
  const answer = new Answer({ score: 0 });
  answer.set({ score: 1 });
  answer.undo();
  answer.set({ score: 2 });
  answer.redo();
  assert.deepEqual(answer.content, { score: 2 });
});

test("an edit that changes nothing is neither saved nor a step", () => {
  const answer = new Answer({ order: [] }, { order: [1, 2] });
  const [drafts, before] = [draftsOf(answer), answer.content];
  answer.set({ order: [1, 2] });
  assert.deepEqual([drafts, answer.canUndo, answer.touched], [[], false, false]);
  assert.equal(answer.content, before);
});

test("an answer takes only its own fields from a draft", () => {
  const answer = new Answer({ score: 0, note: "" }, { score: 3, editor: "another tab" });
  answer.set({ note: "dark", sequence: 7 });
  assert.deepEqual(answer.content, { score: 3, note: "dark" });
  assert.ok(answer.equals({ note: "dark ", score: 3, revision: 2 }));
  assert.ok(!answer.equals({ note: "dark", score: 4 }));
});

test("a run of typing is one step, and any other edit ends the run", () => {
  const answer = new Answer({ text: "", key: "A" });
  for (const text of ["a", "ab"]) answer.set({ text }, { typing: true });
  answer.set({ key: "B" });
  for (const text of ["abc", "abcd"]) answer.set({ text }, { typing: true });
  const drafts = draftsOf(answer);
  while (answer.canUndo) answer.undo();
  assert.deepEqual(drafts.map(Object.values).map(String), ["ab,B", "ab,A", ",A"]);
});

test("text that is typed into labels is saved, but is no step of its own", () => {
  const answer = new LabelAnswer({ task: { events: [{}, {}] } });
  const drafts = draftsOf(answer);
  answer.setPart(1, { camera: ["static"] });
  answer.setPart(1, { camera_motion_desc: "Still" }, { typing: true });
  assert.deepEqual(drafts[1].events, [{}, { camera: ["static"], camera_motion_desc: "Still" }]);
  answer.undo();
  assert.deepEqual([answer.content.events, answer.canUndo], [[{}, {}], false]);
});

test("a whole drag is one step, and undo selects the boundary that it brings back", () => {
  const segmentation = new Segmentation(100, { verdict: "multi-event", boundaries: [20, 60] });
  const drafts = draftsOf(segmentation);
  segmentation.select(20);
  for (const frame of [30, 40, 90]) segmentation.move(frame);
  assert.deepEqual(drafts, []);
  segmentation.commit();
  assert.deepEqual(drafts, [{ verdict: "multi-event", boundaries: [59, 60] }]);
  segmentation.undo();
  assert.deepEqual([segmentation.boundaries, segmentation.selected, segmentation.changed], [[20, 60], 20, [20]]);
});

test("any edits leave a valid segmentation, and undo retraces them", () => {
  const random = seeded(2);
  const segmentation = new Segmentation(30);
  const [blank, drafts] = [segmentation.content, draftsOf(segmentation)];
  for (let count = 0; count < 400; count++) {
    const [edit, frame] = [["add", "add", "move", "remove", "single"][random(5)], random(35) - 2];
    if (edit === "single") segmentation.set({ verdict: "single-event", boundaries: [] });
    else if (edit === "add") segmentation.add(frame);
    else if (segmentation.selected !== null) segmentation[edit](edit === "move" ? frame : segmentation.selected);
    segmentation.commit();
  }
  const history = [blank, ...drafts.splice(0)];
  assert.ok(history.length > 100);
  for (const { verdict, boundaries } of history) {
    assert.ok(boundaries.every((frame, index) => frame > (boundaries[index - 1] ?? 0) && frame < 30));
    assert.equal(verdict === "multi-event", boundaries.length > 0);
  }
  while (segmentation.canUndo) segmentation.undo();
  assert.deepEqual(drafts.splice(0).reverse(), history.slice(0, -1));
  while (segmentation.canRedo) segmentation.redo();
  assert.deepEqual(drafts, history.slice(1));
});

test("a step outside the content is undone in its turn, and saves no draft", () => {
  const segmentation = new Segmentation(100, { verdict: "multi-event", boundaries: [10] });
  const [rejected, drafts] = [{}, []];
  segmentation.addEventListener("edit", () => drafts.push(segmentation.boundaries));
  segmentation.remove(10);
  segmentation.extendStep((done) => (rejected[10] = done));
  segmentation.addStep((done) => (rejected[50] = done));
  const after = (step) => {
    segmentation[step]();
    return [segmentation.boundaries, rejected[10], rejected[50]];
  };
  assert.deepEqual(after("undo"), [[], true, false]);
  assert.deepEqual(after("undo"), [[10], false, false]);
  assert.deepEqual(after("redo"), [[], true, false]);
  assert.deepEqual(after("redo"), [[], true, true]);
  assert.deepEqual(drafts, [[], [10], []]);
});
