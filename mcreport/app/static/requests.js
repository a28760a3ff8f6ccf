// Sends changes one at a time, each against the revision that the last one left, and shows the replies.

const element = (id) => document.getElementById(id);
let queue = Promise.resolve();
let pending = 0;
let fading;

export const isPending = () => pending > 0;
export const settled = () => queue;

export function notify(text, busy = false) {
  clearTimeout(fading);
  element("notice").textContent = text ?? "";
  if (busy) element("notice").append(document.createElement("progress"));
  else fading = setTimeout(() => notify(), 5000 + 60 * (text?.length ?? 1e6));
}

export function complain(text, conflict = false) {
  const box = element("mistake");
  box.textContent = text ?? "";
  if (!text) return;
  const button = document.createElement("button");
  button.textContent = conflict ? "Reload" : "Close";
  button.onclick = () => (conflict ? location.reload() : complain());
  box.append(button);
}

// A reply is lines of JSON: any steps of progress, then the outcome.
async function outcomeOf(response) {
  if (response.status === 403) return { error: await response.text() };
  if (response.status === 413) return { error: "That file is too large." };
  if (!response.headers.get("Content-Type").includes("json")) return { error: "That was not understood. Reload the page." };
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let outcome, rest = "";
  for (let piece; !(piece = await reader.read()).done; ) {
    const lines = (rest + piece.value).split("\n");
    rest = lines.pop();
    for (outcome of lines.map((line) => JSON.parse(line))) if (outcome.progress) notify(outcome.progress, true);
  }
  return outcome;
}

// `body` makes the form's data when its turn comes. `then` has the outcome, before the next change is sent.
export function post(address, body, then, busy) {
  pending += 1;
  document.body.classList.add("busy");
  queue = queue.then(async () => {
    const main = document.querySelector("main");
    try {
      if (busy) notify(busy, true);
      const headers = { "X-Revision": main.dataset.revision };
      const outcome = await outcomeOf(await fetch(address, { method: "POST", body: body(), headers }));
      if (outcome.revision) main.dataset.revision = outcome.revision;
      complain(outcome.error, outcome.conflict);
      await then(outcome);
      if (!outcome.location || outcome.error) notify(outcome.error ? "" : outcome.notice);
    } catch {
      notify();
      complain("mcreport does not answer, so this was not saved. If its window was closed, start it again.");
    } finally {
      if (!--pending) document.body.classList.remove("busy");
    }
  });
  return queue;
}

// Shows the page afresh, or only the elements with these ids, and keeps the places that were scrolled to.
export async function refresh(ids) {
  const page = new DOMParser().parseFromString(await (await fetch(location.href)).text(), "text/html");
  const scrolled = [...document.querySelectorAll("main [id]")].map((each) => [each.id, each.scrollLeft, each.scrollTop, each.open]);
  if (ids) {
    for (const id of ids) element(id).replaceWith(page.getElementById(id));
  } else {
    document.querySelector("main").replaceWith(page.querySelector("main"));
    document.dispatchEvent(new Event("shown"));
  }
  for (const [id, left, top, open] of scrolled) {
    if (open && element(id)) element(id).open = true;
    element(id)?.scrollTo(left, top);
  }
}
