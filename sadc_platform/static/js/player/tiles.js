// Waveform and spectrogram tiles from the server. Only the most recently used are kept, so memory stays flat.

const MOST_KEPT = 120;
const RETRY_AFTER_MS = 3000;
const COLOUR_STOPS = [[8, 18, 16], [14, 44, 42], [10, 110, 84], [52, 211, 153], [254, 249, 195]];

const COLOURS = Array.from({ length: 256 }, (_, brightness) => {
  const place = (brightness / 256) * (COLOUR_STOPS.length - 1);
  const [from, to] = COLOUR_STOPS.slice(Math.floor(place));
  return [...from.map((channel, index) => channel + (to[index] - channel) * (place % 1)), 255];
});

export class Tiles extends EventTarget {
  #kept = new Map();

  /** Show a match's sound, in place of any other's. */
  use({ tiles: layout, duration }) {
    if (layout.url !== this.url) this.#kept = new Map();
    Object.assign(this, layout, { duration });
  }

  /** Return the loaded tiles that cover a stretch, coarsest first, with at most about one column a pixel. */
  covering(start, end, pixels) {
    if (!this.url) return [];
    const wanted = Math.ceil(Math.log2(((end - start) * this.frameRate) / pixels) - 0.5);
    const level = Math.min(Math.max(wanted, 0), this.coarsestLevel);
    const found = new Set();
    const seconds = (this.columns * 2 ** level) / this.frameRate;
    for (let index = Math.max(Math.floor(start / seconds), 0); index * seconds < Math.min(end, this.duration); index += 1) {
      found.add(this.#get(level, index) ?? this.#standIn(level, index));
    }
    return [...found].filter(Boolean).sort((first, second) => second.columnSeconds - first.columnSeconds);
  }

  /** Return the waveform's height, from 0 to 1, between two times. */
  static height(tiles, from, to) {
    const tile = tiles.findLast(({ start, end }) => start <= from && from < end);
    if (!tile) return 0;
    const [first, last] = [from, to].map((seconds) => Math.floor((seconds - tile.start) / tile.columnSeconds));
    return Math.max(...tile.heights.subarray(first, Math.max(last, first + 1))) / 255;
  }

  #standIn(level, index) {
    if (level >= this.coarsestLevel) return null;
    return this.#kept.get(`${level + 1}/${index >> 1}`) ?? this.#standIn(level + 1, index >> 1);
  }

  #get(level, index) {
    const key = `${level}/${index}`;
    const tile = this.#kept.get(key) ?? null;
    if (!this.#kept.delete(key)) this.#fetch(key, level, index);
    this.#kept.set(key, tile);
    if (this.#kept.size > MOST_KEPT) this.#kept.delete(this.#kept.keys().next().value);
    return tile;
  }

  async #fetch(key, level, index) {
    const kept = this.#kept;
    try {
      const reply = await fetch(this.url + key, { redirect: "error" });
      if (!reply.ok) throw new Error(reply.statusText);
      kept.set(key, this.#decode(new Uint8Array(await reply.arrayBuffer()), level, index));
      this.dispatchEvent(new Event("change"));
    } catch {
      setTimeout(() => kept.delete(key), RETRY_AFTER_MS);
    }
  }

  #decode(bytes, level, index) {
    const stride = this.bands + 1;
    const width = bytes.length / stride;
    const pixels = new ImageData(width, this.bands);
    const heights = new Uint8Array(width);
    for (let column = 0; column < width; column += 1) {
      heights[column] = bytes[column * stride];
      for (let row = 0; row < this.bands; row += 1) {
        pixels.data.set(COLOURS[bytes[column * stride + this.bands - row]], 4 * (row * width + column));
      }
    }
    const picture = Object.assign(document.createElement("canvas"), { width, height: this.bands });
    picture.getContext("2d").putImageData(pixels, 0, 0);
    const columnSeconds = 2 ** level / this.frameRate;
    const start = index * this.columns * columnSeconds;
    return { start, end: start + width * columnSeconds, columnSeconds, heights, picture };
  }
}
