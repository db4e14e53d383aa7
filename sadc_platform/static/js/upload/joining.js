// Make one match of the files that were chosen together, once all of them are in and analysed.

const ASK_AGAIN_MS = 700;

export function connectJoining(chosen, isBusy) {
  const [panel, box, status] = ["#joining", "#join", "#join-status"].map((id) => document.querySelector(id));
  let isJoining = false;

  async function join([first, ...others]) {
    const body = new URLSearchParams(others.map((url) => ["others", url.split("/").at(-2)]));
    const headers = { Accept: "application/json", "X-CSRFToken": document.body.dataset.csrf };
    status.textContent = "Joining them…";
    while (box.checked) {
      const reply = await fetch(`${first}footage/join/`, { method: "POST", headers, body }).catch(() => null);
      if (reply?.status === 200) return location.assign(`${first}footage/`);
      if (reply && reply.status !== 202) {
        const { error } = await reply.json().catch(() => ({}));
        box.checked = false;
        return (status.textContent = `They were not joined. ${error ?? "Use a match's Footage tab."}`);
      }
      await new Promise((resolve) => setTimeout(resolve, ASK_AGAIN_MS));
    }
    status.textContent = "";
  }

  async function update({ isNewChoice } = {}) {
    const uploads = chosen().filter(({ row }) => row.element.isConnected && row.element.dataset.state !== "refused");
    if (isNewChoice) [box.checked, status.textContent] = [false, ""];
    panel.hidden = uploads.length < 2;
    if (panel.hidden || !box.checked || isJoining || isBusy() || !uploads.every(({ matchUrl }) => matchUrl)) return;
    isJoining = true;
    await join(uploads.map(({ matchUrl }) => matchUrl));
    isJoining = false;
  }

  box.addEventListener("change", () => update());
  return update;
}
