// The upload page: files go one after another, and the details form follows the latest choice of files.

import { connectJoining } from "./joining.js";
import { Row } from "./row.js";
import { Refusal, Transfer, tusHeaders } from "./transfer.js";

const drop = document.querySelector("#drop");
const picker = document.querySelector("#files");
const form = document.querySelector("#details");
const { endpoint } = drop.dataset;
const { csrf } = document.body.dataset;

let queue = Promise.resolve();
let unfinished = 0;
let described = [];
const offerToJoin = connectJoining(() => described, () => unfinished > 0);

async function saveDetails(upload) {
  const [details, names] = [Object.fromEntries(upload.typed ?? new FormData(form)), [...upload.unsaved]];
  if (!names.length) return;
  const body = new URLSearchParams(names.filter((name) => name in details).map((name) => [name, details[name]]));
  const request = { method: "POST", headers: { "X-CSRFToken": csrf }, body, keepalive: true };
  const reply = await fetch(`${upload.transfer.url}/details`, request).catch(() => null);
  if (reply?.ok) names.forEach((name) => upload.unsaved.delete(name));
  const error = document.querySelector("#details-error");
  error.textContent = reply?.status === 400 ? await reply.text() : "";
  error.hidden = !error.textContent;
}

function discard(row, url) {
  row.element.remove();
  if (url) fetch(url, { method: "DELETE", headers: tusHeaders(csrf) }).catch(() => {});
}

function addFile(file) {
  const row = Row.add(file.name);
  const transfer = new Transfer(file, {
    endpoint,
    csrf,
    onCreated() {
      document.querySelector(`[data-state="paused"][data-url="${transfer.url}"]`)?.remove();
      saveDetails(upload);
    },
    onProgress: (sent) => row.showProgress(sent, file.size),
    onWaiting: () => row.show("waiting", "The connection was lost. The upload will carry on by itself when it is back."),
  });
  const upload = { row, transfer, unsaved: new Set([...new FormData(form)].filter(([, text]) => text).map(([name]) => name)) };
  row.on(".resume", () => enqueue(upload));
  row.on(".remove", () => {
    transfer.abort();
    discard(row, row.element.dataset.state === "refused" ? null : transfer.url);
  });
  enqueue(upload);
  return upload;
}

function enqueue(upload) {
  upload.row.show("waiting", "Waiting for its turn");
  unfinished += 1;
  queue = queue.then(async () => {
    const matchUrl = await send(upload);
    unfinished -= 1;
    upload.matchUrl = matchUrl;
    offerToJoin();
    const isTyping = form.contains(document.activeElement);
    const isAlone = document.querySelectorAll('#uploads li:not([data-state="paused"], [data-state="refused"])').length === 1;
    if (matchUrl && isAlone && !isTyping && !upload.unsaved.size) location.assign(matchUrl);
  });
}

async function send(upload) {
  try {
    const matchUrl = await upload.transfer.run();
    if (!matchUrl) return null;
    await saveDetails(upload);
    upload.row.showDone(matchUrl);
    return matchUrl;
  } catch (error) {
    upload.row.show(error instanceof Refusal && error.canContinue ? "stopped" : "refused", error.message);
    return null;
  }
}

function choose(files) {
  if (!files.length) return;
  // What has been typed belongs to the files already accepted, so the next ones start with an empty form.
  const accepted = described.filter(({ row }) => row.element.isConnected && row.element.dataset.state !== "refused");
  for (const upload of accepted) upload.typed = new FormData(form);
  if (accepted.length) form.reset();
  const isSeveral = files.length > 1;
  Object.assign(form.elements.title, { disabled: isSeveral, placeholder: isSeveral ? "Each match is named after its file" : "" });
  if (isSeveral) form.elements.title.value = "";
  described = [...files].map(addFile);
  offerToJoin({ isNewChoice: true });
  document.activeElement.blur();
}

form.addEventListener("submit", (event) => event.preventDefault());
form.addEventListener("change", ({ target }) => {
  for (const upload of described) {
    upload.unsaved.add(target.name);
    if (upload.transfer.url) saveDetails(upload);
  }
});

picker.addEventListener("change", () => {
  choose(picker.files);
  picker.value = "";
});
for (const name of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(name, (event) => {
    event.preventDefault();
    drop.classList.toggle("is-over", name === "dragover");
    if (name === "drop") choose(event.dataTransfer.files);
  });
}
addEventListener("beforeunload", (event) => unfinished && event.preventDefault());

for (const element of document.querySelectorAll("#uploads li")) {
  const row = new Row(element);
  row.on(".resume", () => picker.click());
  row.on(".remove", () => discard(row, element.dataset.url));
}
