// "Play highlights only": skip from each listed moment to the next.

export class Highlights extends EventTarget {
  isOn = false;

  constructor(player, moments) {
    super();
    Object.assign(this, { player, moments });
    player.addEventListener("seek", () => this.isOn && !moments.at(player.time) && this.#set(false));
    player.addEventListener("finish", () => this.#set(false));
    player.addEventListener("change", () => {
      if (!this.isOn || !player.isPlaying || moments.at(player.time)) return;
      const next = moments.after(player.time);
      if (next) return player.seek(next.start);
      this.#set(false);
      player.pause();
    });
  }

  toggle() {
    const { player, moments } = this;
    if (this.isOn || !moments.inOrder.length) return this.#set(false);
    const next = player.isPlaying && moments.after(player.time);
    if (!player.isPlaying || !moments.at(player.time)) player.playFrom((next || moments.inOrder[0]).start);
    this.#set(true);
  }

  #set(isOn) {
    this.isOn = isOn;
    this.dispatchEvent(new Event("change"));
  }
}
