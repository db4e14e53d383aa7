import { ask } from "../labelling/server.js";
import { connectListening } from "./listening.js";

const scope = document.querySelector("#scope");
let latest = 0;

/** Redraw the parts of the page that depend on the address, and leave the player and the controls alone. */
async function show(address) {
  const mine = ++latest;
  const reply = await fetch(address).catch(() => null);
  if (!reply?.ok || reply.redirected) return location.assign(address);
  const page = new DOMParser().parseFromString(await reply.text(), "text/html");
  if (mine !== latest) return;
  const focused = document.activeElement.closest("[data-live]")?.id;
  for (const part of page.querySelectorAll("[data-live]")) document.getElementById(part.id).replaceWith(part);
  if (focused) document.querySelector(`#${focused} a[aria-current]`)?.focus({ preventScroll: true });
  history.replaceState(null, "", address);
  listening?.markCurrent();
}

const listening = document.querySelector("#listening") && connectListening(async (url, correction) => {
  const { status, body } = await ask(url, correction);
  if (status !== 200) return body?.error ?? "The correction was not saved. Check the connection, and try again.";
  await show(location.href);
});

scope.threshold.addEventListener("input", () => (scope.querySelector("output").value = scope.threshold.valueAsNumber.toFixed(2)));
scope.addEventListener("change", () => {
  const address = new URL(location.href);
  for (const [name, value] of new FormData(scope)) address.searchParams.set(name, value);
  address.searchParams.delete("page");
  show(address);
});

document.addEventListener("click", async (event) => {
  const link = event.target.closest("a[data-scope], #window-list .pages a");
  if (!link || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  await show(link.href);
  if (link.matches("[data-plays]")) listening.playFirst();
});
