import { formatTime } from "../format.js";
import { connectEditor, newItem, typeKeys } from "../labelling/editing.js";
import { showOccurrences } from "../labelling/list.js";
import { connectStage, pageData } from "../player/stage.js";
import { connectTimeline } from "../player/timeline.js";
import { connectTransport, find } from "../player/transport.js";
import { View } from "../player/view.js";
import { Case } from "./case.js";
import { adjudicationLanes } from "./lanes.js";

const CLOSE_UP_SECONDS = 120;
const FILTERS = {
  open: (event) => event.is_disputed || !["outvoted", "rejected"].includes(event.status),
  disputed: (event) => event.is_disputed,
  all: () => true,
};

const span = [0, pageData.duration];
const player = connectStage(document.querySelector(".stage"), span);
const view = new View(span);
const theCase = new Case();
const editor = connectEditor({ player, span, selected: () => theCase.selected, change: (event) => theCase.edit(event) });

const disputes = () => theCase.events.filter((event) => event.is_disputed);
const stretchHere = () => theCase.state.stretches.findLast(({ span: [start] }) => start <= player.time);

function lookAt(event) {
  theCase.select(event);
  if (!event) return;
  const width = Math.min(view.span, CLOSE_UP_SECONDS);
  view.show(event.time - width / 2, width);
  player.playFrom(event.start);
}

function nextDispute(by, from = theCase.selected) {
  const others = disputes().filter(({ id }) => id !== from?.id);
  const now = from?.time ?? player.time;
  const next = by > 0 ? others.find(({ time }) => time >= now) ?? others[0] : others.findLast(({ time }) => time < now) ?? others.at(-1);
  if (next) lookAt(next);
}

async function decide(action) {
  const event = theCase.selected;
  if (!event) return;
  if (!event.status && action !== "accept") return theCase.select(null);
  if ((await theCase.decide(action, event)) && event.is_disputed && theCase.selected?.id === event.id) nextDispute(1, event);
}

function draft(type = [...find("editor").elements.type.options].find((option) => !option.hidden)?.value) {
  if (type) theCase.edit({ ...newItem(type, player.time), mark_ids: [] });
}

function addNow(type) {
  draft(type);
  decide("accept");
}

function about({ status, is_disputed: isDisputed, mark_ids: marks, watchers }) {
  const word = isDisputed ? "Disputed" : { accepted: "Accepted", rejected: "Rejected", outvoted: "Outvoted" }[status] ?? (status ? "" : "New");
  return [word, marks.length && `${marks.length} of ${Math.max(watchers, marks.length)}`].filter(Boolean).join(" · ");
}

function support(event) {
  if (!event) return "Choose an event to accept, edit or reject it. A type's key adds one at the playhead.";
  const names = theCase.state.people.filter(({ marks }) => marks.some(({ id }) => event.mark_ids.includes(id))).map(({ name }) => name);
  const standing = { agreed: "It counts as agreed.", outvoted: "It does not count.", accepted: "Accepted.", rejected: "Rejected." };
  const who = names.length ? `Marked by ${names.slice(0, 5).join(", ")}${names.length > 5 ? " and others" : ""}; ${event.watchers} watched.` : "";
  return `${who} ${theCase.isEdited ? "Accept to save it." : standing[event.status]}`;
}

let shownReport;
function show() {
  const { selected, state, problem } = theCase;
  const count = disputes().length;
  const isListed = (event) => FILTERS[find("filter").value](event) || event.id === selected?.id;
  showOccurrences(theCase.events.filter(isListed), { selected, onSelect: lookAt, about });
  editor.show(selected);
  find("dispute-count").textContent = count === 1 ? "1 dispute" : `${count || "No"} disputes`;
  find("next-dispute").disabled = find("previous-dispute").disabled = !count;
  find("support").textContent = support(selected);
  Object.assign(find("problem"), { textContent: problem, hidden: !problem });
  find("verdicts").hidden = !selected;
  find("reopen").hidden = !["accepted", "rejected"].includes(selected?.status);
  // The report is HTML that the server has escaped.
  if (state.report !== shownReport) find("report").innerHTML = shownReport = state.report;
  showVerify();
}

function showVerify() {
  const { span: [start, end], isVerified } = stretchHere();
  const text = `${isVerified ? "Unverify" : "Verify"} ${formatTime(start)} to ${formatTime(end)}`;
  if (find("verify").textContent !== text) find("verify").textContent = text;
}

const buttons = {
  accept: () => decide("accept"),
  reject: () => decide("reject"),
  reopen: () => decide("reopen"),
  add: () => draft(),
  "next-dispute": () => nextDispute(1),
  "previous-dispute": () => nextDispute(-1),
  verify: () => theCase.decide(stretchHere().isVerified ? "unverify" : "verify", { id: stretchHere().id }),
};
const once = (action) => ({ repeat }) => repeat || action();
connectTransport(player, view, {
  buttons,
  keys: {
    ...typeKeys((type, isShifted) => (isShifted && theCase.selected ? theCase.edit({ ...theCase.selected, type }) : addNow(type))),
    ...editor.keys,
    enter: once(buttons.accept),
    delete: once(buttons.reject),
    backspace: once(buttons.reject),
    escape: () => theCase.select(null),
    arrowdown: buttons["next-dispute"],
    arrowup: buttons["previous-dispute"],
  },
});
connectTimeline(find("timeline"), { player, view, lanes: () => adjudicationLanes(theCase, view, lookAt), sources: [theCase] });
theCase.addEventListener("change", show);
find("filter").addEventListener("change", show);
player.addEventListener("change", showVerify);
show();
player.seek(0);
