// Work waits here, in the browser's storage, until the server has it. Any annotation page sends what others left.

import { pageData } from "../player/stage.js";
import { ask } from "./server.js";

const PREFIX = `sadc ${pageData.user} `;
const SEND_EVERY_MS = 4000;
// What was watched also goes with each mark and on leaving, and would otherwise be most of a crowd's requests.
const ROUNDS_FOR_WATCHING = 3;
const MOST_AT_ONCE = 100;

const waiting = new Map(Object.keys(localStorage).filter((key) => key.startsWith(PREFIX)).map((key) => [key, localStorage[key]]));
let sending = null;
let trouble = "";
let refusal = "";

/** The server keeps the highest version of each thing, so a request that arrives late or twice does no harm. */
export const nextVersion = (previous = 0) => Math.max(Date.now(), previous + 1);

/** Hold `item` for the `field` of this page's next request, in place of any earlier one with that id. */
export function hold(field, id, item) {
  const [key, text] = [`${PREFIX}${pageData.saveUrl} ${field} ${id}`, JSON.stringify({ url: pageData.saveUrl, field, item })];
  waiting.set(key, text);
  try {
    localStorage[key] = text;
  } catch {
    // Storage is full. The item still goes from memory.
  }
}

export function save(field, id, item) {
  refusal = "";
  hold(field, id, item);
  send();
}

export function held(field) {
  return entries().filter((entry) => entry.url === pageData.saveUrl && entry.field === field).map(({ item }) => item);
}

/** Resolves to whether all that was waiting has reached the server. */
export function send() {
  sending = (sending ?? Promise.resolve()).then(sendAll);
  showStatus();
  return sending;
}

function entries() {
  return [...waiting].map(([key, text]) => ({ key, text, ...JSON.parse(text) }));
}

async function sendAll() {
  const all = entries();
  for (const url of new Set(all.map((entry) => entry.url))) {
    const forUrl = all.filter((entry) => entry.url === url);
    while (forUrl.length) if (!(await sendBatch(url, forUrl.splice(0, MOST_AT_ONCE)))) return false;
  }
  return true;
}

async function sendBatch(url, batch) {
  const request = {};
  for (const { field, item } of batch) (request[field] ??= []).push(item);
  const { status, body } = await ask(url, request);
  // A Wi-Fi sign-in page answers 200 as well, but not with our JSON.
  const isSettled = Boolean(body?.refused || (status === 400 && body) || status === 404);
  trouble = isSettled ? "" : [401, 403].includes(status) ? "Sign in again and reload" : "No connection";
  if (isSettled) {
    const cause = status === 404 ? "This match is no longer available to you." : body.error ?? Object.values(body.refused)[0];
    if (cause && (status !== 404 || url === pageData.saveUrl)) refusal = `Not saved. ${cause}`;
    for (const { key, text } of batch) {
      if (waiting.get(key) === text) waiting.delete(key);
      if (localStorage[key] === text) delete localStorage[key];
    }
  }
  showStatus();
  return isSettled;
}

function showStatus() {
  const count = entries().filter(({ field }) => field !== "watched").length;
  const kept = count ? `${count} ${count === 1 ? "change is" : "changes are"} kept on this device` : "Your work is kept on this device";
  const [state, text] = refusal ? ["refused", refusal] : trouble ? ["waiting", `${trouble}. ${kept}.`] : count ? ["saving", "Saving…"] : ["saved", "All saved"];
  const status = document.querySelector("#save-status");
  status.dataset.state = state;
  if (status.textContent !== text) status.textContent = text;
}

(async function keepSending(round) {
  if (trouble || round % ROUNDS_FOR_WATCHING === 0 || entries().some(({ field }) => field !== "watched")) await send();
  setTimeout(keepSending, SEND_EVERY_MS, round + 1);
})(0);
addEventListener("online", send);
document.addEventListener("visibilitychange", send);
