// Nothing is decided about what has not been on screen long enough to be seen.

export const GLANCE_MS = 300; // about the time that it takes to see something and react
export const BOUNCE_MS = 150; // The same key again within this time is one press.

/** Open once `close` has not been called for a glance, and all that it was given has settled. */
export class Gate {
  open = true;
  #turn = 0;
  #pending = [];

  constructor(onChange = () => {}) {
    this.onChange = onChange;
  }

  async close(pending = this.#pending) {
    const turn = ++this.#turn;
    this.#pending = pending;
    this.open = false;
    this.onChange();
    await Promise.allSettled(pending);
    await new Promise((resolve) => setTimeout(resolve, GLANCE_MS));
    if (turn !== this.#turn) return;
    this.open = true;
    this.onChange();
  }
}
