// Show the selected clip, or the whole reel, straight from the matches and as it will be rendered.

import { connectEmptyStage, pageData, tiles } from "../player/stage.js";
import { find } from "../player/transport.js";

const FADE_SECONDS = 0.4;

export class Preview extends EventTarget {
  isPlayingReel = false;
  #shown;
  #cardTimer;

  constructor(stage, draft) {
    super();
    Object.assign(this, { stage, draft, player: connectEmptyStage(stage) });
    this.player.addEventListener("change", () => this.#dress());
    this.player.addEventListener("finish", () => this.#next());
    draft.addEventListener("change", () => this.#follow());
    draft.addEventListener("copies", () => this.#shown && this.player.upgrade(draft.matches[this.#shown.match].parts));
    this.#follow();
  }

  playClip(id) {
    this.#setPlayingReel(false);
    this.draft.select(id);
    this.#playSelected();
  }

  toggleReel() {
    const { draft, player } = this;
    if (this.isPlayingReel || !draft.clips.length) {
      this.#setPlayingReel(false);
      return player.pause();
    }
    player.pause();
    draft.select(draft.clips[0].id);
    player.seek(draft.selected.start);
    this.#setPlayingReel(true);
    const hasPicture = draft.clips.some(({ match }) => draft.matches[match].parts.some((part) => part.hasPicture));
    if (!draft.state.settings.title_card.trim() || !hasPicture) return this.#playSelected();
    find("overlay-title").hidden = false;
    this.#cardTimer = setTimeout(() => this.#playSelected(), 1000 * pageData.titleCardSeconds);
  }

  /** Play or pause. From outside the clip it plays on freely, so that a better edge can be looked for. */
  toggle() {
    const { player, draft: { selected } } = this;
    if (!selected) return;
    if (player.isPlaying) return player.pause();
    if (Math.abs(player.time - selected.end) < 0.1) return this.#playSelected();
    this.#hideCard();
    player.play();
    if (player.time < selected.end) player.last = selected.end;
  }

  #playSelected() {
    const { start, end } = this.draft.selected;
    this.#hideCard();
    this.player.playFrom(start);
    this.player.last = end;
  }

  #next() {
    const { draft } = this;
    const next = this.isPlayingReel && draft.clips[draft.clips.indexOf(draft.selected) + 1];
    if (!next) return this.#setPlayingReel(false);
    draft.select(next.id);
    this.#playSelected();
  }

  #setPlayingReel(isPlayingReel) {
    this.#hideCard();
    this.isPlayingReel = isPlayingReel;
    this.dispatchEvent(new Event("change"));
  }

  #hideCard() {
    clearTimeout(this.#cardTimer);
    find("overlay-title").hidden = true;
  }

  #follow() {
    const { player, draft } = this;
    const [clip, before] = [draft.selected, this.#shown];
    this.#shown = clip;
    if (!clip) {
      this.#setPlayingReel(false);
      return player.pause();
    }
    const match = draft.matches[clip.match];
    if (clip.id !== before?.id) {
      player.pause();
      tiles.use(match);
      player.use(match.parts, [0, match.duration], clip.start);
      player.media.preload = "auto";
    } else if (player.isPlaying && player.last === before.end) {
      player.last = clip.end;
    }
    this.#dress();
  }

  #dress() {
    const { player, stage, draft: { selected: clip, state: { settings }, matches } } = this;
    if (!clip) return;
    // Only playing stops at the clip's end. The timeline can be clicked anywhere in the match.
    if (!player.isPlaying && !player.media.ended) player.last = matches[clip.match].duration;
    const inside = Math.min(player.time - clip.start, clip.end - player.time);
    const isFading = settings.fades && player.isPlaying && inside > -0.1;
    player.media.style.opacity = isFading ? Math.min(inside / FADE_SECONDS, 1) : 1;
    player.media.style.objectPosition = settings.vertical ? `${100 * clip.focus}% 50%` : "";
    stage.classList.toggle("vertical", settings.vertical);
    for (const [id, text] of [["overlay-title", settings.title_card], ["overlay-caption", clip.caption]]) {
      if (find(id).textContent !== text) find(id).textContent = text;
    }
    find("overlay-caption").hidden = !clip.caption || inside < -0.1;
  }
}
