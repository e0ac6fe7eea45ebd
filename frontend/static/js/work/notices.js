// Telling the person things: a passing hint, a notice that stays, and the state of saving.

import { byId, make } from "../dom.js";

const HINT_MS = 4000;
const SAVING = {
  idle: "",
  saving: "Saving…",
  saved: "Saved",
  kept: "Kept as a draft",
  refused: "Not saved: kept in this browser",
  offline: "Offline: kept in this browser",
  "signed-out": "Signed out: kept in this browser",
};
let hintTimer;

export function hint(text = "") {
  Object.assign(byId("hint"), { textContent: text, hidden: !text });
  clearTimeout(hintTimer);
  hintTimer = setTimeout(() => (byId("hint").hidden = true), HINT_MS);
}

/** `choices` maps a label to an address or a function. A notice replaces an earlier one of its topic. */
export function notice(topic, text, choices = {}, { signal } = {}) {
  withdraw(topic);
  const element = make("div", { className: "notice warn", role: "alert" }, make("p", {}, text));
  element.dataset.topic = topic;
  for (const [label, target] of Object.entries({ ...choices, Dismiss: () => {} })) {
    const onclick = () => (element.remove(), target());
    const link = typeof target === "string";
    element.append(link ? make("a", { className: "button", href: target }, label) : make("button", { onclick }, label));
  }
  byId("notices").append(element);
  signal?.addEventListener("abort", () => element.remove());
}

export function withdraw(topic) {
  for (const element of [...byId("notices").children]) if (element.dataset.topic === topic) element.remove();
}

export function showSaving(status) {
  byId("saving").textContent = SAVING[status];
  byId("saving").dataset.status = status;
  if (status === "signed-out") askToSignIn();
  else withdraw("signed-out");
}

export function askToSignIn() {
  if (document.querySelector("[data-topic=signed-out]")) return;
  const back = encodeURIComponent(location.pathname + location.search);
  const text = "You were signed out. Your work is kept in this browser, and is sent once you sign in.";
  notice("signed-out", text, { "Sign in": `/sign-in/?next=${back}` });
}
