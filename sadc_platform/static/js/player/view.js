// The stretch of the match that the timeline shows.

const NARROWEST_SECONDS = 8;

export class View extends EventTarget {
  constructor([first, last]) {
    super();
    Object.assign(this, { first, last, start: first, span: last - first });
  }

  get isZoomed() {
    return this.span < this.last - this.first;
  }

  holds(seconds) {
    return this.start <= seconds && seconds <= this.start + this.span;
  }

  /** Zoom so that `anchor` stays where it is on the screen. */
  zoom(factor, anchor) {
    const span = Math.min(Math.max(this.span / factor, NARROWEST_SECONDS), this.last - this.first);
    const fixed = this.holds(anchor) ? anchor : this.start + this.span / 2;
    this.show(fixed - ((fixed - this.start) * span) / this.span, span);
  }

  move(seconds) {
    this.show(this.start + seconds, this.span);
  }

  reveal(seconds) {
    if (!this.holds(seconds)) this.show(seconds - this.span / 10, this.span);
  }

  showAll() {
    this.show(this.first, Infinity);
  }

  show(start, span) {
    this.span = Math.min(span, this.last - this.first);
    this.start = Math.max(Math.min(start, this.last - this.span), this.first);
    this.dispatchEvent(new Event("change"));
  }
}
