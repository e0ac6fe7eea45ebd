// Getting assignments from the server, renewing their leases, and giving one up with a reason.

import { call, retry, sleep } from "../api.js";
import { byId, find } from "../dom.js";
import { ask } from "./dialogs.js";
import { askToSignIn, hint, notice, withdraw } from "./notices.js";
import { addressOf, outbox, setup } from "./page.js";

const IDLE_AFTER_MS = 30_000;
const SENDING_PATIENCE_MS = 2500;
export const RENEW_EVERY_S = 60;

const query = new URLSearchParams(location.search); // read at once, because the workspaces clear it
let lastInput = performance.now();
for (const name of ["keydown", "pointermove", "pointerdown", "wheel"]) {
  addEventListener(name, () => (lastInput = performance.now()), { passive: true });
}

/** Whether someone has used the page lately. Only then does time count, and are leases renewed. */
export const isInUse = () => performance.now() - lastInput < IDLE_AFTER_MS;

async function request(method, path, body) {
  await outbox.drained(); // or the server would offer again what was just answered
  const reply = await retry(() => call(method, path, body), askToSignIn);
  withdraw("signed-out");
  return reply;
}

/** Posts to one of this queue's calls, such as "claim", and keeps trying through an outage. */
export const askQueue = (action, body = {}) =>
  request("POST", `queues/${setup.kind}/${action}/`, { project: setup.project, ...body });

/** @returns {Promise<Assignment>} */
export const getAssignment = (id) => request("GET", `assignments/${Number(id)}/`);

/** @returns {Promise<Assignment>} the assignment, video or work item that the page's address asks for, if any */
export async function askedFor() {
  if (query.has("assignment")) {
    history.replaceState(null, "", addressOf(Number(query.get("assignment"))));
    const assignment = await getAssignment(query.get("assignment"));
    if (assignment.item.kind === setup.kind) return assignment;
    location.replace(find("a", `[data-kind=${assignment.item.kind}]`, byId("elsewhere")).pathname + location.search);
    return new Promise(() => {}); // the other kind's page takes over
  }
  const name = ["video", "item"].find((name) => query.has(name));
  const wanted = name && (await askQueue("claim", { [name]: query.get(name) }));
  if (wanted === null) notice("taken", "That video is finished, or others have it. Here is the next in your queue.");
  if (wanted) history.replaceState(null, "", addressOf(wanted.id));
  return wanted;
}

/** Gives the server's receipt, or the error. */
export async function renew(id) {
  try {
    const receipt = await call("POST", `assignments/${id}/renew/`);
    withdraw("signed-out");
    return receipt;
  } catch (error) {
    askToSignIn(error);
    return error;
  }
}

/**
 * Asks for a reason in a dialog, skips the assignment or reports its video, and then calls `goOn`.
 * @type {(how: "skip" | "report", assignment: Assignment, goOn: () => unknown) => void}
 */
export function giveUp(how, { id, video }, goOn) {
  const [path, outcome] = {
    skip: [`assignments/${id}/skip/`, "skipped"],
    report: [`videos/${video.uuid}/report/`, "reported, and out of the queue"],
  }[how];
  ask(how, async (values) => {
    await Promise.race([outbox.drained(), sleep(SENDING_PATIENCE_MS)]); // if offline, the call below reports it
    await call("POST", path, values);
    hint(`${video.name}: ${outcome}.`);
    goOn();
  });
}
