import { ask } from "../labelling/server.js";
import { pageData } from "../player/stage.js";
import { connectTransport, find } from "../player/transport.js";
import { View } from "../player/view.js";
import { connectAdding } from "./adding.js";
import { connectClipList } from "./clip-list.js";
import { Draft } from "./draft.js";
import { Preview } from "./preview.js";
import { connectTrimming } from "./trimming.js";

const ASK_EVERY_MS = 300;

const draft = new Draft();
const preview = new Preview(document.querySelector(".stage"), draft);
const { player } = preview;
const view = new View([0, 1]);
player.toggle = () => preview.toggle();

const trimKeys = connectTrimming({ draft, player, view });
connectClipList(draft, preview);
connectAdding(draft, player);

const step = (by) => () => {
  const clip = draft.clips[draft.clips.indexOf(draft.selected) + by];
  if (clip) preview.playClip(clip.id);
};
const buttons = { preview: () => preview.toggleReel(), undo: () => draft.undo(), "download-clip": downloadClip };
connectTransport(player, view, { buttons, keys: { ...trimKeys, h: buttons.preview, n: step(1), p: step(-1), "ctrl+z": buttons.undo } });
preview.addEventListener("change", () => find("preview").setAttribute("aria-pressed", preview.isPlayingReel));

const settings = [...find("settings").elements];
find("settings").addEventListener("submit", (event) => event.preventDefault());
for (const field of settings) {
  field.addEventListener("input", () => {
    const value = field.type === "checkbox" ? field.checked : field.value;
    draft.change({ settings: { ...draft.state.settings, [field.name]: value } }, field.type === "text" && field.name);
  });
}

function show() {
  for (const field of settings) {
    const [property, value] = [field.type === "checkbox" ? "checked" : "value", draft.state.settings[field.name]];
    if (field[property] !== value) field[property] = value;
  }
  say(draft.trouble);
  find("undo").disabled = !draft.canUndo;
}

function say(trouble) {
  find("save-status").dataset.state = trouble ? "refused" : "saved";
  find("save-status").textContent = trouble || (draft.isSaved ? "Saved" : "Saving…");
}
for (const name of ["change", "status"]) draft.addEventListener(name, show);
show();

// What is rendered or exported must be the reel on the screen.
document.addEventListener("htmx:confirm", async (event) => {
  if (event.target.id !== "render") return;
  event.preventDefault();
  const url = event.target.getAttribute("hx-post");
  if (!draft.isSaved && !(await draft.save())) return;
  // Saving replaces the panel, and htmx drops a request that is queued on an element that goes.
  while (find("output").matches(".htmx-request")) await new Promise((resume) => setTimeout(resume, 20));
  htmx.ajax("POST", url, { source: "#output", target: "#output", swap: "outerHTML" });
});
for (const link of document.querySelectorAll("[data-after-saving]")) {
  link.addEventListener("click", async (event) => {
    if (draft.isSaved) return;
    event.preventDefault();
    if (await draft.save()) link.click();
  });
}

async function downloadClip() {
  const [button, { selected }] = [find("download-clip"), draft];
  if (!(await draft.save())) return;
  button.disabled = true;
  let { body } = await ask(pageData.urls.render_clip, { number: draft.clips.indexOf(selected) });
  const statusUrl = body?.statusUrl;
  while (body && !body.url && !body.error) {
    await new Promise((resolve) => setTimeout(resolve, ASK_EVERY_MS));
    ({ body } = await ask(statusUrl));
    button.lastElementChild.textContent = `Cutting ${body?.percent ?? 0}%`;
  }
  button.lastElementChild.textContent = "This clip";
  button.disabled = false;
  if (body?.url) Object.assign(document.createElement("a"), { href: body.url, download: "" }).click();
  else say(body?.error ?? "No connection. The clip was not downloaded.");
}
