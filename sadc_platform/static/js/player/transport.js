// The buttons and keys that every page with a timeline shares.

import { clockAt, formatTime } from "../format.js";
import { listenForKeys } from "./keys.js";
import { pageData } from "./stage.js";

export const find = (id) => document.getElementById(id);

/** `buttons` maps further ids to actions, and `keys` further keys. */
export function connectTransport(player, view, { buttons, keys }) {
  const step = (seconds) => () => player.seek(player.time + seconds);
  const speed = find("speed");
  const applySpeed = () => (player.media.defaultPlaybackRate = player.media.playbackRate = Number(speed.value));
  const changeSpeed = (by) => () => {
    speed.selectedIndex = Math.min(Math.max(speed.selectedIndex + by, 0), speed.length - 1);
    applySpeed();
  };
  const actions = {
    play: () => player.toggle(),
    "zoom-in": () => view.zoom(2, player.time),
    "zoom-out": () => view.zoom(0.5, player.time),
    "zoom-all": () => view.showAll(),
    "show-keys": () => find("keys")?.showModal(),
    ...buttons,
  };
  for (const [id, action] of Object.entries(actions)) find(id)?.addEventListener("click", action);
  for (const button of document.querySelectorAll("[data-step]")) button.addEventListener("click", step(Number(button.dataset.step)));
  speed?.addEventListener("change", applySpeed);

  listenForKeys({
    " ": actions.play,
    "+": actions["zoom-in"],
    "=": actions["zoom-in"],
    "-": actions["zoom-out"],
    0: actions["zoom-all"],
    "?": actions["show-keys"],
    arrowleft: step(-5),
    arrowright: step(5),
    ",": step(-1),
    ".": step(1),
    ...(speed && { "<": changeSpeed(-1), ">": changeSpeed(1) }),
    ...keys,
  });

  const show = () => {
    find("time").textContent = formatTime(player.time);
    if (find("minute")) find("minute").textContent = clockAt(pageData.minutes, player.time);
    find("play").classList.toggle("is-playing", player.isPlaying);
    find("play").setAttribute("aria-label", player.isPlaying ? "Pause" : "Play");
    find("play").disabled = !player.isReady;
  };
  player.addEventListener("change", show);
  show();
}
