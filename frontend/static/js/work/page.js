// What every workspace has, whatever it shows: its setup, its outbox, and what it says while there is no work.

import { call, sleep } from "../api.js";
import { byId, counted, find, findAll, listenUntil } from "../dom.js";
import { showGuidelines } from "./dialogs.js";
import { hint, notice, showSaving, withdraw } from "./notices.js";
import { Outbox } from "./outbox.js";

const LOOK_AGAIN_MS = 2500;

/** @type {Setup} */
export const setup = JSON.parse(byId("setup").textContent);
export const outbox = new Outbox();
export const addressOf = (id) => `${location.pathname}?assignment=${id}`;

export const queueSize = (kind = setup.kind) => call("GET", `projects/${setup.project}/queues/${kind}/`);

/** @param {"loading" | "working" | "arriving" | "empty" | "failed"} state */
export function showState(state) {
  byId("workspace").dataset.state = state;
}

export function showFailure(error) {
  showState("failed");
  notice("failed", error.message, { "Go to the queue": location.pathname });
}

export async function showLeft() {
  const size = await queueSize();
  const sentBack = size.sent_back ? `, ${size.sent_back.toLocaleString("en")} sent back` : "";
  byId("left").textContent = `${size.available.toLocaleString("en")} left${sentBack}`;
}

/** Opens the guidelines if the person has not read this version. */
export function offerGuidelines(version) {
  if (!(version > setup.guidelinesSeen) || find("dialog", "[open]")) return;
  setup.guidelinesSeen = version;
  showGuidelines(setup.project);
}

/**
 * Call this when a claim gave nothing, for the `turn`th time in a row. It resolves when it is time to claim again.
 * Meanwhile it says why there is no work, if the screen `isEmpty`.
 */
export async function waitForWork(turn, isEmpty = () => true) {
  const size = await queueSize().catch(() => null);
  if (size && isEmpty()) explainEmpty(size);
  if (isEmpty() && (turn < 3 || turn % 4 === 0)) offerOtherQueues().catch(() => {});
  await sleep(size?.arriving ? 500 : LOOK_AGAIN_MS);
}

function explainEmpty({ arriving, with_others: count }) {
  showState(arriving ? "arriving" : "empty");
  byId("left").textContent = "";
  byId("with-others").textContent = count ? `Other people still have to finish ${counted(count, setup.noun)}.` : "";
}

export async function offerOtherQueues() {
  const waiting = await call("GET", `projects/${setup.project}/queues/`);
  for (const link of findAll("#elsewhere a")) {
    link.hidden = !waiting[link.dataset.kind] || link.dataset.kind === setup.kind;
    link.lastElementChild.textContent = waiting[link.dataset.kind]?.toLocaleString("en");
  }
}

export const unsavedTopic = ({ id, body }) => `unsaved-${id}-${body.editor}`;

/** Says that only this browser has a change, because the server refused it. `refusal` comes from the outbox. */
export function explainUnsaved({ entry, error, discard, own }, choices = {}) {
  const whose = own ? "Your" : "An earlier version of your";
  const text = `${whose} work on ${entry.name} is kept in this browser, but the server refused it. ${error.message}`;
  notice(unsavedTopic(entry), text, { ...choices, "Discard it": discard });
}

const on = listenUntil();
on(window, "hurried", () => hint("Presses this close together count as one. Have a look, and then press again."));
on(outbox, "status", () => {
  showSaving(outbox);
  byId("workspace").dataset.unsent = JSON.stringify(outbox.unsentIds); // for leaving.js
});
on(outbox, "taken", ({ detail: { entry } }) => {
  withdraw(unsavedTopic(entry));
  if (!entry.body.aside) withdraw(`refused-${entry.id}`); // a draft set aside is taken even while a conflict stands
});
