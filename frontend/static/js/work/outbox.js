// Every change is written to this browser's storage first, and removed once the server has it.
// The server orders changes by editor, sequence and revision, so sending one twice is harmless.

import { call, person, sleep } from "../api.js";
import { nameOf } from "./rejections.js";

const RETRY_MS = 1500;
const TYPING_MS = 700; // letters are stored at once, and sent together
const [REJECT, RESTORE] = ["suggestion/reject", "suggestion/restore"];

const isRejection = ({ action }) => action === REJECT || action === RESTORE;

/** Fires "status" when that changes, and "taken" or "refused" when the server has answered a change. */
export class Outbox extends EventTarget {
  /** "idle", "saving", "saved", "kept", "refused", "offline" or "signed-out" */
  status = "idle";
  trouble = null; // the error behind "offline" or "signed-out"
  #prefix = `longtake.unsent.${person}.`;
  #editor = crypto.getRandomValues(new Uint32Array(3)).join("-");
  #sequence = 0;
  #waiting = new Map();
  #receipts = new Map();
  #takenBackAt = new Map(); // by assignment, the sequence of the last "take-back"
  #sending = null;
  #typingTimer = null;
  #unstored = false;
  #outcome = "saved"; // of the last draft or submit

  constructor() {
    super();
    addEventListener("beforeunload", (event) => this.#unstored && this.#waiting.size && event.preventDefault());
  }

  get empty() {
    return this.#waiting.size === 0;
  }

  /** The assignments that have changes waiting. */
  get unsentIds() {
    return [...new Set([...this.#waiting.values()].map(({ id }) => id))];
  }

  /** Sends what earlier tabs left behind. */
  resume() {
    const left = Object.entries(localStorage).filter(([key]) => key.startsWith(this.#prefix));
    const entries = left.map(([key, text]) => [key, JSON.parse(text)]);
    entries.sort(([, a], [, b]) => a.at - b.at || a.body.sequence - b.body.sequence);
    for (const [key, entry] of entries) this.#waiting.set(key, entry);
    return this.drained();
  }

  /**
   * `action` is "draft" or "submit". It replaces this tab's unsent change to the same assignment. A draft that is
   * set `aside` gets an editor id of its own, so that it replaces nothing and nothing replaces it.
   * The action "take-back" must reach the server between the changes before and after it, so none replaces another.
   */
  put({ id, video, revision, active_ms }, action, content, { typing = false, aside = false } = {}) {
    const sequence = ++this.#sequence;
    const editor = aside ? `${this.#editor}-${sequence}` : this.#editor;
    if (action === "take-back") this.#takenBackAt.set(id, sequence);
    const turn = this.#takenBackAt.has(id) ? `.${this.#takenBackAt.get(id)}.${action}` : "";
    const key = `${this.#prefix}${id}.${editor}${turn}`;
    const body = { ...content, editor, sequence, revision, aside, active_ms: Math.round(active_ms) };
    this.#receipts.delete(id);
    this.#store(key, { id, name: video.name, page: location.pathname, action, body, at: Date.now() }, typing);
  }

  /** Rejects one suggestion, or takes that back. It replaces any tab's unsent change about the same suggestion. */
  putRejection({ id }, target, rejected) {
    const entry = { id, action: rejected ? REJECT : RESTORE, body: target, at: Date.now() };
    this.#store(`${this.#prefix}${id}.suggestion.${nameOf(target)}`, entry);
  }

  /** Calls `note(target, rejected)` for an assignment's unsent rejections, and then for each that another tab makes. */
  followRejections({ id }, note, signal) {
    const take = (entry) => entry?.id === id && isRejection(entry) && note(entry.body, entry.action === REJECT);
    const read = (key, text) => key?.startsWith(this.#prefix) && take(JSON.parse(text));
    for (const entry of this.#waiting.values()) take(entry);
    for (const [key, text] of Object.entries(localStorage)) read(key, text);
    addEventListener("storage", ({ key, newValue }) => read(key, newValue), { signal });
  }

  #store(key, entry, typing = false) {
    this.#waiting.delete(key); // so that a submit follows the rejections before it, which it would otherwise close off
    this.#waiting.set(key, entry);
    try {
      localStorage.setItem(key, JSON.stringify(entry));
    } catch {
      this.#unstored = true; // storage is full, so leaving the page asks first
    }
    this.#setStatus(["offline", "signed-out"].includes(this.status) ? this.status : "saving");
    if (!typing) return void this.drained();
    this.#typingTimer ??= setTimeout(() => {
      this.#typingTimer = null;
      this.drained();
    }, TYPING_MS);
  }

  /** The server's reply to the last change to an assignment, if it took it. */
  receipt(assignment) {
    return this.#receipts.get(assignment.id);
  }

  /** Resolves when nothing is left to send. */
  async drained() {
    while (this.#waiting.size) await (this.#sending ??= this.#sendFirst().finally(() => (this.#sending = null)));
  }

  async #sendFirst() {
    const [[key, entry]] = this.#waiting;
    let refusal = null;
    try {
      const receipt = await call("POST", `assignments/${entry.id}/${entry.action}/`, entry.body);
      // The revision of a draft that was set aside may be another tab's.
      if (!entry.body.aside && !isRejection(entry)) this.#receipts.set(entry.id, receipt);
    } catch (error) {
      if (error.temporary) {
        this.trouble = error;
        this.#setStatus(error.signedOut ? "signed-out" : "offline");
        return sleep(RETRY_MS);
      }
      refusal = error;
    }
    if (this.#waiting.get(key) !== entry) return; // a newer change has taken its place
    this.#waiting.delete(key);
    // After a conflict the server holds the draft. After any other refusal only this browser has it.
    const safe = !refusal || refusal.status === 409;
    const discard = () => localStorage.getItem(key) === JSON.stringify(entry) && localStorage.removeItem(key);
    // A rejection is refused only once there is nothing left to reject, so no work is lost with it.
    if (safe || isRejection(entry)) discard();
    if (!isRejection(entry)) {
      const detail = { entry, error: refusal, discard: safe ? null : discard, own: entry.body.editor === this.#editor };
      this.#outcome = !refusal ? "saved" : safe ? "kept" : "refused";
      this.dispatchEvent(new CustomEvent(refusal ? "refused" : "taken", { detail }));
    }
    this.#setStatus(this.#waiting.size ? "saving" : this.#outcome);
  }

  #setStatus(status) {
    this.status = status;
    this.dispatchEvent(new Event("status"));
  }
}
