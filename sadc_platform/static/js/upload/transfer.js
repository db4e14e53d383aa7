// One file's way to the server over tus, through dropped connections and restarts.

const LARGEST_CHUNK = 32 * 2 ** 20;
const SMALLEST_CHUNK = 64 * 2 ** 10;
const GROW_AFTER_CHUNKS = 50;
const STALLED_AFTER_MS = 30_000;
const LONGEST_PAUSE_MS = 8_000;

/** The server said no. `canContinue` is true if what has been sent is still there. */
export class Refusal extends Error {
  constructor(message, canContinue) {
    super(message);
    this.canContinue = canContinue;
  }
}

export function tusHeaders(csrf) {
  return { "Tus-Resumable": "1.0.0", "X-CSRFToken": csrf };
}

export class Transfer {
  url = null;
  #chunk = LARGEST_CHUNK;
  #chunksSinceTrouble = 0;
  #request = null;
  #isAborted = false;

  constructor(file, { endpoint, csrf, onCreated, onProgress, onWaiting }) {
    Object.assign(this, { file, endpoint, csrf, onCreated, onProgress, onWaiting });
  }

  /** Resolves to the new match's address, or to null if aborted. */
  async run() {
    const metadata = { filename: this.file.name, fingerprint: await fingerprint(this.file) };
    for (let failures = 0; !this.#isAborted; failures += 1) {
      try {
        return await this.#sendRest(metadata, () => (failures = 0));
      } catch (error) {
        if (error instanceof Refusal) throw error;
        if (this.#isAborted) break;
        // A file that was moved or changed fails just as a dead connection does.
        await readSome(this.file, 0);
        this.onWaiting();
        await pause(Math.min(500 * 2 ** failures, LONGEST_PAUSE_MS));
      }
    }
    return null;
  }

  abort() {
    this.#isAborted = true;
    this.#request?.abort();
  }

  async #sendRest(metadata, onChunkStored) {
    if (!this.url) {
      const headers = { "Upload-Length": this.file.size, "Upload-Metadata": encodeMetadata(metadata) };
      this.url = (await this.#send("POST", this.endpoint, headers)).getResponseHeader("Location");
      this.onCreated();
    }
    let reply = await this.#send("HEAD", this.url);
    while (!reply.getResponseHeader("SADC-Match")) {
      const offset = Number(reply.getResponseHeader("Upload-Offset"));
      const headers = { "Upload-Offset": offset, "Content-Type": "application/offset+octet-stream" };
      this.onProgress(offset);
      reply = await this.#send("PATCH", this.url, headers, this.file.slice(offset, offset + this.#chunk), offset);
      this.#chunksSinceTrouble += 1;
      if (this.#chunksSinceTrouble % GROW_AFTER_CHUNKS === 0) this.#chunk = Math.min(2 * this.#chunk, LARGEST_CHUNK);
      onChunkStored();
    }
    return reply.getResponseHeader("SADC-Match");
  }

  async #send(method, url, headers = {}, body = null, offset = 0) {
    if (this.#isAborted) throw new Error("aborted");
    const request = (this.#request = new XMLHttpRequest());
    request.open(method, url);
    for (const header of Object.entries({ ...tusHeaders(this.csrf), ...headers })) request.setRequestHeader(...header);
    let watchdog;
    const expectProgress = () => {
      clearTimeout(watchdog);
      watchdog = setTimeout(() => request.abort(), STALLED_AFTER_MS);
    };
    request.upload.onprogress = (event) => {
      expectProgress();
      this.onProgress(offset + event.loaded);
    };
    await new Promise((resolve) => {
      request.onloadend = resolve;
      expectProgress();
      request.send(body);
    });
    clearTimeout(watchdog);
    return this.#judge(request, method);
  }

  #judge(reply, method) {
    const { status } = reply;
    if (status >= 200 && status < 300) return reply;
    // A proxy refuses a body over its limit with 413, or just hangs up. Smaller chunks suit a bad line too.
    if (method === "PATCH" && [0, 413].includes(status) && this.#chunk > SMALLEST_CHUNK) {
      this.#chunk = Math.max(this.#chunk / (status ? 4 : 2), SMALLEST_CHUNK);
      this.#chunksSinceTrouble = 0;
      throw new Error("chunk failed");
    }
    if ([0, 408, 409, 429].includes(status) || (status >= 500 && status !== 507)) throw new Error("try again");
    const isOurs = reply.getResponseHeader("Content-Type")?.startsWith("text/plain") && reply.responseText;
    const message = isOurs ? reply.responseText : `The server refused the upload (${status}). Reload the page and choose the file again.`;
    throw new Refusal(message, Boolean(this.url) && [401, 507].includes(status));
  }
}

function pause(milliseconds) {
  return new Promise((resolve) => {
    const wake = () => {
      removeEventListener("online", wake);
      resolve();
    };
    setTimeout(wake, milliseconds);
    addEventListener("online", wake);
  });
}

function encodeMetadata(metadata) {
  const base64 = (text) => btoa(String.fromCharCode(...new TextEncoder().encode(text)));
  return Object.entries(metadata).map(([name, value]) => `${name} ${base64(value)}`).join(",");
}

async function readSome(file, start) {
  try {
    return new Uint8Array(await file.slice(start, start + 2 ** 16).arrayBuffer());
  } catch {
    throw new Refusal("The file cannot be read. If it was moved or its card was taken out, choose it again.", false);
  }
}

// Cameras reuse names and sizes, so the content is sampled too. Plain HTTP has no crypto.subtle, hence FNV.
async function fingerprint(file) {
  const hashes = [];
  for (let sample = 0; sample <= 8; sample += 1) {
    const bytes = await readSome(file, Math.floor((Math.max(file.size - 2 ** 16, 0) * sample) / 8));
    hashes.push(bytes.reduce((hash, byte) => Math.imul(hash ^ byte, 0x01000193), 0x811c9dc5) >>> 0);
  }
  return [file.name, ...hashes].join(" ");
}
