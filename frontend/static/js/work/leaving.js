// Gives back the leases on work that the person has not begun, when they leave the page. This loads before the rest
// of the workspace, because the page already comes with a lease.

import { headers, namePage } from "../api.js";

const MOST_LEASES = 24; // the server takes no longer list

// A page that the Back button restores has closed once, and needs a new name to claim again.
addEventListener("pageshow", ({ persisted }) => persisted && namePage());

addEventListener("pagehide", () => {
  const { kind, project } = JSON.parse(document.getElementById("setup").textContent);
  // The work that was last begun, and any whose changes have not reached the server yet, is not given back.
  const { begun: keep, unsent = "[]" } = document.getElementById("workspace").dataset;
  const body = JSON.stringify({ project, keep, holding: JSON.parse(unsent).slice(-MOST_LEASES) });
  const closing = { ...headers("application/json"), "Longtake-Closing": "1" };
  fetch(`/api/queues/${kind}/leave/`, { method: "POST", headers: closing, body, keepalive: true }).catch(() => {});
});
