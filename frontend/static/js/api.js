// Calls to the REST API with the page's sign-in.

const TIMEOUT_MS = 20_000;
const RETRY_MS = 2000;

/** The person for whom the page was made. The server refuses its calls while anyone else is signed in. */
export const person = document.body.dataset.person;

let pageName;
/** Calls carry the page's name, so that the server leases nothing more to a page that has closed. */
export function namePage() {
  pageName = Math.random().toString(36).slice(2);
}
namePage();

export class ApiError extends Error {
  /** `status` is 0 when no reply came. */
  constructor(status, { detail = null, code = null } = {}) {
    super(detail ?? (status ? `The server answered ${status}.` : "The server cannot be reached."));
    this.status = status;
    this.code = code;
  }

  get signedOut() {
    const staleToken = this.status === 403 && this.message.startsWith("CSRF");
    return this.status === 401 || this.code === "other-person" || staleToken;
  }

  get whySignedOut() {
    return this.code === "other-person" ? this.message : "You were signed out.";
  }

  /** Whether the very same call may succeed later. */
  get temporary() {
    return this.status === 0 || this.status >= 500 || this.status === 429 || this.signedOut;
  }
}

/** The token is read each time, because signing in again changes it. */
export const csrfToken = () => document.cookie.match(/(?:^|; )longtake_csrf=([^;]+)/)?.[1] ?? "";

export const headers = (contentType) => ({
  "Content-Type": contentType,
  "X-CSRFToken": csrfToken(),
  "Longtake-Person": person,
  "Longtake-Page": pageName,
});

export async function call(method, path, body) {
  let reply, data;
  try {
    reply = await fetch(`/api/${path}`, {
      method,
      headers: headers("application/json"),
      body: body && JSON.stringify(body),
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    data = reply.status === 204 ? null : await reply.json();
  } catch {
    // A reply that is not JSON comes from something in between, such as a hotel's sign-in page.
    throw new ApiError(0);
  }
  if (!reply.ok) throw new ApiError(reply.status, data);
  return data;
}

/** Repeats `attempt` until it succeeds or fails for good. `onTrouble` is told of each temporary error. */
export async function retry(attempt, onTrouble) {
  for (;;) {
    try {
      return await attempt();
    } catch (error) {
      if (!error.temporary) throw error;
      onTrouble?.(error);
      await sleep(RETRY_MS);
    }
  }
}

export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
