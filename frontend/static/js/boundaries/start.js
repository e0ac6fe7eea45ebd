// Loads the workspace once the page's first picture is up, so that the picture does not wait for the scripts.

// All modules are named here, because a browser would otherwise discover them one import at a time.
const MODULES = {
  ".": ["workspace", "editing", "panel", "suggestions"],
  "..": ["answer", "api", "dom", "keys", "presses"],
  "../work": ["dialogs", "leases", "notices", "outbox", "page", "queue", "rejections", "session", "workspace"],
  "../timeline": [
    "clip",
    "connection",
    "drawing",
    "frames",
    "pair",
    "player",
    "screen",
    "segmentation",
    "source",
    "stills",
    "track",
    "view",
  ],
};
const LONGEST_WAIT_MS = 300;
const video = document.getElementById("stage").querySelector("video");

// Keys that are pressed after the picture appears and before the scripts run are held, and then played back.
const held = [];
function hold(event) {
  if (!(video?.readyState >= HTMLMediaElement.HAVE_CURRENT_DATA && video.isConnected)) return;
  held.push(event);
  event.stopImmediatePropagation(); // or scripts that have just loaded would act on it ahead of the earlier keys
}
function playBack() {
  removeEventListener("keydown", hold, { capture: true });
  if (video?.isConnected) for (const event of held) document.body.dispatchEvent(new KeyboardEvent("keydown", event));
}
addEventListener("keydown", hold, { capture: true });
addEventListener("picture", playBack, { once: true });

if (video?.readyState < HTMLMediaElement.HAVE_CURRENT_DATA) {
  await new Promise((resolve) => {
    video.addEventListener("loadeddata", resolve);
    setTimeout(resolve, LONGEST_WAIT_MS);
  });
}
if (video) video.preload = "auto";
const paths = Object.entries(MODULES).flatMap(([folder, names]) => names.map((name) => `${folder}/${name}.js`));
await Promise.all(paths.map((path) => import(path)));
