// One person's marks, with undo and redo. Every change goes to the outbox as it is made.

import { inTimeOrder } from "../labelling/list.js";
import { held, nextVersion, save } from "../labelling/outbox.js";

export class Marks extends EventTarget {
  undoable = [];
  redoable = [];
  #byId = new Map();
  #selectedId = null;
  #dragged = null;

  constructor(stored) {
    super();
    for (const mark of [...stored, ...held("marks")]) {
      if (mark.version > (this.#byId.get(mark.id)?.version ?? -1)) this.#byId.set(mark.id, mark);
    }
  }

  get all() {
    const live = [...this.#byId.values()].filter((mark) => !mark.deleted);
    return inTimeOrder(live.map((mark) => (mark.id === this.#dragged?.id ? this.#dragged : mark)));
  }

  get selected() {
    return this.all.find(({ id }) => id === this.#selectedId);
  }

  select(mark) {
    this.#selectedId = mark?.id;
    this.dispatchEvent(new Event("change"));
  }

  /** Show a drag without saving it, so that the whole drag is one step to undo. */
  preview(mark) {
    this.#dragged = mark;
    this.select(mark);
  }

  commitPreview() {
    if (this.#dragged) this.put(this.#dragged);
  }

  put(mark) {
    this.undoable.push(this.#store(mark));
    this.redoable = [];
    this.select(mark);
  }

  undo() {
    this.#step(this.undoable, this.redoable);
  }

  redo() {
    this.#step(this.redoable, this.undoable);
  }

  #step(from, to) {
    const mark = from.pop();
    if (!mark) return;
    to.push(this.#store(mark));
    this.select(mark);
  }

  /** Returns what would put things back as they were. */
  #store(mark) {
    const before = this.#byId.get(mark.id) ?? { ...mark, deleted: true };
    const stored = { ...mark, version: nextVersion(before.version) };
    this.#dragged = null;
    this.#byId.set(mark.id, stored);
    save("marks", mark.id, stored);
    return before;
  }
}
