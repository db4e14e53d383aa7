// Which moments are listed at the chosen sensitivity.

const DEFAULT_SENSITIVITY = 70;

// "Previous" this soon after a moment's start means the one before it, as on a music player.
const JUST_STARTED_SECONDS = 2;

export class Moments extends EventTarget {
  constructor({ moments, defaultScore, weakestScore }) {
    super();
    this.all = moments.map((moment, index) => ({ ...moment, rank: index + 1 }));
    this.defaultScore = defaultScore;
    this.lowestScore = Math.min(weakestScore, this.all.at(-1)?.score ?? 1);
    this.highestScore = Math.max(defaultScore, this.all[0]?.score ?? 0);
    this.setSensitivity(DEFAULT_SENSITIVITY);
  }

  /** 0 lists only the best moment, and 100 lists them all. */
  setSensitivity(sensitivity) {
    const [far, share] = sensitivity < DEFAULT_SENSITIVITY
      ? [this.highestScore, 1 - sensitivity / DEFAULT_SENSITIVITY]
      : [this.lowestScore, (sensitivity - DEFAULT_SENSITIVITY) / (100 - DEFAULT_SENSITIVITY)];
    this.minScore = far * share + this.defaultScore * (1 - share);
    this.ranked = this.all.filter((moment) => moment.score >= this.minScore);
    this.inOrder = [...this.ranked].sort((first, second) => first.time - second.time);
    this.dispatchEvent(new Event("change"));
  }

  at(seconds) {
    const holding = this.inOrder.filter((moment) => moment.start - 0.05 <= seconds && seconds < moment.end);
    const justStarted = holding.findLast((moment) => Math.abs(seconds - moment.start) < JUST_STARTED_SECONDS);
    return justStarted ?? holding[0];
  }

  after(seconds) {
    return this.inOrder.find((moment) => moment.start > seconds + 0.05);
  }

  before(seconds) {
    return this.inOrder.findLast((moment) => moment.start < seconds - JUST_STARTED_SECONDS) ?? this.inOrder[0];
  }
}
