// A media element that plays a match's parts as one recording, between two times of the match.
// It fires "change" whenever something to draw has moved, "seek" on a jump, and "finish" on playing to its last second.

const FIRST_SKIP_SECONDS = 1;
const END_SECONDS = 0.05;

export class Player extends EventTarget {
  first = 0;
  last = 0;
  #parts = [];
  #part;
  #timeBeforeLoad = 0;
  #isTicking = false;
  #skipSeconds = FIRST_SKIP_SECONDS;
  #wantsToPlay = false;

  constructor(media) {
    super();
    this.media = media;
    media.addEventListener("loadedmetadata", () => {
      const wanted = this.#timeBeforeLoad - this.#part.start;
      if (Math.abs(media.currentTime - wanted) > 0.01) media.currentTime = wanted;
    });
    media.addEventListener("error", () => this.#passOverDamage());
    media.addEventListener("play", () => (this.#wantsToPlay = true));
    media.addEventListener("ended", () => this.#wantsToPlay && this.#moveOn());
    // Animation frames stop in a background tab, where "timeupdate" carries on.
    for (const name of ["play", "pause", "seeking", "timeupdate", "volumechange", "ratechange", "error", "emptied"]) {
      media.addEventListener(name, () => this.#tick());
    }
  }

  get part() {
    return this.#part;
  }

  get isReady() {
    return Boolean(this.#part?.url);
  }

  get isPlaying() {
    return !this.media.paused && !this.media.error;
  }

  get time() {
    return this.media.readyState ? this.#part.start + this.media.currentTime : this.#timeBeforeLoad;
  }

  get hasFailed() {
    return Boolean(this.media.error) && this.media.error.code !== MediaError.MEDIA_ERR_DECODE;
  }

  /** Stand at a time in these parts, each { url, start, end }. Nothing is fetched until it is played. */
  use(parts, span, seconds = span[0]) {
    this.#parts = parts;
    [this.first, this.last] = span;
    this.#place(seconds);
    this.#tick();
  }

  /** Take up better files for the same parts, without losing the place. */
  upgrade(parts) {
    const [time, wasPlaying] = [this.time, this.isPlaying || (this.#wantsToPlay && !this.isReady)];
    this.#parts = parts;
    const part = parts.find(({ start }) => start === this.#part.start);
    if (part.url === this.#part.url) return;
    this.#place(time);
    if (wasPlaying) this.#start();
    this.#tick();
  }

  seek(seconds) {
    if (!this.#part) return;
    const wasPlaying = this.isPlaying;
    this.media.preload = "auto";
    // An element that has failed stays failed until it is loaded again.
    if (this.media.error) this.media.load();
    this.#place(Math.min(Math.max(seconds, this.first), this.last));
    if (wasPlaying) this.#start();
    this.dispatchEvent(new Event("seek"));
    this.#tick();
  }

  play() {
    if (this.time >= this.last - END_SECONDS) this.seek(this.first);
    else if (this.media.error || !this.media.readyState) this.seek(this.time);
    this.#start();
  }

  pause() {
    this.#wantsToPlay = false;
    this.media.pause();
  }

  /** What the play button, Space and a click on the picture do. A page may put its own in its place. */
  toggle = () => (this.isPlaying ? this.pause() : this.play());

  playFrom(seconds) {
    this.seek(seconds);
    this.play();
  }

  #partAt(seconds) {
    return this.#parts.findLast(({ start }) => start <= seconds) ?? this.#parts[0];
  }

  #place(seconds) {
    const { media } = this;
    this.#part = this.#partAt(seconds);
    this.#timeBeforeLoad = seconds;
    if ((media.getAttribute("src") ?? "") !== this.#part.url) {
      const rate = media.playbackRate;
      if (this.#part.url) media.src = this.#part.url;
      else media.removeAttribute("src");
      // Only this stops the file before when there is no new one. With one, it would fetch it before it is wanted.
      if (!this.#part.url) media.load();
      media.playbackRate = rate;
    }
    media.currentTime = seconds - this.#part.start;
  }

  #start() {
    // With no file yet, it starts when one comes.
    this.#wantsToPlay = true;
    if (!this.isReady) return;
    // The promise is rejected by a pause that comes first, which is no error; real ones fire "error".
    this.media.play().catch(() => {});
  }

  /** Carry on in the next part, or finish. */
  #moveOn() {
    const next = this.#parts.find(({ start }) => start > this.#part.start);
    if (next && next.start < this.last - END_SECONDS) {
      this.#place(next.start);
      return this.#start();
    }
    this.pause();
    this.dispatchEvent(new Event("finish"));
  }

  /** Browsers give up at a packet that will not decode. Carry on a little past it, further each time it repeats. */
  #passOverDamage() {
    if (this.hasFailed) return;
    const isSameFault = Math.abs(this.time - this.#timeBeforeLoad) < 2;
    this.#skipSeconds = isSameFault ? 2 * this.#skipSeconds : FIRST_SKIP_SECONDS;
    const resumeAt = this.time + this.#skipSeconds;
    if (this.#wantsToPlay && resumeAt < this.last - 0.1) this.playFrom(resumeAt);
    else this.pause();
  }

  #tick() {
    // A picture may outlast its sound, by which the part's length is measured.
    if (this.isPlaying && this.time >= Math.min(this.last, this.#part.end)) this.#moveOn();
    this.dispatchEvent(new Event("change"));
    if (this.isPlaying && !this.#isTicking) {
      this.#isTicking = true;
      requestAnimationFrame(() => {
        this.#isTicking = false;
        this.#tick();
      });
    }
  }
}
