// The page on which people annotate and review: one assignment after another.

import { call, sleep } from "../api.js";
import { byId, counted, make } from "../dom.js";
import { Cuts } from "../timeline/cuts.js";
import { bind } from "../timeline/keys.js";
import { Screen } from "../timeline/screen.js";
import { ask, showGuidelines } from "./dialogs.js";
import { editingActions, inspectingActions, nextDispute } from "./editing.js";
import { hint, notice, showSaving } from "./notices.js";
import { Outbox } from "./outbox.js";
import { attachPanel } from "./panel.js";
import { Queue } from "./queue.js";

const LOOK_AGAIN_MS = 2500;
// A double press of Enter must not approve a video that nobody has seen.
const SHORTEST_LOOK_MS = 250;

const setup = JSON.parse(byId("setup").textContent);
const reviewing = setup.kind === "review";
const screen = new Screen();
const outbox = new Outbox(document.body.dataset.person);
const queue = new Queue(setup, outbox, () => screen.scene?.player.playing);
let openedAt = 0;
let last = null; // the assignment that was submitted last

const addressOf = (id) => `${location.pathname}?assignment=${id}`;
const summary = ({ verdict, boundaries = [] }) => (boundaries.length ? counted(boundaries.length, "cut") : verdict ?? "no cuts");

function open({ assignment, clip }) {
  const { video, review, item } = assignment;
  const cuts = new Cuts(video.frames, assignment.draft ?? assignment.submitted ?? review?.proposal);
  const editable = !assignment.complete;
  queue.current = assignment;
  openedAt = performance.now();
  byId("bench").dataset.state = "working";
  screen.show({ clip, cuts, editable, round: review?.round, title: "Result" });
  attachPanel(screen, review?.proposal);
  cuts.addEventListener("edit", () => save("draft", cuts.content));

  Object.assign(byId("video-name"), { textContent: video.name, title: `${video.folder}/${video.name}` });
  byId("disputes")?.replaceChildren(...(review.round.consensus.disputes.map((text) => make("li", {}, text))));
  const whileShown = { signal: screen.signal };
  if (!editable) {
    const way = setup.mayReview ? "To change the result, reopen it for review on its page." : "A reviewer can reopen it.";
    const choices = { "Its page": `/videos/${video.uuid}/`, "Next video": location.pathname };
    notice("state", `This is finished, so it cannot change here. ${way}`, choices, whileShown);
  } else if (assignment.submitted) {
    notice("state", "You have answered this one. Submit again to revise your answer.", { "Leave it": location.pathname }, whileShown);
  } else if (item.note) {
    notice("state", `Sent back by a reviewer: ${item.note}`, {}, whileShown);
  }
  assignment.kept_drafts.filter((draft) => !cuts.equals(draft)).slice(0, 3).forEach((draft, index) => {
    const choices = editable && draft.boundaries ? { "Use it": () => cuts.replace(draft) } : {};
    notice(`kept-${index}`, `A draft from another tab is kept: ${summary(draft)}.`, choices, whileShown);
  });

  followUp(assignment, screen.scene, screen.signal).catch(() => {}); // none of it is needed to carry on
}

/** What can wait until the picture is up. */
async function followUp(assignment, { player, cuts, editable }, signal) {
  await Promise.race([new Promise((shown) => player.addEventListener("picture", shown)), sleep(1000)]);
  await sleep(50);
  if (signal.aborted) return;
  queue.loadAhead();
  await outbox.drained();
  if (editable) {
    // It was fetched a while ago. If it has changed since, catch up before any work goes into it.
    const now = await call("POST", `assignments/${assignment.id}/renew/`).catch((error) => error);
    const untouched = !signal.aborted && !cuts.canUndo && !cuts.canRedo;
    if (untouched && now.revision > assignment.revision) return advance(() => queue.fetch(assignment.id));
    if (untouched && now.status === 409 && !assignment.draft) return advance();
  }
  byId("left").textContent = `${(await queue.size()).available.toLocaleString("en")} left`;
}

function save(action, content) {
  const assignment = queue.current;
  assignment.revision = Math.max(assignment.revision, outbox.receipt(assignment)?.revision ?? 0);
  outbox.put(assignment, action, content);
}

function close(state) {
  queue.current = null;
  screen.clear();
  byId("bench").dataset.state = state;
  byId("video-name").textContent = "";
  history.replaceState(null, "", location.pathname);
}

async function advance(fetchFirst = () => queue.next()) {
  close("loading");
  try {
    let work = await fetchFirst();
    while (!work) {
      const size = await queue.size().catch(() => null);
      if (size) explainEmpty(size);
      await sleep(size?.arriving ? 500 : LOOK_AGAIN_MS);
      work = document.hidden ? null : await queue.claim();
    }
    open(work);
  } catch (error) {
    byId("bench").dataset.state = "failed";
    notice("failed", error.message, { "Go to the queue": location.pathname });
  }
}

function explainEmpty({ arriving, with_others: withOthers }) {
  byId("bench").dataset.state = arriving ? "arriving" : "empty";
  byId("left").textContent = "";
  byId("with-others").textContent = withOthers ? `Other people still have to finish ${counted(withOthers, "video")}.` : "";
}

async function finish(content, said) {
  const assignment = (last = queue.current);
  save("submit", content);
  if (setup.showResults && !reviewing) {
    close("loading");
    await outbox.drained();
    if (outbox.receipt(assignment)?.complete) return location.assign(`/videos/${assignment.video.uuid}/?answered`);
  }
  hint(`${assignment.video.name}: ${said}. P ${reviewing ? "opens its page" : "goes back to it"}.`);
  advance();
}

function submit() {
  const { cuts } = screen.scene;
  if (!cuts.verdict) return hint("Cut with B, or press S for single-event or D for difficult.");
  if (!reviewing) return finish(cuts.content, summary(cuts.content));
  if (performance.now() - openedAt < SHORTEST_LOOK_MS) return;
  const unchanged = cuts.equals(queue.current.review.proposal);
  finish({ decision: unchanged ? "approve" : "edit", ...cuts.content }, unchanged ? "approved" : "edited");
}

/** Asks for a reason, sends it, and moves on. */
function leave(dialog, path, said) {
  const assignment = queue.current;
  screen.scene.player.pause();
  ask(dialog, async (values) => {
    await call("POST", path, values);
    hint(`${assignment.video.name}: ${said}.`);
    advance();
  });
}

outbox.addEventListener("status", () => showSaving(outbox.status));
outbox.addEventListener("refused", ({ detail: { entry, error, discard } }) => {
  hint();
  if (discard) {
    const text = `Your work on ${entry.name} is kept in this browser, but the server refused it. ${error.message}`;
    return notice(`refused-${entry.id}`, text, { "Discard it": discard });
  }
  if (entry.id !== queue.current?.id) {
    const what = entry.action === "submit" ? "was not submitted" : "was not saved as your newest version";
    return notice(`refused-${entry.id}`, `${entry.name} ${what}. ${error.message}`, { "Open it": addressOf(entry.id) });
  }
  const keepThis = () => save("draft", { ...screen.scene.cuts.content, replace: true });
  const choices = error.code === "stale"
    ? { "Keep this version": keepThis, "Load the other": addressOf(entry.id) }
    : { "Next video": () => advance() };
  notice("refused", error.message, choices, { signal: screen.signal });
});

const changing = {
  ...editingActions(screen),
  submit,
  skip: () => leave("skip", `assignments/${queue.current.id}/skip/`, "skipped"),
};
const watching = {
  ...screen.actions,
  ...inspectingActions(screen),
  report: () => leave("report", `videos/${queue.current.video.uuid}/report/`, "reported, and out of everyone's queue"),
};
if (reviewing) {
  watching.nextDispute = () => nextDispute(screen);
  changing.sendBack = () => ask("send-back", ({ note }) => finish({ decision: "send-back", note }, "sent back"));
}
const always = {
  guidelines: () => (screen.scene?.player.pause(), showGuidelines(setup.project)),
  keys: () => byId("keys-dialog").showModal(),
  async previous() {
    if (!last) return location.assign(`/p/${setup.project}/my-work/`);
    await outbox.drained();
    location.assign(reviewing ? `/videos/${last.video.uuid}/` : addressOf(last.id));
  },
};
bind({ ...changing, ...watching, ...always }, (action) => {
  return action in always || (screen.scene && (action in watching || screen.scene.editable));
});

byId("bench").classList.add("ready");
const asked = new URLSearchParams(location.search);
outbox.resume();
advance(async () => {
  if (asked.has("assignment")) {
    history.replaceState(null, "", addressOf(Number(asked.get("assignment"))));
    return queue.fetch(asked.get("assignment"));
  }
  const wanted = asked.has("video") && (await queue.claim({ video: asked.get("video") }));
  if (wanted === null) notice("taken", "That video is with someone else, so here is the next in your queue.");
  if (wanted) history.replaceState(null, "", addressOf(wanted.assignment.id));
  return wanted || queue.first();
});
