// One upload's line on the page.

import { formatSize, formatTime } from "../format.js";

const SPEED_OVER_MS = 8000;

export class Row {
  #readings = [];

  constructor(element) {
    this.element = element;
  }

  static add(name) {
    const element = document.querySelector("#upload-row").content.firstElementChild.cloneNode(true);
    element.querySelector(".name").textContent = name;
    document.querySelector("#uploads").append(element);
    return new Row(element);
  }

  show(state, text) {
    this.element.dataset.state = state;
    const status = this.element.querySelector(".status");
    status.textContent = text;
    status.role = ["refused", "stopped"].includes(state) ? "alert" : null;
    this.element.querySelector(".remove").textContent = state === "refused" ? "Dismiss" : "Cancel";
    if (state !== "sending") this.#readings = [];
  }

  showProgress(sent, size) {
    const now = performance.now();
    this.#readings.push({ now, sent });
    while (this.#readings.length > 2 && now - this.#readings[0].now > SPEED_OVER_MS) this.#readings.shift();
    const [first] = this.#readings;
    const speed = ((sent - first.sent) / (now - first.now)) * 1000;
    const facts = [`${formatSize(sent)} of ${formatSize(size)}`];
    if (speed > 0) facts.push(`${formatSize(speed)}/s`, `${formatTime((size - sent) / speed + 1)} left`);
    this.element.querySelector("progress").value = (100 * sent) / size;
    this.show("sending", sent < size ? facts.join(" · ") : "Checking the recording…");
  }

  showDone(matchUrl) {
    this.element.querySelector("progress").value = 100;
    this.element.querySelector(".open").href = matchUrl;
    this.show("done", "Uploaded. Its moments are being found.");
  }

  on(button, action) {
    this.element.querySelector(button).onclick = action;
  }
}
