// The seconds that really played with the page in view. Seeking past something does not count as watching it.

import { held, hold } from "../labelling/outbox.js";

const LONGEST_FRAME_SECONDS = 1;
const SLIVER_SECONDS = 0.5;

export class Watched extends EventTarget {
  #all;
  #current = null;
  #heldUntil = 0;

  constructor(player, stored, span) {
    super();
    this.span = span;
    this.#all = [...stored, ...held("watched")];
    player.addEventListener("seek", () => this.#end());
    player.addEventListener("change", () => {
      const { time, media } = player;
      if (document.hidden || media.seeking) return this.#end();
      const step = time - (this.#current?.[1] ?? -Infinity);
      if (step >= 0 && step <= LONGEST_FRAME_SECONDS * Math.max(media.playbackRate, 1)) {
        this.#current[1] = time;
      } else if (player.isPlaying) {
        this.#end();
        this.#all.push((this.#current = [time, time]));
      }
      if (!player.isPlaying || Math.abs(time - this.#heldUntil) > 1) this.hold();
    });
  }

  /** Sorted, joined and kept to the stretch. */
  get spans() {
    const [first, last] = this.span;
    const joined = [];
    for (const [start, end] of [...this.#all].sort((one, other) => one[0] - other[0])) {
      if (end <= Math.max(first, start) || start >= last) continue;
      if (joined.length && start <= joined.at(-1)[1] + SLIVER_SECONDS) joined.at(-1)[1] = Math.max(joined.at(-1)[1], Math.min(end, last));
      else joined.push([Math.max(start, first), Math.min(end, last)]);
    }
    return joined;
  }

  get share() {
    return this.spans.reduce((sum, [start, end]) => sum + end - start, 0) / (this.span[1] - this.span[0]);
  }

  get firstGap() {
    const edges = [this.span[0], ...this.spans.flat(), this.span[1]];
    return edges.find((edge, index) => index % 2 === 0 && edges[index + 1] - edge > 1);
  }

  hold() {
    const [start, end] = this.#current ?? [0, 0];
    if (end <= start || end === this.#heldUntil) return;
    this.#heldUntil = end;
    hold("watched", `${start} ${this.#all.length}`, [start, end]);
    this.dispatchEvent(new Event("change"));
  }

  #end() {
    this.hold();
    this.#current = null;
  }
}
