// The panel beside the clips: the view, the speed, what the page's key would decide, and the last decisions.

import { actionButton, byId, counted, find, make, showName } from "../dom.js";
import { fileOf, tileOf } from "../timeline/clip.js";
import { offerOtherQueues, queueSize } from "../work/page.js";
import { setText, speedText } from "./card.js";
import { VERDICT_NAMES } from "./verdicts.js";
import { paceFactor, speedFor } from "./watching.js";

const LIST = new Intl.ListFormat("en-GB");
/** @type {Map<TriageEntry, HTMLElement>} */
const recentItems = new Map();

/** As in "Clip 2 is" or "Clips 1, 4 and 5 are". */
export function clipsAre(cards) {
  const numbers = LIST.format(cards.map(({ place }) => String(place + 1)));
  return cards.length > 1 ? `Clips ${numbers} are` : `Clip ${numbers} is`;
}

/**
 * The parts that change only with the lineup. A click on a recent decision calls `takeBack` with it.
 * @param {import("./lineup.js").Lineup} lineup
 */
export function drawLineup({ isGrid, shown, recent }, takeBack) {
  byId("workspace").dataset.view = isGrid ? "grid" : "single";
  for (const view of ["single", "grid"]) {
    find("button", `[data-view=${view}]`).ariaPressed = String(isGrid === (view === "grid"));
  }
  const video = isGrid ? null : shown[0]?.assignment.video;
  const name = video?.name ?? (shown.length ? counted(shown.length, "clip") : "");
  showName(byId("video-name"), name, video?.folder);
  for (const action of ["keep", "single", "difficult", "submit", "skip", "report", "play"]) {
    actionButton(action).disabled = !shown.length;
  }
  actionButton("takeBack").disabled = !recent.length;
  // Those that stay are not drawn again, which would delay the next clip.
  for (const [entry, item] of recentItems) if (!recent.includes(entry) && recentItems.delete(entry)) item.remove();
  for (const [index, entry] of recent.entries()) {
    if (recentItems.has(entry)) continue;
    recentItems.set(entry, recentDecision(entry, takeBack));
    byId("recent").insertBefore(recentItems.get(entry), byId("recent").children[index]);
  }
}

/** For the empty screen. Without it, kept clips would be in no queue for a while, and seem lost. */
export async function drawBeingPrepared() {
  const [{ arriving }, note] = [await queueSize("boundaries"), byId("being-prepared")];
  if (!arriving && note.textContent) await offerOtherQueues();
  setText(note, arriving ? `${counted(arriving, "clip is", "clips are")} being prepared for the timeline.` : "");
}

/** @param {TriageEntry} entry */
function recentDecision(entry, takeBack) {
  const { video } = entry.assignment;
  // The middle tile of the filmstrip, which the browser already has.
  const picture = make("span", { className: "thumbnail" });
  const [left, top, width, height] = tileOf(video, video.frames / 2);
  const { columns, tiles } = video.filmstrip;
  const rows = Math.ceil(tiles / columns);
  const percent = (index, count) => `${(100 * index) / Math.max(count - 1, 1)}%`;
  Object.assign(picture.style, {
    aspectRatio: `${width} / ${height}`,
    backgroundImage: `url("${fileOf(video, "filmstrip.jpg")}")`,
    backgroundSize: `${100 * columns}% ${100 * rows}%`,
    backgroundPosition: `${percent(left / width, columns)} ${percent(top / height, rows)}`,
  });
  const properties = { title: `Take back the decision on ${video.name}`, onclick: () => takeBack(entry) };
  const button = make("button", properties, picture, make("small", {}, VERDICT_NAMES[entry.verdict]));
  button.dataset.verdict = entry.verdict;
  return make("li", {}, button);
}

/**
 * The parts that change while clips play.
 * @param {import("./board.js").Board} board
 */
export function drawPlaying({ shown, paused, pace }, isGrid) {
  byId("transport").classList.toggle("playing", !paused);
  const preview = isGrid ? null : shown[0]?.preview;
  const speed = preview?.hasPicture ? preview.speed : preview && speedFor(preview.durationS, pace);
  setText(byId("speed"), speed ? speedText(speed) : `${Math.round(100 * paceFactor(pace))}%`);
  const slowed = shown.some(({ preview }) => preview.hasPicture && preview.speed < preview.wantedSpeed);
  const own = pace ? `${Math.round(100 * paceFactor(pace))}% of the usual speed` : "";
  setText(byId("pace"), paused ? "Paused" : slowed ? "Slower while it loads" : own);
  if (!isGrid) return;

  const [seen, unseen] = [true, false].map((wanted) => shown.filter((card) => card.seen === wanted));
  for (const verdict of Object.keys(VERDICT_NAMES)) {
    const count = shown.filter(({ entry }) => (entry.mark ?? "single-event") === verdict).length;
    setText(find("b", "", find("li", `[data-verdict=${verdict}]`, byId("tally"))), String(count));
  }
  setText(byId("unseen"), unseen.length ? `${clipsAre(unseen)} not seen yet.` : "");
  const label = seen.length && unseen.length ? `Decide ${seen.length} of ${shown.length}` : "Decide the page";
  setText(byId("submit-label"), label);
  actionButton("submit").classList.toggle("primary", seen.length > 0 && !unseen.length);
}
