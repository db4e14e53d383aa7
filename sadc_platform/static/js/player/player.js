// A media element that plays between two times. It fires "change" whenever something to draw has moved.

const FIRST_SKIP_SECONDS = 1;

export class Player extends EventTarget {
  #timeBeforeLoad;
  #isTicking = false;
  #skipSeconds = FIRST_SKIP_SECONDS;
  #wantsToPlay = false;

  constructor(media, [first, last]) {
    super();
    Object.assign(this, { media, first, last });
    this.#timeBeforeLoad = first;
    media.addEventListener("loadedmetadata", () => {
      if (Math.abs(media.currentTime - this.#timeBeforeLoad) > 0.01) media.currentTime = this.#timeBeforeLoad;
    });
    media.addEventListener("error", () => this.#passOverDamage());
    media.addEventListener("ended", () => (this.#wantsToPlay = false));
    // Animation frames stop in a background tab, where "timeupdate" carries on.
    for (const name of ["play", "pause", "seeking", "timeupdate", "volumechange", "ratechange", "error", "emptied"]) {
      media.addEventListener(name, () => this.#tick());
    }
  }

  get isReady() {
    return this.media.hasAttribute("src");
  }

  get isPlaying() {
    return !this.media.paused && !this.media.error;
  }

  get time() {
    return this.media.readyState ? this.media.currentTime : this.#timeBeforeLoad;
  }

  get hasFailed() {
    return Boolean(this.media.error) && this.media.error.code !== MediaError.MEDIA_ERR_DECODE;
  }

  /** Start using the playback copy, once it has been made. */
  load() {
    this.media.src = this.media.dataset.source;
    this.#tick();
  }

  seek(seconds) {
    this.#timeBeforeLoad = Math.min(Math.max(seconds, this.first), this.last);
    this.media.preload = "auto";
    // An element that has failed stays failed until it is loaded again.
    if (this.media.error) this.media.load();
    this.media.currentTime = this.#timeBeforeLoad;
    this.dispatchEvent(new Event("seek"));
    this.#tick();
  }

  play() {
    if (!this.isReady) return;
    if (this.time >= this.last - 0.05) this.seek(this.first);
    else if (this.media.error || !this.media.readyState) this.seek(this.time);
    this.#wantsToPlay = true;
    // The promise is rejected by a pause that comes first, which is no error; real ones fire "error".
    this.media.play().catch(() => {});
  }

  pause() {
    this.#wantsToPlay = false;
    this.media.pause();
  }

  toggle() {
    if (this.isPlaying) this.pause();
    else this.play();
  }

  playFrom(seconds) {
    this.seek(seconds);
    this.play();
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
    if (this.isPlaying && this.time >= this.last) this.pause();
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
