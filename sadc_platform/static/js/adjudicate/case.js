// The match's events as the server last gave them, and the one that is being looked at.

import { inTimeOrder } from "../labelling/list.js";
import { ask } from "../labelling/server.js";
import { pageData } from "../player/stage.js";

const POLL_EVERY_MS = 3000;

export class Case extends EventTarget {
  state = pageData.state;
  problem = "";
  // The selected event with its edits, which count only once it is accepted.
  #draft = null;
  #selectedId = null;

  constructor() {
    super();
    setTimeout(() => this.#poll(), POLL_EVERY_MS);
  }

  get events() {
    return inTimeOrder([...this.state.events.filter(({ id }) => id !== this.#draft?.id), ...(this.#draft ? [this.#draft] : [])]);
  }

  get selected() {
    return this.#draft ?? this.state.events.find(({ id }) => id === this.#selectedId);
  }

  get isEdited() {
    return Boolean(this.#draft);
  }

  select(event) {
    if (event?.id !== this.#selectedId) this.#draft = null;
    this.#selectedId = event?.id;
    this.#changed();
  }

  edit(event) {
    this.#draft = event;
    this.#selectedId = event.id;
    this.#changed();
  }

  /** Resolves to whether the decision was recorded. */
  async decide(action, subject) {
    const { status, body } = await ask(pageData.decideUrl, { ...subject, action });
    const isRecorded = status === 200 && Boolean(body);
    this.problem = isRecorded ? "" : `Not saved. ${body?.error ?? "Check the connection, then try again."}`;
    if (isRecorded && this.#draft === subject) this.#draft = null;
    this.#take(isRecorded ? body : this.state);
    return isRecorded;
  }

  async #poll() {
    if (!document.hidden) {
      const { status, body } = await ask(`${pageData.stateUrl}?revision=${this.state.revision}`);
      if (status === 200 && body) this.#take(body);
    }
    setTimeout(() => this.#poll(), POLL_EVERY_MS);
  }

  #take(state) {
    // A poll that set out before a decision can come back after it.
    if (state.revision >= this.state.revision) this.state = state;
    this.#changed();
  }

  #changed() {
    this.dispatchEvent(new Event("change"));
  }
}
