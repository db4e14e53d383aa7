const GIVE_UP_AFTER_MS = 15_000;

/** GET, or POST `body` as JSON. Resolves to { status, body }, with status 0 if the server could not be reached. */
export async function ask(url, body) {
  const headers = { Accept: "application/json", "Content-Type": "application/json", "X-CSRFToken": document.body.dataset.csrf };
  try {
    const request = { headers, signal: AbortSignal.timeout(GIVE_UP_AFTER_MS) };
    const reply = await fetch(url, body ? { ...request, method: "POST", body: JSON.stringify(body) } : request);
    const isJson = reply.headers.get("Content-Type") === "application/json";
    return { status: reply.status, body: isJson ? await reply.json() : null };
  } catch {
    return { status: 0, body: null };
  }
}
