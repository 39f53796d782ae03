// The talk with `review`. All that the marker does goes through one queue, so that quick keys
// keep their order, and each acts on what the one before it left.

import { redraw } from "../common/address.js";
import { data, served, takeChanges } from "./data.js";

/** @import { Details, Ruling, Student } from "./data.js" */

export const talk = { marker: "", waiting: 0, failure: "", isLost: false, said: "", failures: 0, queue: Promise.resolve(), draw: () => {} };

/** @type {(action: unknown) => string} */
const requestFor = (action) => JSON.stringify({ since: data.version, marker: talk.marker, action });

/** @type {(action: unknown) => Promise<any>} */
async function ask(action) {
  const response = await fetch("desk", { method: "POST", body: requestFor(action) }).catch(() => null);
  talk.isLost = !response || response.status === 403;
  if (!response || talk.isLost) throw new Error("`casejudge review` has stopped");
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

/** @type {(action: () => unknown) => void} A failure drops what was queued behind it, which counted on its success. */
export function queued(action) {
  const { failures } = talk;
  talk.waiting++;
  talk.queue = talk.queue.then(async () => {
    try {
      if (failures === talk.failures) await action();
    } catch (error) {
      talk.failures++;
      talk.failure = `Not saved: ${error instanceof Error ? error.message : error}.`;
    }
    talk.waiting--;
    talk.draw();
  });
  talk.draw();
}

/** Asks what other markers and other commands have changed. */
export async function look() {
  const changes = await ask("look").catch(() => null);
  if (changes && takeChanges(changes)) await redraw();
}

/** @type {(action: unknown, said: string) => Promise<void>} */
export async function change(action, said) {
  if (!talk.marker) throw new Error("first say who is marking, at the top right");
  takeChanges(await ask(action));
  Object.assign(talk, { failure: "", said });
  await redraw();
}

/** @type {(step: string, rulings: Ruling[]) => Promise<void>} */
export const takeStep = (step, rulings) => change({ take: { step, rulings } }, step);

/** @type {Map<number, Details>} */
const beside = new Map();

// A file in index_files calls this. Pages on disk may load scripts, but may not fetch.
Object.assign(window, { receivePart: beside.set.bind(beside) });

/** @type {(students: Student[]) => (Details | undefined)[]} For the printer, which does not wait. */
export function detailsAtOnce(students) {
  if (served) {
    const request = new XMLHttpRequest();
    request.open("POST", "desk", false);
    request.send(requestFor({ details: students.map(({ key }) => key) }));
    return JSON.parse(request.responseText);
  }
  return students.map((student) => {
    const at = data.students.indexOf(student);
    const inline = document.getElementById(`part-${at}`)?.textContent;
    return inline ? JSON.parse(inline) : beside.get(at);
  });
}

/** @type {(student: Student) => Promise<Details | undefined>} Nothing, if their file is gone. */
export async function loadDetails(student) {
  if (served) return (await ask({ details: [student.key] }).catch(() => []))[0];
  const at = data.students.indexOf(student);
  if (!document.getElementById(`part-${at}`) && !beside.has(at)) {
    await new Promise((done) => document.head.append(Object.assign(document.createElement("script"), { src: `index_files/${at}.js`, onload: done, onerror: done })));
  }
  return detailsAtOnce([student])[0];
}
