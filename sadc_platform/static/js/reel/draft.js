// The reel as it is being edited. Each change can be undone, and is saved by itself.

import { ask } from "../labelling/server.js";
import { followCopies, pageData } from "../player/stage.js";

const SAVE_AFTER_MS = 250;
const RETRY_AFTER_MS = 3000;
const MOST_UNDONE = 100;

let lastId = 0;
export const withId = (clip) => ({ ...clip, id: ++lastId });

export class Draft extends EventTarget {
  matches = {};
  trouble = "";
  #version = pageData.reel.version;
  #past = [];
  #saved;
  #saving = Promise.resolve(true);
  #timer;

  constructor() {
    super();
    this.learn(pageData.matches);
    this.state = this.#saved = { settings: pageData.reel, clips: pageData.clips.map(withId) };
    this.selectedId = this.clips[0]?.id;
    addEventListener("beforeunload", (event) => this.isSaved || event.preventDefault());
  }

  get clips() {
    return this.state.clips;
  }

  get selected() {
    return this.clips.find(({ id }) => id === this.selectedId);
  }

  get isSaved() {
    return this.state === this.#saved;
  }

  get canUndo() {
    return this.#past.length > 0;
  }

  learn(matches) {
    for (const [id, match] of Object.entries(matches)) {
      if (this.matches[id]) continue;
      this.matches[id] = match;
      followCopies(match, () => this.#tell("copies"));
    }
  }

  /** Resolves to a match's keyframes, which are fetched only when one of its clips is worked on. */
  async keyframes(id) {
    const match = this.matches[id];
    match.asked ??= ask(match.keyframesUrl);
    match.keyframes = (await match.asked).body?.times;
    if (!match.keyframes) match.asked = null;
    return match.keyframes ?? [];
  }

  select(id) {
    this.selectedId = id;
    this.#tell("change");
  }

  /** Changes that carry the same `gesture` in a row, such as the letters of a caption, are undone together. */
  change(changes, gesture) {
    if (!gesture || gesture !== this.gesture) this.#past = [...this.#past.slice(-MOST_UNDONE), this.state];
    this.gesture = gesture;
    this.#become({ ...this.state, ...changes });
  }

  changeClip(clip, gesture) {
    this.change({ clips: this.clips.map((each) => (each.id === clip.id ? clip : each)) }, gesture);
  }

  undo() {
    this.gesture = null;
    if (this.canUndo) this.#become(this.#past.pop());
  }

  /** Resolves to whether the server has the reel as it is now. */
  save() {
    clearTimeout(this.#timer);
    return (this.#saving = this.#saving.then(() => this.isSaved || this.#send()));
  }

  #become(state) {
    this.state = state;
    if (!this.selected) this.selectedId = this.clips[0]?.id;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.save(), SAVE_AFTER_MS);
    this.#tell("change");
  }

  async #send() {
    const { state } = this;
    const clips = state.clips.map((clip) => ({ ...clip, layout: this.matches[clip.match].layout }));
    const { status, body } = await ask(pageData.urls.save_reel, { ...state.settings, clips, version: this.#version });
    const isStored = status === 200 && body !== null;
    if (isStored) [this.#version, this.#saved] = [body.version, state];
    const isPassing = !isStored && !body?.error && status !== 404;
    this.trouble = isStored ? "" : isPassing ? "No connection. Still trying to save." : `Not saved. ${body?.error ?? "The reel has been deleted."}`;
    if (isPassing) this.#timer = setTimeout(() => this.save(), RETRY_AFTER_MS);
    if (isStored) document.body.dispatchEvent(new Event("reel-saved"));
    this.#tell("status");
    return isStored;
  }

  #tell(name) {
    this.dispatchEvent(new Event(name));
  }
}
