// The outbox against stand-ins for the browser's storage and for the server.

import assert from "node:assert/strict";
import { beforeEach, mock, test } from "node:test";

class Storage {
  getItem(key) {
    return this[key] ?? null;
  }
  setItem(key, value) {
    this[key] = value;
  }
  removeItem(key) {
    delete this[key];
  }
}

globalThis.document = { body: { dataset: { person: "7-1700000000" } }, cookie: "" };
globalThis.location = { pathname: "/p/birds/annotate/" };
const { Outbox } = await import("../../frontend/static/js/work/outbox.js");
mock.timers.enable({ apis: ["setTimeout"] });

const ASSIGNMENT = { id: 12, revision: 3, active_ms: 4000, video: { name: "gull.mp4" } };
let outbox, requests, refusals, page;

const stored = () => Object.values(localStorage).map((text) => JSON.parse(text).body.boundaries);
const sent = () => requests.map(({ body }) => body.boundaries);
const settle = () => new Promise(setImmediate);

/** Answers the newest request. */
async function reply(status, body = {}) {
  requests.at(-1).resolve({ status, ok: status < 400, json: async () => body });
  await settle();
}

async function wait(ms) {
  await settle();
  mock.timers.tick(ms);
  await settle();
}

beforeEach(() => {
  [requests, refusals, page] = [[], [], new EventTarget()];
  globalThis.localStorage = new Storage();
  globalThis.addEventListener = (name, listener) => page.addEventListener(name, listener);
  globalThis.fetch = (url, { body }) =>
    new Promise((resolve, reject) => requests.push({ url, body: JSON.parse(body), resolve, reject }));
  outbox = new Outbox();
  outbox.addEventListener("refused", ({ detail }) => refusals.push(detail));
});

test("a change stays in storage until the server has it", async () => {
  outbox.put(ASSIGNMENT, "submit", { boundaries: [5] });
  assert.deepEqual([stored(), outbox.status, requests[0].url], [[[5]], "saving", "/api/assignments/12/submit/"]);
  await reply(200, { revision: 4 });
  assert.deepEqual([stored(), outbox.status, outbox.receipt(ASSIGNMENT)], [[], "saved", { revision: 4 }]);
});

test("of the changes made during a request, only the newest is sent", async () => {
  for (const frame of [1, 2, 3]) outbox.put(ASSIGNMENT, "draft", { boundaries: [frame] });
  await reply(200);
  assert.deepEqual(stored(), [[3]]);
  await reply(200);
  assert.deepEqual([sent(), stored()], [[[1], [3]], []]);
  assert.ok(requests[1].body.sequence > requests[0].body.sequence);
});

test("a draft that is set aside is not replaced by the next change", async () => {
  outbox.put(ASSIGNMENT, "draft", { boundaries: [1] }, { aside: true });
  outbox.put(ASSIGNMENT, "draft", { boundaries: [2] });
  assert.deepEqual(stored(), [[1], [2]]);
  await reply(200, { revision: 9 });
  assert.equal(outbox.receipt(ASSIGNMENT), undefined);
});

test("typing is stored at once and sent together", async () => {
  for (const frame of [1, 2]) outbox.put(ASSIGNMENT, "draft", { boundaries: [frame] }, { typing: true });
  assert.deepEqual([stored(), sent()], [[[2]], []]);
  await wait(700);
  assert.deepEqual(sent(), [[2]]);
});

for (const [trouble, fail, status] of [
  ["a lost connection", () => requests[0].reject(new TypeError("Failed to fetch")), "offline"],
  ["a server error", () => reply(503), "offline"],
  ["being signed out", () => reply(401), "signed-out"],
]) {
  test(`the same change is sent again after ${trouble}`, async () => {
    outbox.put(ASSIGNMENT, "draft", { boundaries: [5] });
    await fail();
    await wait(1500);
    assert.deepEqual([outbox.status, stored(), requests[1].body], [status, [[5]], requests[0].body]);
    await reply(200);
    assert.deepEqual([outbox.status, stored(), refusals], ["saved", [], []]);
  });
}

test("after a conflict the server keeps the draft, so the browser lets go of it", async () => {
  outbox.put(ASSIGNMENT, "draft", { boundaries: [5] });
  await reply(409, { code: "stale" });
  assert.deepEqual([outbox.status, stored(), refusals[0].error.code], ["kept", [], "stale"]);
});

test("a change that the server refuses stays in storage until the person discards it", async () => {
  outbox.put(ASSIGNMENT, "submit", { boundaries: [5] });
  await reply(400, { detail: "Too long." });
  assert.deepEqual([outbox.status, outbox.empty, stored()], ["refused", true, [[5]]]);
  refusals[0].discard();
  assert.deepEqual(stored(), []);
});

test("discarding a refused change leaves a newer one alone", async () => {
  outbox.put(ASSIGNMENT, "draft", { boundaries: [5] });
  await reply(400);
  outbox.put(ASSIGNMENT, "draft", { boundaries: [6] });
  refusals[0].discard();
  assert.deepEqual(stored(), [[6]]);
});

test("when storage is full, leaving the page asks first until the change is sent", async () => {
  const mayLeave = () => page.dispatchEvent(new Event("beforeunload", { cancelable: true }));
  mock.method(localStorage, "setItem", () => assert.fail("The quota is exceeded."));
  outbox.put(ASSIGNMENT, "draft", { boundaries: [5] });
  assert.equal(mayLeave(), false);
  await reply(200);
  assert.equal(mayLeave(), true);
});

test("what version 0.1.0 left in storage is sent oldest first, and only this person's", async () => {
  const leave = (person, id, action, at) =>
    localStorage.setItem(
      `longtake.unsent.${person}.${id}.1-2-3`,
      `{"id":${id},"name":"a.mp4","page":"/p/birds/annotate/","action":"${action}","at":${at},"body":` +
        `{"boundaries":[${id}],"editor":"1-2-3","sequence":1,"revision":0,"aside":false,"active_ms":0}}`,
    );
  leave("7-1700000000", 2, "draft", 200);
  leave("7-1700000000", 1, "submit", 100);
  leave("8-1700000000", 3, "draft", 50);
  outbox.resume();
  await reply(200);
  await reply(200);
  const urls = requests.map(({ url }) => url);
  assert.deepEqual(urls, ["/api/assignments/1/submit/", "/api/assignments/2/draft/"]);
  assert.deepEqual(stored(), [[3]]);
});

test("answers and taking them back reach the server in their order, also from the next page", async () => {
  for (const [action, verdict] of [["submit", "keep"], ["take-back"], ["submit", "difficult"], ["take-back"]]) {
    outbox.put({ ...ASSIGNMENT, active_ms: 1234.56 }, action, { verdict });
  }
  assert.deepEqual([outbox.unsentIds, requests[0].body.active_ms], [[12], 1235]);
  globalThis.localStorage = Object.assign(new Storage(), Object.fromEntries(Object.entries(localStorage).reverse()));
  requests = [];
  new Outbox().resume();
  for (let turn = 0; turn < 4; turn++) await reply(200);
  const told = requests.map(({ url, body }) => body.verdict ?? url.split("/").at(-2));
  assert.deepEqual([told, stored()], [["keep", "take-back", "difficult", "take-back"], []]);
});

test("rejections wait through an outage, go before the submit, and only the last about each is sent", async () => {
  outbox.put(ASSIGNMENT, "draft", { boundaries: [5] });
  await reply(503);
  outbox.putRejection(ASSIGNMENT, { frame: 9 }, true);
  outbox.putRejection(ASSIGNMENT, { frame: 40 }, true);
  outbox.putRejection(ASSIGNMENT, { frame: 9 }, false);
  outbox.put(ASSIGNMENT, "submit", { boundaries: [5] });
  const inAnotherTab = [];
  new Outbox().followRejections(ASSIGNMENT, ({ frame }, rejected) => inAnotherTab.push([frame, rejected]));
  assert.deepEqual(Object.fromEntries(inAnotherTab), { 9: false, 40: true });
  await wait(1500);
  for (const _ of [1, 2, 3]) await reply(200, { revision: 4 });
  const calls = requests.slice(1).map(({ url }) => url.replace("/api/assignments/12/", ""));
  assert.deepEqual([calls, stored()], [["suggestion/reject/", "suggestion/restore/", "submit/"], []]);
});

test("a rejection neither raises an alarm nor hides one about the answer", async () => {
  outbox.putRejection(ASSIGNMENT, { event: 0, key: "camera" }, true);
  await reply(400);
  assert.deepEqual([outbox.status, refusals, stored()], ["saved", [], []]);
  outbox.put(ASSIGNMENT, "draft", { boundaries: [5] });
  await reply(409);
  outbox.putRejection(ASSIGNMENT, { frame: 9 }, true);
  await reply(200);
  assert.deepEqual([outbox.status, outbox.receipt(ASSIGNMENT)], ["kept", undefined]);
});
