// Forms, files and plots. Every form is sent in the background, so that a mistake leaves what was typed.

import { gridMistakes } from "./grid.js";
import { complain, isPending, notify, post, refresh, settled } from "./requests.js";

const on = (type, selector, handle) =>
  document.addEventListener(type, (event) => {
    const target = event.target.closest?.(selector);
    if (target) handle(target, event);
  });

const valueOf = (field) => (field.type === "checkbox" ? (field.checked ? "on" : "") : field.value);

function isChanged(field) {
  if (field.type === "checkbox") return field.checked !== field.defaultChecked;
  if (field.options) return field.selectedIndex !== Math.max(0, [...field.options].findIndex((each) => each.defaultSelected));
  return Boolean(field.name) && field.value !== field.defaultValue;
}

function dataOf(fields) {
  const data = new FormData();
  for (const field of fields) data.append(field.name, valueOf(field));
  return data;
}

function oversize(form) {
  for (const input of form.querySelectorAll("input[type=file]")) {
    const most = Number(input.dataset.mostBytes ?? document.body.dataset.mostBytes);
    if ([...input.files].reduce((sum, file) => sum + file.size, 0) <= most) continue;
    const limit = most < 1e6 ? `${most / 1e3} kB` : `${most / 1e6} MB`;
    return `${input.files[0].name} is over the limit of ${limit}. Check that it is the right file.`;
  }
}

function clearFiles(form) {
  // Otherwise choosing the same file again, once mended, would be no change.
  for (const input of form.querySelectorAll("input[type=file][data-submits], input[type=password]")) input.value = "";
}

on("submit", "form[method=post]", async (form, event) => {
  event.preventDefault();
  if ("savesItself" in form.dataset || form.dataset.sending) return;
  form.dataset.sending = "yes";
  await settled();
  const refusal = oversize(form) ?? (form.id === "confirm" ? gridMistakes() : undefined);
  const data = "changesOnly" in form.dataset ? dataOf([...form.elements].filter(isChanged)) : new FormData(form, event.submitter);
  const address = event.submitter?.getAttribute("formaction") ?? form.getAttribute("action");
  const into = document.getElementById(form.dataset.into);
  into?.replaceChildren();
  const show = async (outcome) => {
    if (outcome.error) return;
    if (into) return void (into.innerHTML = outcome.html);
    if (!outcome.location) return refresh();
    sessionStorage.notice = outcome.notice;
    leaving = true;
    location.assign(outcome.location);
  };
  if (refusal) complain(refusal);
  else await post(address, () => data, show, form.dataset.busy);
  clearFiles(form);
  if (!leaving) delete form.dataset.sending;
});

on("change", "input[data-submits], select[data-submits]", (field) => field.files?.length === 0 || field.form.requestSubmit());
on("paste", "textarea[data-submits]", (field) => setTimeout(() => field.form.requestSubmit()));
on("input", "[data-changes-only]", (form) => {
  form.querySelector("[data-when-changed]").disabled = ![...form.elements].some(isChanged);
});

function saveField(field) {
  const data = dataOf([field]);
  const show = (outcome) => {
    field.ariaInvalid = outcome.error ? "true" : null;
    return outcome.error || refreshKeepingClicks(field.form.dataset.savesItself.split(" "));
  };
  post(field.form.getAttribute("action"), () => data, show);
}
// A date counts as changed at each digit of its year.
on("change", "[data-saves-itself] [name]:not([type=date])", saveField);
on("focusout", "[data-saves-itself] [type=date]", (field) => isChanged(field) && saveField(field, (field.defaultValue = field.value)));

// Leaving a field by pressing a button must not replace that button before it is released.
let released = Promise.resolve();
document.addEventListener("pointerdown", () => {
  released = new Promise((resolve) => {
    for (const type of ["pointerup", "pointercancel"]) document.addEventListener(type, () => setTimeout(resolve), { once: true });
  });
});
async function refreshKeepingClicks(ids) {
  await Promise.race([released, new Promise((resolve) => setTimeout(resolve, 1000))]);
  await refresh(ids);
}

// A link waits for the change that leaving a field has just started.
let leaving = false;
on("click", "a[href]:not([download]):not([href^='#'])", async (link, event) => {
  if (event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  await settled();
  if (gridMistakes() && !confirm("The cells that are marked were not saved. Leave all the same?")) return;
  leaving = true;
  location.assign(link.href);
});
addEventListener("beforeunload", (event) => {
  document.activeElement?.blur();
  if (isPending() && !leaving) event.preventDefault();
});
addEventListener("pageshow", (event) => event.persisted && location.reload());

// A file dropped beside a target would otherwise replace the page.
for (const type of ["dragover", "drop"]) document.addEventListener(type, (event) => event.dataTransfer.types.includes("Files") && event.preventDefault());
on("dragover", ".drop", (zone) => zone.classList.add("over"));
on("dragleave", ".drop", (zone) => zone.classList.remove("over"));
on("drop", ".drop", (zone, event) => {
  zone.classList.remove("over");
  const input = zone.querySelector("input");
  input.files = event.dataTransfer.files;
  if (input.files.length) input.form.requestSubmit();
});

on("click", "body", (_, event) => {
  for (const open of document.querySelectorAll(".pop[open]")) open.open = open.contains(event.target) || Boolean(event.target.closest(".messages")) || !event.target.isConnected;
});
on("keydown", ".pop[open]", (open, event) => event.key === "Escape" && open.querySelector("summary").focus((open.open = false)));
document.addEventListener("toggle", ({ target }) => target.matches(".pop[open]") && target.querySelector("textarea")?.focus(), true);

const tip = Object.assign(document.createElement("div"), { className: "tip", hidden: true });
document.body.append(tip);
function light(spot, lit) {
  for (const each of document.querySelectorAll(".plot circle")) each.classList.toggle("lit", lit && each.dataset.sample === spot.dataset.sample);
  const box = spot.getBoundingClientRect();
  tip.textContent = `${spot.dataset.sample}\n${spot.dataset.values}`;
  Object.assign(tip.style, { left: `${box.x + box.width / 2}px`, top: `${box.y}px` });
  tip.hidden = !lit;
}
on("pointerover", ".plot circle", (spot) => light(spot, true));
on("pointerout", ".plot circle", (spot) => light(spot, false));
on("click", "[aria-labelledby=comparison] .plot circle", (spot) => {
  document.getElementById("sample").value = spot.dataset.sample;
  document.getElementById("exclusion-reason").focus();
});
document.addEventListener("shown", () => (tip.hidden = true));

document.querySelector(".analytes [aria-current]")?.scrollIntoView({ block: "nearest" });
notify(sessionStorage.notice);
sessionStorage.removeItem("notice");
