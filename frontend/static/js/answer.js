// One person's answer while they edit it, with undo and redo. It does not touch the page.

/** Equal contents give equal strings, whatever the order of their keys and the spaces around their texts. */
const fingerprint = (content) =>
  JSON.stringify(content, (_, value) => {
    if (typeof value === "string") return value.trim();
    return value?.constructor === Object ? Object.fromEntries(Object.entries(value).sort()) : value;
  });

export const pick = (content, fields) => Object.fromEntries(fields.map((field) => [field, content[field]]));

/**
 * Fires "change" whenever it should be drawn again, and "edit" when there is something new to save. The detail of an
 * "edit" has the content from `before`, whether it was `typing`, and whether undo or redo `restored` the content.
 */
export class Answer extends EventTarget {
  touched = false;
  #fields;
  #committed;
  #past = []; // each step has the `content` to go back to, and any `effect` outside the content
  #future = [];
  #typing = false;

  /** `blank` names the answer's fields and their first values. `saved` is an earlier draft or answer, if any. */
  constructor(blank, saved) {
    super();
    this.#fields = Object.keys(blank);
    this.content = this.#committed = pick({ ...blank, ...saved }, this.#fields);
  }

  get canUndo() {
    return this.#past.length > 0;
  }

  get canRedo() {
    return this.#future.length > 0;
  }

  equals(other) {
    return fingerprint(this.content) === fingerprint(pick(other, this.#fields));
  }

  /** Changes some fields, as one step to undo. The options are those of `commit`. */
  set(changes, options) {
    this.content = pick({ ...this.content, ...changes }, this.#fields);
    this.commit(options);
  }

  /** Shows a change that is not saved until `commit`, such as a drag that is under way. */
  preview(changes) {
    this.content = { ...this.content, ...changes };
    this.dispatchEvent(new Event("change"));
  }

  /** Makes what has changed one step to undo, or `merge`s it into the last step, as a run of `typing` does. */
  commit({ typing = false, merge = typing && this.#typing } = {}) {
    if (JSON.stringify(this.content) === JSON.stringify(this.#committed)) {
      this.content = this.#committed;
      return;
    }
    if (!merge) this.#past.push({ content: this.#committed });
    this.#future = [];
    this.#announce({ typing });
  }

  /** Makes a step to undo of something outside the content. `effect(true)` does it, and `effect(false)` undoes it. */
  addStep(effect) {
    this.#past.push({ content: this.#committed });
    [this.#future, this.#typing] = [[], false];
    this.extendStep(effect);
  }

  /** Like `addStep`, but it is undone together with the last edit. */
  extendStep(effect) {
    this.#past.at(-1).effect = effect;
    effect(true);
    this.dispatchEvent(new Event("change"));
  }

  undo() {
    this.#restore(this.#past, this.#future);
  }

  redo() {
    this.#restore(this.#future, this.#past);
  }

  #restore(from, to) {
    if (!from.length) return;
    const { content, effect } = from.pop();
    to.push({ content: this.#committed, effect });
    this.content = content;
    effect?.(to === this.#past);
    if (content === this.#committed) this.dispatchEvent(new Event("change"));
    else this.#announce({ restored: true });
  }

  #announce({ typing = false, restored = false }) {
    const detail = { before: this.#committed, typing, restored };
    [this.#committed, this.#typing, this.touched] = [this.content, typing, true];
    this.dispatchEvent(new CustomEvent("edit", { detail }));
    this.dispatchEvent(new Event("change"));
  }
}
