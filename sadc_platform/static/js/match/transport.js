// The buttons and keys that drive the player.

import { formatTime } from "../format.js";

const STEP_SECONDS = 5;
const find = (id) => document.getElementById(id);

export function connectTransport(player, moments, view) {
  const { media } = player;
  const atTheVeryStart = () => player.time === 0 && !player.isPlaying;
  const actions = {
    play: () => player.toggle(),
    next: () => player.playMoment(atTheVeryStart() ? moments.inOrder[0] : moments.after(player.time)),
    previous: () => player.playMoment(moments.before(player.time)),
    highlights: () => player.toggleHighlights(),
    mute: () => (media.muted = !media.muted),
    "full-screen": () => (media.requestFullscreen ?? media.webkitEnterFullscreen)?.call(media),
    "zoom-in": () => view.zoom(2, player.time),
    "zoom-out": () => view.zoom(0.5, player.time),
    "zoom-all": () => view.showAll(),
  };
  for (const [id, action] of Object.entries(actions)) find(id)?.addEventListener("click", action);
  for (const surface of [find("start"), find("sound-stage") ?? media]) {
    surface.addEventListener("click", () => media.controls || player.toggle());
  }
  media.addEventListener("fullscreenchange", () => (media.controls = document.fullscreenElement === media));
  media.addEventListener("error", () => (find("play-error").hidden = false));

  const keys = {
    " ": actions.play,
    k: actions.play,
    n: actions.next,
    p: actions.previous,
    h: actions.highlights,
    m: actions.mute,
    f: () => find("full-screen")?.click(),
    "+": actions["zoom-in"],
    "=": actions["zoom-in"],
    "-": actions["zoom-out"],
    0: actions["zoom-all"],
    arrowleft: () => player.seek(player.time - STEP_SECONDS),
    arrowright: () => player.seek(player.time + STEP_SECONDS),
  };
  document.addEventListener("keydown", (event) => {
    const key = event.key.toLowerCase();
    if (!keys[key] || event.ctrlKey || event.metaKey || event.altKey || belongsToControl(event.target, key)) return;
    event.preventDefault();
    keys[key]();
  });

  const show = () => {
    find("time").textContent = formatTime(player.time);
    find("play").classList.toggle("is-playing", player.isPlaying);
    find("play").setAttribute("aria-label", player.isPlaying ? "Pause" : "Play");
    find("play").disabled = !player.isReady;
    find("start").hidden = player.isPlaying || player.time > 0 || !player.isReady;
    find("highlights").setAttribute("aria-pressed", player.highlightsOnly);
    find("mute").setAttribute("aria-pressed", media.muted);
    for (const id of ["next", "previous", "highlights"]) find(id).disabled = !moments.ranked.length;
  };
  for (const source of [player, moments]) source.addEventListener("change", show);
  show();
}

function belongsToControl(target, key) {
  if (target.matches("select, video")) return true;
  if (target.matches("input")) return key.startsWith("arrow");
  // A moment keeps the focus after a click, and Space should then pause it, not start it again.
  return key === " " && target.matches("button:not(.moment, #next, #previous, #highlights), summary");
}
