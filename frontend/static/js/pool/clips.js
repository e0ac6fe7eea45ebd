// The clips on both sides of a filter's threshold. Only those of the filter in use play, to spare slow links.

import { fileName, make } from "../dom.js";
import { rounded } from "./histogram.js";

const SETTLE_MS = 250; // clips come and go while a threshold is dragged, and most are never worth loading
const stillness = matchMedia("(prefers-reduced-motion: reduce)");

let active = null;
let timer;

/** Plays this section's clips, and stops all others. */
export function play(section = active) {
  active = section;
  clearTimeout(timer);
  timer = setTimeout(() => {
    for (const video of document.querySelectorAll("video")) {
      if (active?.contains(video) && !stillness.matches) {
        if (!video.src) video.src = video.dataset.src;
        video.play().catch(() => {}); // the poster stays
      } else unload(video);
    }
  }, SETTLE_MS);
}

/** A paused video would keep one of the browser's few connections to the server. */
function unload(video) {
  if (!video.src) return;
  video.removeAttribute("src");
  video.load();
}

export function showClips(section, effect, isOn, onKeep) {
  const holder = section.querySelector(".clips");
  const old = new Map(Array.from(holder.querySelectorAll("figure"), (figure) => [figure.dataset.key, figure]));
  const side = (className, title, clips) => {
    const figures = clips.map((clip) => {
      const key = JSON.stringify(clip);
      const figure = old.get(key) ?? example(clip, onKeep);
      old.delete(key);
      figure.dataset.key = key;
      return figure;
    });
    return make("div", { className: `side ${className}` }, make("h3", {}, title), ...figures);
  };
  const rejected = side("rejected", "Rejected", effect.rejected);
  const staying = side("staying", isOn ? "Passing this filter" : "The first that it would reject", effect.staying);
  let sides = section.classList.contains("above") ? [staying, rejected] : [rejected, staying];
  if (!isOn || !effect.counts.length) sides = sides.filter((one) => one.querySelector("figure"));
  for (const figure of old.values()) unload(figure.querySelector("video"));
  holder.replaceChildren(...sides);
}

function caption(before, name) {
  const whole = fileName(name);
  whole.firstElementChild.prepend(before);
  return make("small", {}, whole);
}

function example(clip, onKeep) {
  const files = `/api/videos/${clip.uuid}/files`;
  const video = make("video", { muted: true, loop: true, playsInline: true, poster: `${files}/poster.jpg` });
  video.defaultPlaybackRate = 2;
  video.dataset.src = `${files}/${clip.has_preview ? "preview" : "proxy"}.mp4`;
  const value = clip.value === null ? "" : make("b", {}, `${rounded(clip.value)} `);
  const link = make("a", { href: `/videos/${clip.uuid}/`, target: "_blank", ariaLabel: clip.name }, video);
  const title = clip.copy_of ? `${clip.name}, which is in ${clip.copy_of}` : clip.name;
  const figure = make("figure", { className: "example", title }, link, caption(value, clip.name));
  if (clip.copy_of) figure.append(caption("in ", clip.copy_of));
  if (clip.hold) {
    const keep = make("button", { type: "button", ariaLabel: `Put back ${clip.name}` }, "Put back");
    keep.addEventListener("click", () => onKeep(clip));
    figure.append(keep);
  }
  return figure;
}
