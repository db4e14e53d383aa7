// Play the listed windows one after another, and correct their labels.

import { formatTime } from "../format.js";
import { Player } from "../player/player.js";
import { scrollWithin } from "../player/scrolling.js";

const find = (id) => document.getElementById(id);
const playableRows = () => [...document.querySelectorAll("#window-list tr[data-url]")];

/** `correct` sends a correction, and resolves to the cause if it was refused. */
export function connectListening(correct) {
  const [panel, form] = [find("listening"), find("correction")];
  const player = new Player(panel.querySelector("video"), [0, 0]);
  let current;

  function say(trouble) {
    find("trouble").textContent = trouble ?? "";
    find("trouble").hidden = !trouble;
  }

  function neighbour(step) {
    const rows = playableRows();
    const at = rows.findIndex(({ id }) => id === current.id);
    return rows[at < 0 ? 0 : at + step];
  }

  function markCurrent() {
    if (!current) return;
    current = find(current.id) ?? current;
    for (const row of playableRows()) row.ariaCurrent = row === current ? "true" : null;
    const { title, offset, start, end, label, predicted } = current.dataset;
    find("now-playing").textContent = `${title}, ${[start, end].map((at) => formatTime(Number(offset) + Number(at))).join(" to ")}`;
    find("now-outcome").textContent = `Labelled “${label}”, predicted “${predicted}”.`;
    find("previous-window").disabled = !neighbour(-1);
    find("next-window").disabled = !neighbour(1);
    if (!form) return;
    find("mark-event").hidden = label === "Event";
    find("mark-nothing").hidden = label !== "Event";
  }

  function play(row) {
    if (!row) return;
    const { url, start, end, team, picture } = row.dataset;
    if (form && team !== current?.dataset.team) form.type.replaceChildren(find(`types-${team}`).content.cloneNode(true));
    current = row;
    panel.hidden = false;
    panel.classList.toggle("sound-only", picture === undefined);
    if (player.media.getAttribute("src") !== url) player.media.src = url;
    [player.first, player.last] = [Number(start), Number(end)];
    player.playFrom(player.first);
    say(null);
    markCurrent();
    scrollWithin(row.closest(".sideways"), row);
  }

  function choose(row) {
    play(row);
    find("windows").scrollIntoView({ block: "start", behavior: "smooth" });
  }

  player.media.addEventListener("pause", () => {
    const hasRunOut = player.time >= player.last - 0.05 && player.time < player.last + 1 && !player.media.seeking;
    // Moving on under someone's hand would put their correction on the next window.
    if (hasRunOut && !form?.matches(":hover, :focus-within")) play(neighbour(1));
  });
  player.addEventListener("change", () => player.hasFailed && say("The recording could not be loaded."));
  find("windows").addEventListener("click", ({ target }) => target.closest("tr[data-url]") && choose(target.closest("tr")));
  find("previous-window").addEventListener("click", () => play(neighbour(-1)));
  find("again").addEventListener("click", () => play(current));
  find("next-window").addEventListener("click", () => play(neighbour(1)));

  form?.addEventListener("submit", async (event) => {
    event.preventDefault();
    const { row, window, offset } = current.dataset;
    const missed = event.submitter.name === "event" && { type: form.type.value, time: Number(offset) + player.time };
    player.pause();
    say(await correct(form.action, { row, window, ...missed }));
  });

  return { markCurrent, playFirst: () => choose(playableRows()[0]) };
}
