// The suggestions that a person has rejected in one assignment. It does not touch the page.

/** @param {Rejectable} target */
export const nameOf = ({ frame, event, key }) => String(frame ?? `${event}.${key}`);

/** Fires "change". What happened in this browser outranks the server's list, which may be from before it. */
export class Rejections extends EventTarget {
  #onServer = new Set();
  #here = new Map();
  #send;

  /** @param {(target: Rejectable, rejected: boolean) => void} send gets each of this page's changes to the server */
  constructor(send) {
    super();
    this.#send = send;
  }

  /** @param {Rejectable} target */
  has(target) {
    return this.#here.get(nameOf(target)) ?? this.#onServer.has(nameOf(target));
  }

  /** @param {Rejectable[]} targets */
  takeServerList(targets) {
    this.#onServer = new Set(targets.map(nameOf));
  }

  /** Takes note of a change that is on its way to the server already, such as another tab's. */
  note(target, rejected) {
    this.#here.set(nameOf(target), rejected);
    this.dispatchEvent(new Event("change"));
  }

  /** Rejects a suggestion, or takes that back. */
  set(target, rejected) {
    this.#send(target, rejected);
    this.note(target, rejected);
  }
}
