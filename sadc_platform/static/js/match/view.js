// The stretch of the match that the timeline shows.

const NARROWEST_SECONDS = 8;

export class View extends EventTarget {
  start = 0;

  constructor(duration) {
    super();
    this.duration = this.span = duration;
  }

  holds(seconds) {
    return this.start <= seconds && seconds <= this.start + this.span;
  }

  /** Zoom so that `anchor` stays where it is on the screen. */
  zoom(factor, anchor) {
    const span = Math.min(Math.max(this.span / factor, NARROWEST_SECONDS), this.duration);
    const fixed = this.holds(anchor) ? anchor : this.start + this.span / 2;
    this.#set(fixed - ((fixed - this.start) * span) / this.span, span);
  }

  move(seconds) {
    this.#set(this.start + seconds, this.span);
  }

  reveal(seconds) {
    if (!this.holds(seconds)) this.#set(seconds - this.span / 10, this.span);
  }

  showAll() {
    this.#set(0, this.duration);
  }

  #set(start, span) {
    this.span = span;
    this.start = Math.min(Math.max(start, 0), this.duration - span);
    this.dispatchEvent(new Event("change"));
  }
}
