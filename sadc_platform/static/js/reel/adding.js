// The dialog that finds more clips for a reel.

import { ask } from "../labelling/server.js";
import { pageData } from "../player/stage.js";
import { find } from "../player/transport.js";
import { clipName } from "./clip-list.js";
import { withId } from "./draft.js";

const OWN_CLIP_SECONDS = 10;

export function connectAdding(draft, player) {
  const form = find("choice");
  let offered = [];
  let latest = 0;

  const isIn = (clip) => draft.clips.some(({ match, start, end }) => match === clip.match && start <= clip.time && clip.time <= end);

  /** A clip goes after the last one that comes before it in its match, and otherwise at the end. */
  function add(clip) {
    const [added, clips] = [withId(clip), [...draft.clips]];
    const after = clips.findLastIndex(({ match, start }) => match === clip.match && start <= clip.start);
    const before = clips.findIndex(({ match }) => match === clip.match);
    clips.splice(after >= 0 ? after + 1 : before >= 0 ? before : clips.length, 0, added);
    draft.change({ clips });
    draft.select(added.id);
  }

  function show() {
    find("offered").replaceChildren(...offered.map((clip) => {
      const row = find("offered-row").content.firstElementChild.cloneNode(true);
      const [match, button] = [draft.matches[clip.match], row.querySelector("button")];
      row.querySelector("b").textContent = clipName(clip, match);
      row.querySelector(".hint").textContent = match.title;
      const mark = () => Object.assign(button, { textContent: isIn(clip) ? "In the reel" : "Add", disabled: isIn(clip) });
      button.onclick = () => (add(clip), mark());
      mark();
      return row;
    }));
  }

  async function search() {
    const mine = ++latest;
    const { body } = await ask(`${pageData.urls.offered_clips}?${new URLSearchParams(new FormData(form))}`);
    if (mine !== latest) return;
    offered = body?.clips ?? [];
    draft.learn(body?.matches ?? {});
    const found = body?.count > offered.length ? `The first ${offered.length} of ${body.count}` : `${offered.length} found`;
    find("offered-count").textContent = body?.clips ? found : body?.error ?? "No connection.";
    find("add-own").disabled = !draft.matches[form.match.value || draft.selected?.match];
    show();
  }

  find("add").addEventListener("click", () => {
    player.pause();
    find("adding").showModal();
    search();
  });
  form.addEventListener("change", search);
  form.addEventListener("submit", (event) => event.preventDefault());
  find("add-own").addEventListener("click", async () => {
    const id = form.match.value || draft.selected.match;
    const { duration } = draft.matches[id];
    const wanted = Math.max(Math.min(id === draft.selected?.match ? player.time : 0, duration - OWN_CLIP_SECONDS), 0);
    const start = (await draft.keyframes(id)).findLast((at) => at <= wanted && wanted - at < OWN_CLIP_SECONDS) ?? wanted;
    add({ match: id, start, end: Math.min(wanted + OWN_CLIP_SECONDS, duration), time: wanted, label: "", caption: "", focus: 0.5 });
    find("adding").close();
  });
}
