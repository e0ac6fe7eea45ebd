// Everything needed to show one video. Making a Clip starts loading it, so the next can be ready in advance.

import { call, persist } from "../api.js";
import { make } from "../dom.js";
import { Frames } from "./frames.js";

export function videoElement(url) {
  return make("video", { src: url, preload: "auto", playsInline: true, disablePictureInPicture: true });
}

export function unload(element) {
  element.removeAttribute("src");
  element.load();
  element.remove();
}

export class Clip {
  /** `element` and `lengthsUs` are given where the page came with them. `part` is the path of a shorter video. */
  constructor(video, stage, { element, lengthsUs, part } = {}) {
    const files = `/api/videos/${video.uuid}/files`;
    this.video = video;
    this.url = part ? `/api/${part}/proxy.mp4` : `${files}/proxy.mp4`;
    this.element = element ?? stage.insertBefore(videoElement(this.url), stage.firstChild);
    this.element.preload = "auto";
    this.filmstrip = make("img", part ? {} : { src: `${files}/filmstrip.jpg`, fetchPriority: "low" });
    const loadTable = async () => lengthsUs ?? (await call("GET", `${part ?? `videos/${video.uuid}`}/frames/`)).lengths_us;
    this.ready = persist(loadTable).then((lengths) => {
      this.frames = new Frames(lengths);
      return this;
    });
  }

  /** The part of the filmstrip nearest to a frame, as drawImage's first five arguments. */
  tile(frame) {
    const { every, tiles, columns, width, height } = this.video.filmstrip;
    const index = Math.min(Math.round(frame / every), tiles - 1);
    return [this.filmstrip, (index % columns) * width, Math.floor(index / columns) * height, width, height];
  }

  get hasFilmstrip() {
    return this.filmstrip.complete && this.filmstrip.naturalWidth > 0;
  }

  dispose() {
    unload(this.element);
  }
}
