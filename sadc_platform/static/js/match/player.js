// The media element, with "highlights only". It fires "change" whenever something to draw has moved.

export class Player extends EventTarget {
  highlightsOnly = false;
  #timeBeforeLoad = 0;
  #isTicking = false;

  constructor(media, moments, duration) {
    super();
    Object.assign(this, { media, moments, duration });
    media.addEventListener("loadedmetadata", () => {
      if (Math.abs(media.currentTime - this.#timeBeforeLoad) > 0.01) media.currentTime = this.#timeBeforeLoad;
    });
    // Animation frames stop in a background tab, where "timeupdate" keeps the highlights skipping.
    for (const name of ["play", "pause", "seeking", "timeupdate", "volumechange"]) {
      media.addEventListener(name, () => this.#tick());
    }
  }

  get isReady() {
    return Boolean(this.media.getAttribute("src"));
  }

  get isPlaying() {
    return !this.media.paused;
  }

  get time() {
    return this.media.readyState ? this.media.currentTime : this.#timeBeforeLoad;
  }

  load() {
    this.media.src = this.media.dataset.source;
    this.#tick();
  }

  seek(seconds) {
    const time = Math.min(Math.max(seconds, 0), this.duration);
    this.media.currentTime = time;
    if (!this.media.readyState) {
      this.#timeBeforeLoad = time;
      this.media.preload = "metadata";
    }
    if (!this.moments.at(time)) this.highlightsOnly = false;
    this.#tick();
  }

  play() {
    // The promise is rejected by a pause that comes first, which is no error; real ones fire "error".
    if (this.isReady) this.media.play().catch(() => {});
  }

  toggle() {
    if (this.isPlaying) this.media.pause();
    else this.play();
  }

  playMoment(moment) {
    if (!moment) return;
    this.seek(moment.start);
    this.play();
  }

  toggleHighlights() {
    this.highlightsOnly = !this.highlightsOnly && this.moments.inOrder.length > 0;
    if (this.highlightsOnly) {
      const current = this.isPlaying && this.moments.at(this.time);
      if (!current) this.playMoment(this.isPlaying ? this.#nextOrFirst() : this.moments.inOrder[0]);
    }
    this.#tick();
  }

  #nextOrFirst() {
    return this.moments.after(this.time) ?? this.moments.inOrder[0];
  }

  #tick() {
    if (this.highlightsOnly && this.media.ended && !this.media.seeking) this.highlightsOnly = false;
    if (this.highlightsOnly && this.isPlaying && !this.moments.at(this.time)) {
      const next = this.moments.after(this.time);
      if (next) return this.seek(next.start);
      this.highlightsOnly = false;
      this.media.pause();
    }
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
