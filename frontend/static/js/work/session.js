// Opens one assignment after another in the workspace, and saves each as it is edited.

import { call, sleep } from "../api.js";
import { byId, counted, findAll, listenUntil, showName } from "../dom.js";
import { mayDecide, noteShown } from "../presses.js";
import { Screen } from "../timeline/screen.js";
import { askedFor, renew } from "./leases.js";
import { assignmentNotice, hint, notice, withdraw } from "./notices.js";
import {
  addressOf,
  explainUnsaved,
  offerGuidelines,
  outbox,
  setup,
  showFailure,
  showLeft,
  showState,
  unsavedTopic,
  waitForWork,
} from "./page.js";
import { Queue } from "./queue.js";
import { Rejections } from "./rejections.js";

export { outbox, setup };
export const { reviewing } = setup;
export const screen = new Screen();
/** @type {{ answer?: import("../answer.js").Answer, lastSubmitted?: Assignment }} */
export const current = {};
/** @type {import("./workspace.js").Workspace} */
let workspace;

// A loop plays on by itself, so it does not show that someone is there.
const isWatching = () => screen.scene?.player.playing && !screen.scene.player.range?.loop;
export const queue = new Queue(isWatching, (assignment) => workspace.excerptOf?.(assignment));

export function start(chosen) {
  workspace = chosen;
  outbox.resume();
  advance(firstWork);
}

async function firstWork() {
  const wanted = await askedFor();
  return wanted ? queue.withClip(wanted) : queue.first();
}

/**
 * A finished assignment shows the submitted answer and not a later draft, unless `showDraft` is set.
 * @param {Work & { showDraft?: boolean }} work
 */
export function open({ assignment, clip, showDraft = false }) {
  const { video, complete, submitted } = assignment;
  const hasDraft = Boolean(assignment.draft);
  if (complete && submitted && !showDraft) assignment.draft = null;
  queue.current = assignment;
  noteShown();
  showState("working");
  const answer = (current.answer = workspace.show(assignment, clip, !complete));
  screen.on(answer, "edit", ({ detail }) => save("draft", answer.content, detail));
  showName(byId("video-name"), video.name, video.folder);

  const reopen = (showDraft) => advance(async () => ({ ...(await queue.fetch(assignment.id)), showDraft }));
  const state = assignmentNotice(assignment, setup, { hasDraft, page: workspace.pageOf(assignment), reopen });
  if (state) notice("state", state.text, state.choices, screen.signal);
  for (const draft of assignment.kept_drafts) {
    if (!answer.equals(draft)) offerDraft(draft, "A draft from another tab is kept");
  }
  followUp(assignment, screen.signal).catch(() => {}); // the person can work without any of it
}

function offerDraft(draft, text) {
  const usable = !queue.current.complete && Object.keys(current.answer.content).some((field) => field in draft);
  const choices = usable ? { "Use it": () => useDraft(draft) } : {};
  notice(`kept-${JSON.stringify(draft)}`, `${text}: ${workspace.summary(draft)}.`, choices, screen.signal);
}

/** Puts a draft on the screen, and keeps the one that it replaces. */
function useDraft(draft) {
  const { answer } = current;
  if ((answer.touched || queue.current.draft) && !answer.equals(draft)) {
    save("draft", answer.content, { aside: true });
    offerDraft(answer.content, "The draft that you had is kept");
  }
  answer.set(draft);
}

/** The requests that can wait until the first picture is on the screen. */
async function followUp(assignment, signal) {
  await screen.nextPicture();
  await sleep(50);
  if (signal.aborted) return;
  queue.loadAhead(screen.scene.clip.source);
  await outbox.drained();
  if (!assignment.complete) {
    // The assignment was fetched in advance. If it has changed since, load it again before the person edits it.
    const fresh = await renew(assignment.id);
    if (!signal.aborted) offerGuidelines(fresh.guidelines_version);
    const untouched = !signal.aborted && !current.answer.touched;
    if (untouched && fresh.revision > assignment.revision) return advance(() => queue.fetch(assignment.id));
    if (untouched && fresh.status === 409 && !assignment.draft) return advance();
  }
  await showLeft();
}

/** Calls `onReply` with each reply about a model's suggestion, and asks again while one is being made. */
export async function pollSuggestion(onReply, firstWaitMs, longestWaitMs = firstWaitMs) {
  const [path, signal] = [`assignments/${queue.current.id}/suggestion/`, screen.signal];
  for (let waitMs = firstWaitMs; !signal.aborted; waitMs = Math.min(waitMs * 1.5, longestWaitMs)) {
    // The server records a suggestion as shown once it is asked for, so a hidden tab does not ask.
    const reply = document.hidden ? null : await call("POST", path).catch(() => null);
    if (reply && !signal.aborted) onReply(reply);
    if (reply && !reply.pending) return;
    await sleep(waitMs);
  }
}

/** The suggestions that the person has rejected in the assignment on the screen. They are saved as edits are. */
export function followRejections() {
  const assignment = queue.current;
  const rejections = new Rejections((target, rejected) => {
    byId("workspace").dataset.begun = String(assignment.id);
    outbox.putRejection(assignment, target, rejected);
  });
  outbox.followRejections(assignment, (target, rejected) => rejections.note(target, rejected), screen.signal);
  return rejections;
}

function save(action, content, options) {
  const assignment = queue.current;
  assignment.revision = Math.max(assignment.revision, outbox.receipt(assignment)?.revision ?? 0);
  byId("workspace").dataset.begun = String(assignment.id);
  outbox.put(assignment, action, content, options);
}

function close(state) {
  queue.current = null;
  screen.clear();
  showState(state);
  byId("video-name").textContent = "";
  history.replaceState(null, "", location.pathname);
}

/** Closes the assignment on the screen and opens the next, waiting for one if the queue is empty. */
export async function advance(fetchWork = () => queue.next()) {
  close("loading");
  try {
    let work = await fetchWork();
    for (let turn = 0; !work; turn++) {
      await waitForWork(turn);
      work = document.hidden ? null : await queue.claim();
    }
    open(work);
  } catch (error) {
    showFailure(error);
  }
}

const longestText = (value) =>
  typeof value === "string" ? [...value].length : Math.max(0, ...Object.values(value ?? {}).map(longestText));

/** Submits an answer or a decision, and goes on. `outcome` tells the person what they did, as in "approved". */
export async function finish(content, outcome) {
  if (!mayDecide()) return;
  const tooLong = findAll("#workspace .too-long").find((message) => message.offsetParent);
  if (tooLong) return hint(`${tooLong.textContent} Shorten it first.`);
  if (longestText(content) > setup.longestText) {
    const [length, limit] = [counted(longestText(content), "character"), setup.longestText.toLocaleString("en")];
    return hint(`One text has ${length}, and the limit is ${limit}. Shorten it first.`);
  }
  const assignment = (current.lastSubmitted = queue.current);
  save("submit", content);
  const result = workspace.resultOf?.(assignment);
  if (result) {
    close("loading");
    await outbox.drained();
    if (outbox.receipt(assignment)?.complete) return location.assign(result);
  }
  hint(`${assignment.video.name}: ${outcome}. ${workspace.wayBack}.`);
  advance();
}

/** Brings back work that only this browser has, such as a caption that is too long, so that it can be corrected. */
async function recover(entry, discard) {
  if (entry.page !== location.pathname) return location.assign(`${entry.page}?assignment=${entry.id}`);
  if (queue.current?.id !== entry.id) await advance(() => queue.fetch(entry.id));
  if (queue.current?.id !== entry.id || queue.current.complete) return;
  useDraft(entry.body);
  discard();
}

function explainRefusal({ detail }) {
  const { entry, error, discard, own } = detail;
  const onScreen = entry.id === queue.current?.id;
  hint();
  if (discard) {
    const correctable = error.status === 400 && entry.page && !(own && onScreen);
    return explainUnsaved(detail, correctable ? { "Use it": () => recover(entry, discard) } : {});
  }
  withdraw(unsavedTopic(entry)); // the server has kept this version, which replaces any that it refused
  const [topic, address] = [`refused-${entry.id}`, addressOf(entry.id)];
  if (!onScreen) {
    const what = entry.action === "submit" ? "was not submitted" : "was not saved as your newest version";
    return notice(topic, `${entry.name} ${what}. ${error.message}`, { "Open it": address });
  }
  const keep = () => save("draft", { ...current.answer.content, replace: true });
  const versions = { "Keep this version": keep, "Load the other": address };
  notice(topic, error.message, error.code === "stale" ? versions : { "Next video": () => advance() }, screen.signal);
}

listenUntil()(outbox, "refused", explainRefusal);
