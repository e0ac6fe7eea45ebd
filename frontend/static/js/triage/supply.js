// Keeps the lineup full from the queue, renews its leases, and gives back those that it does not need.

import { askQueue, isInUse, RENEW_EVERY_S, renew } from "../work/leases.js";
import { hint } from "../work/notices.js";
import { offerGuidelines, outbox, showLeft, waitForWork } from "../work/page.js";
import { drawBeingPrepared } from "./panel.js";

export class Supply {
  #lineup;
  #hasSurplus = false;
  #renewedAt = Date.now(); // this clock goes on while the computer sleeps, as the leases' clock does

  /** @param {import("./lineup.js").Lineup} lineup */
  constructor(lineup) {
    this.#lineup = lineup;
    const isDue = () => Date.now() - this.#renewedAt > RENEW_EVERY_S * 1000;
    setInterval(() => !document.hidden && isInUse() && isDue() && this.#renew(), 1000);
    // Meanwhile another tab may have decided these clips, or closed and given their leases back.
    addEventListener("focus", () => this.#renew());
    outbox.addEventListener("status", () => outbox.empty && this.#count());
  }

  /** Call this just before the lineup shrinks. */
  giveBackSurplus() {
    this.#hasSurplus = true;
  }

  /** Ends only with an error. It makes one request at a time, so that giving back never overtakes a claim. */
  async run() {
    const lineup = this.#lineup;
    let [changed, wake] = [false, () => {}];
    lineup.addEventListener("change", () => {
      changed = true;
      wake();
    });
    const nextChange = () => changed || new Promise((resolve) => (wake = () => resolve(true)));

    for (let emptyTurns = 0; ; ) {
      changed = false;
      if (this.#hasSurplus) await this.#giveBack();
      else if (lineup.lacking <= 0) await nextChange();
      else if ((emptyTurns === 0 || !document.hidden) && (await this.#claim())) emptyTurns = 0;
      else {
        if (emptyTurns > 0) this.#count();
        if (!lineup.shown.length && !document.hidden) drawBeingPrepared().catch(() => {});
        await Promise.race([waitForWork(emptyTurns++, () => !lineup.shown.length), nextChange()]);
      }
    }
  }

  /** Gives false if the queue has nothing more. */
  async #claim() {
    const lineup = this.#lineup;
    await outbox.drained();
    const { takenBack, lacking: count, heldIds: holding } = lineup;
    if (count <= 0) return true;
    const { results } = await askQueue("claim-several", { count, holding });
    // The reply may have a clip that was taken back and decided again meanwhile. New leases come again in the next.
    if (lineup.takenBack !== takenBack) return true;
    if (!results.length) return false;
    lineup.add(results);
    offerGuidelines(results[0].guidelines_version);
    if (!holding.length) this.#count();
    return true;
  }

  #count() {
    if (this.#lineup.shown.length) showLeft().catch(() => {}); // the person can work without it
  }

  async #giveBack() {
    await outbox.drained();
    this.#hasSurplus = false;
    this.#lineup.trim();
    await askQueue("leave", { holding: this.#lineup.heldIds });
  }

  /** A clip that no longer needs this person's decision leaves the lineup. */
  async #renew() {
    const lineup = this.#lineup;
    this.#renewedAt = Date.now();
    for (const entry of lineup.held.filter(({ assignment }) => !assignment.submitted)) {
      await outbox.drained();
      const { takenBack } = lineup;
      if (!lineup.held.includes(entry)) continue;
      const reply = await renew(entry.assignment.id);
      const isOver = [404, 409].includes(reply.status) || ["submitted", "skipped"].includes(reply.state);
      if (!isOver || lineup.takenBack !== takenBack || !lineup.held.includes(entry)) continue;
      if (lineup.shown.includes(entry)) hint(`${entry.assignment.video.name} no longer needs your decision.`);
      lineup.remove(entry.assignment.id);
    }
  }
}
