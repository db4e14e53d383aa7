// Play the listed windows one after another, and correct their labels.

import { formatTime } from "../format.js";
import { Player } from "../player/player.js";
import { scrollWithin } from "../player/scrolling.js";

const find = (id) => document.getElementById(id);
const playableRows = () => [...document.querySelectorAll("#window-list tr[data-parts]")];

/** `correct` sends a correction, and resolves to the cause if it was refused. */
export function connectListening(correct) {
  const [panel, form] = [find("listening"), find("correction")];
  const player = new Player(panel.querySelector("video"));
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
    const { title, start, end, label, predicted } = current.dataset;
    find("now-playing").textContent = `${title}, ${[start, end].map(formatTime).join(" to ")}`;
    find("now-outcome").textContent = `Labelled “${label}”, predicted “${predicted}”.`;
    find("previous-window").disabled = !neighbour(-1);
    find("next-window").disabled = !neighbour(1);
    if (!form) return;
    find("mark-event").hidden = label === "Event";
    find("mark-nothing").hidden = label !== "Event";
  }

  function play(row) {
    if (!row) return;
    const { start, end, team } = row.dataset;
    const parts = JSON.parse(row.dataset.parts);
    if (form && team !== current?.dataset.team) form.type.replaceChildren(find(`types-${team}`).content.cloneNode(true));
    current = row;
    panel.hidden = false;
    panel.classList.toggle("sound-only", !parts.some(({ hasPicture }) => hasPicture));
    player.use(parts, [Number(start), Number(end)]);
    player.playFrom(player.first);
    say(null);
    markCurrent();
    scrollWithin(row.closest(".sideways"), row);
  }

  function choose(row) {
    play(row);
    find("windows").scrollIntoView({ block: "start", behavior: "smooth" });
  }

  player.addEventListener("finish", () => {
    // Moving on under someone's hand would put their correction on the next window.
    if (player.time < player.last + 1 && !form?.matches(":hover, :focus-within")) play(neighbour(1));
  });
  player.addEventListener("change", () => player.hasFailed && say("The recording could not be loaded."));
  find("windows").addEventListener("click", ({ target }) => target.closest("tr[data-parts]") && choose(target.closest("tr")));
  find("previous-window").addEventListener("click", () => play(neighbour(-1)));
  find("again").addEventListener("click", () => play(current));
  find("next-window").addEventListener("click", () => play(neighbour(1)));

  form?.addEventListener("submit", async (event) => {
    event.preventDefault();
    const { row, window } = current.dataset;
    const missed = event.submitter.name === "event" && { type: form.type.value, time: player.time };
    player.pause();
    say(await correct(form.action, { row, window, ...missed }));
  });

  return { markCurrent, playFirst: () => choose(playableRows()[0]) };
}
