// Quick review. Two players take turns: while one plays, the other has already found the next clip.

import { typeKeys } from "../labelling/editing.js";
import { held, nextVersion, save } from "../labelling/outbox.js";
import { listenForKeys } from "../player/keys.js";
import { connectStage, pageData } from "../player/stage.js";
import { find } from "../player/transport.js";

// Less than this is a key that was pressed twice, not an answer to the new clip.
const LEAST_SEEN_SECONDS = 0.5;

const answered = new Set(held("answers").map(({ id }) => id));
const clips = pageData.clips.filter(({ id }) => !answered.has(id)).map((clip) => ({ ...clip, seenUntil: clip.span[0] }));
const decks = [...document.querySelectorAll(".stage")].map((stage) => ({ stage, player: connectStage(stage, [0, 0]) }));
let position = 0;

const current = () => decks[position % 2].player;

function cue(deck, clip) {
  deck.player.pause();
  if (!clip || (deck.clip === clip && deck.player.time === clip.span[0])) return;
  deck.clip = clip;
  [deck.player.first, deck.player.last] = clip.span;
  deck.player.seek(clip.span[0]);
}

function show(place, { play = true } = {}) {
  if (place < 0) return;
  position = place;
  for (const ahead of [0, 1]) {
    const deck = decks[(place + ahead) % 2];
    deck.stage.hidden = ahead > 0;
    cue(deck, clips[place + ahead]);
  }
  find("clips").hidden = !clips[place];
  find("all-done").hidden = Boolean(clips[place]);
  find("back").disabled = place === 0;
  find("clip-count").textContent = `${place + 1} of ${clips.length}`;
  if (clips[place] && play) current().play();
}

function answer(type) {
  const clip = clips[position];
  if (!clip) return;
  const [start, end] = clip.span;
  if (clip.seenUntil - start < Math.min(LEAST_SEEN_SECONDS, (end - start) / 2)) return current().play();
  clip.version = nextVersion(clip.version);
  save("answers", clip.id, { id: clip.id, type: type || null, version: clip.version, seen_until: clip.seenUntil });
  show(position + 1);
}

for (const deck of decks) {
  deck.player.addEventListener("change", () => {
    const { clip, player } = deck;
    if (!clip || clip !== clips[position] || player.media.seeking) return;
    clip.seenUntil = Math.max(clip.seenUntil, player.time);
    find("clip-progress").value = (player.time - player.first) / (player.last - player.first);
  });
}

const replay = () => clips[position] && current().playFrom(current().first);
const back = () => show(position - 1);
for (const button of document.querySelectorAll("[data-type]")) button.addEventListener("click", () => answer(button.dataset.type));
find("replay").addEventListener("click", replay);
find("back").addEventListener("click", back);
listenForKeys({ ...typeKeys(answer), 0: ({ repeat }) => repeat || answer(null), " ": replay, backspace: back });
show(0, { play: false });
