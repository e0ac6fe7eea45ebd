// Small helpers for finding, making and listening to elements.

export const byId = (id) => document.getElementById(id);

/** @type {<T extends Tag>(tag: T, selector?: string, within?: ParentNode) => HTMLElementTagNameMap[T]} */
export const find = (tag, selector = "", within = document) => within.querySelector(tag + selector);

/** @type {(selector: string) => HTMLElement[]} */
export const findAll = (selector) => Array.from(document.querySelectorAll(selector));

export const actionButton = (action) => find("button", `[data-action=${action}]`);

/**
 * Children that are strings become text, never markup.
 * @type {<T extends Tag>(tag: T, properties?: Properties<T>, ...children: (Node | string)[]) => HTMLElementTagNameMap[T]}
 */
export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/**
 * Gives a function that adds event listeners, which are all removed when `signal` aborts.
 * @type {(signal?: AbortSignal) => Listen}
 */
export const listenUntil = (signal) => (target, name, listener) =>
  target?.addEventListener(name, /** @type {EventListener} */ (listener), { signal });

export const counted = (count, noun, plural = `${noun}s`) =>
  `${count.toLocaleString("en")} ${count === 1 ? noun : plural}`;

// A take's frames, or else the last few characters, in which the names of a folder's files tend to differ.
const END_OF_NAME = /(\d{1,7}-\d{1,7}\.\w{1,4}|.{0,12})$/u;

/** A file's name. Where it does not fit, it is cut short in the middle, because its end tells it from others. */
export function fileName(name) {
  const parts = [name.slice(0, name.search(END_OF_NAME)), name.match(END_OF_NAME)[0]];
  return make("span", { className: "file-name", dir: "auto" }, ...parts.map((part) => make("span", {}, part)));
}

/** Puts a file's name in `element`, with its whole path for whoever points at it. */
export function showName(element, name, folder = undefined) {
  element.replaceChildren(fileName(name));
  element.title = folder === undefined ? "" : `${folder}/${name}`;
}

export function paint(canvas, picture) {
  const [width, height] = [picture.videoWidth ?? picture.width, picture.videoHeight ?? picture.height];
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  canvas.getContext("2d").drawImage(picture, 0, 0);
}

/** Leaves a field alone if it has this value already, so that its caret stays where it is. */
export function setValue(field, value = "") {
  if (field.value === value) return;
  field.value = value;
  checkLength(field);
}

/** Makes a field invalid, and says so below it, while it is over its limit. site.js keeps that in `data-longest`. */
export function checkLength(field, value = field.value) {
  const [length, longest] = [[...value].length, Number(field.dataset.longest ?? field.maxLength)];
  if (longest < 0) return;
  const text = `This has ${counted(length, "character")}, and the limit is ${longest.toLocaleString("en")}.`;
  field.setCustomValidity(length > longest ? text : "");
  if (field.nextElementSibling?.matches(".too-long")) field.nextElementSibling.remove();
  if (length > longest) field.after(make("small", { className: "error too-long", role: "alert" }, text));
}
