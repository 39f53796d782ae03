// The bar that `review` keeps in view: the progress, what is saved, and who is marking.

import { dialog, setting } from "../common/address.js";
import { byId, field, fill, make, meter, prose } from "../common/dom.js";
import { data } from "./data.js";
import { hasOwnWork, isUnmarked } from "./marking.js";
import { change, look, queued, talk } from "./server.js";

const LOOK_MS = 700;
const who = /** @type {HTMLDialogElement} */ (byId("who"));

/** @returns {string | null | undefined} */
const lastStep = () => data.markers.find(([name]) => name.toLowerCase() === talk.marker.toLowerCase())?.[1];

export const undo = () => lastStep() && change("undo", `Undid: ${lastStep()}`);

export const redo = () => data.undone.includes(talk.marker.toLowerCase()) && change("redo", "Redid the step");

export function drawDesk() {
  const own = data.students.filter((student) => hasOwnWork(student) || student.holds.length > 0);
  const marked = own.filter((student) => !isUnmarked(student)).length;
  const home = dialog().open ? dialog() : document.body;
  if (byId("desk").parentNode !== home) home.prepend(byId("desk"));
  fill(byId("progress"), meter(marked / own.length), `${marked} of ${own.length} marked`, setting("part") && ` in ${setting("part")}`);
  const trouble = talk.isLost ? "`casejudge review` has stopped, so nothing more is saved. Start it again, and open its new address." : data.trouble;
  const files = data.grading.length > 0 ? `grading ${data.grading.join(", ")} again…` : data.isPublished ? "files up to date" : "updating the files…";
  byId("trouble").hidden = !talk.failure && !trouble;
  const [told, saving] = [[talk.failure, trouble].join(" ").trim(), [talk.failure || talk.isLost ? "Not saved" : talk.waiting > 0 ? "Saving…" : `Saved, ${files}`, !talk.failure && talk.said]];
  // A screen reader repeats what is written again.
  if (byId("trouble").title !== told) fill(Object.assign(byId("trouble"), { title: told }), prose(told));
  const words = saving.filter(Boolean).join(" · ");
  if (byId("saving").textContent !== words) fill(byId("saving"), words);
  Object.assign(byId("undo"), { disabled: !lastStep(), title: lastStep() ?? "" });
  byId("redo").hidden = !data.undone.includes(talk.marker.toLowerCase());
  fill(byId("marker"), talk.marker || "Who is marking?");
}

/** @param {string} name */
function signIn(name) {
  sessionStorage.setItem("marker", (talk.marker = name.trim()));
  // Or else the next key could still go to the hidden field.
  field("who-name").blur();
  who.close();
  drawDesk();
}

function askName() {
  fill(byId("who-known"), data.markers.map(([name]) => make("button", { type: "button", click: () => signIn(name) }, name)));
  who.showModal();
}

export function openDesk() {
  Object.assign(talk, { marker: sessionStorage.getItem("marker") ?? "", draw: drawDesk });
  byId("desk").hidden = byId("marking").hidden = false;
  byId("marker").addEventListener("click", askName);
  byId("who-form").addEventListener("submit", (event) => {
    event.preventDefault();
    signIn(field("who-name").value);
  });
  addEventListener("beforeunload", (event) => (talk.waiting > 0 || document.activeElement?.matches("#marking :is(textarea, [type=text]):not(:placeholder-shown)")) && event.preventDefault());
  let isLooking = false;
  setInterval(() => {
    if (talk.waiting > 0 || isLooking || document.hidden) return;
    isLooking = true;
    talk.queue = talk.queue.then(look).finally(() => (isLooking = false)).then(drawDesk);
  }, LOOK_MS);
  queued(() => talk.marker || askName());
}
