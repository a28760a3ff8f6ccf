// The grid of criteria: moving by keyboard, pasting a block, and saving each row as its cells are left.

import { complain, post } from "./requests.js";

const grid = () => document.getElementById("grid");
const inputsOf = (row) => [...row.querySelectorAll("input")];
const isUnsaved = (input) => input.value !== input.defaultValue;
const cellsOf = (row) => [...row.cells].filter((cell) => cell.offsetParent && !cell.matches(".span"));
let showsAll = false;

export function gridMistakes() {
  const first = grid()?.querySelector("[aria-invalid]");
  if (!first) return undefined;
  first.focus();
  return "Correct the cells that are marked, or press Escape in each to undo it.";
}

function tally() {
  const rows = [...grid().tBodies[0].rows].filter((row) => !("absent" in row.dataset));
  const complete = rows.filter((row) => "complete" in row.dataset).length;
  const others = complete < rows.length && complete ? " The others will not be assessed." : "";
  const line = document.getElementById("tally");
  if (line) line.textContent = `${complete} of ${rows.length} ${rows.length > 1 ? "analytes have" : "analyte has"} criteria.${others}`;
}

function mark(input, mistake, note = "") {
  if (mistake) input.setAttribute("aria-invalid", "true");
  else input.removeAttribute("aria-invalid");
  input.nextElementSibling.textContent = mistake ?? note;
  input.nextElementSibling.role = mistake ? "alert" : null;
}

function show(row, sent, saved, mistakes) {
  row.dataset.name = saved.name;
  row.toggleAttribute("data-complete", saved.complete);
  for (const input of inputsOf(row)) {
    const key = input.dataset.key;
    const cell = saved.cells[key] ?? { text: saved.name };
    const typed = input.value;
    const keepsTyped = key in mistakes || typed !== (sent[key] ?? input.defaultValue);
    const selected = input.selectionStart === 0 && input.selectionEnd === typed.length;
    input.defaultValue = cell.text;
    if (!keepsTyped && typed !== cell.text) input.value = cell.text;
    if (selected && input === document.activeElement) input.select();
    mark(input, mistakes[key], cell.note);
  }
}

// Every unsaved cell of a row goes together, since some are right only beside each other.
function save(rows) {
  const sent = new Map();
  const body = () => {
    for (const row of rows) {
      const typed = inputsOf(row).filter((input) => isUnsaved(input) && (input !== document.activeElement || input.dataset.finished));
      for (const input of typed) delete input.dataset.finished;
      sent.set(row, Object.fromEntries(typed.map((input) => [input.dataset.key, input.value])));
    }
    const data = new FormData();
    data.append("cells", JSON.stringify(Object.fromEntries(rows.map((row) => [row.dataset.name, sent.get(row)]))));
    return data;
  };
  post(grid().dataset.action, body, (outcome) => {
    for (const row of rows) {
      const name = row.dataset.name;
      if (!outcome.error) show(row, sent.get(row), outcome.rows[name], outcome.mistakes[name]);
      else for (const input of inputsOf(row)) if (input.dataset.key in sent.get(row)) mark(input, "Not saved.");
    }
    tally();
  });
}

function neighbour(input, down, right) {
  let cell = input.parentElement;
  const rows = [...grid().tBodies[0].rows];
  let [row, column] = [rows.indexOf(cell.parentElement), cellsOf(cell.parentElement).indexOf(cell)];
  while (rows[(row += down)] && (cell = cellsOf(rows[row])[(column += right)])) {
    if (cell.querySelector("input")) return cell.querySelector("input");
  }
}

function fill(input, text) {
  input.value = text.trim();
  input.dataset.finished = "yes";
}

document.addEventListener("keydown", (event) => {
  const input = event.target;
  if (!input.matches?.("#grid input") || event.isComposing) return;
  const whole = input.selectionStart === 0 && input.selectionEnd === input.value.length;
  const way = {
    ArrowDown: [1, 0],
    ArrowUp: [-1, 0],
    Enter: [event.shiftKey ? -1 : 1, 0],
    ArrowLeft: (whole || input.selectionEnd === 0) && !event.shiftKey && [0, -1],
    ArrowRight: (whole || input.selectionStart === input.value.length) && !event.shiftKey && [0, 1],
  }[event.key];
  if (way) {
    const next = neighbour(input, ...way);
    if (!next && !way[0]) return;
    input.blur();
    (next ?? input).focus();
    (next ?? input).select();
  } else if (event.key === "Escape") {
    input.value = input.defaultValue;
    if (input.hasAttribute("aria-invalid")) mark(input);
  } else if (event.key === "d" && (event.ctrlKey || event.metaKey) && !input.readOnly) {
    fill(input, neighbour(input, -1, 0)?.value ?? input.value);
    save([input.closest("tr")]);
  } else return;
  event.preventDefault();
});

// Why a block cannot go here. Nothing is pasted then: a criterion on the wrong row would pass unseen.
function misfit(block, rows, column) {
  if (block.length > rows.length) return `That block has ${block.length} rows, and there are only ${rows.length} from here down.`;
  for (const [at, texts] of block.entries()) {
    const cells = cellsOf(rows[at]).slice(column);
    if (texts.some((text, place) => text.trim() && !cells[place]?.querySelector("input:not([readonly])"))) {
      return `That block has a value where ${rows[at].dataset.name} has no cell for one.`;
    }
  }
}

document.addEventListener("paste", (event) => {
  const input = event.target;
  const text = event.clipboardData.getData("text/plain").replace(/\r?\n$/, "");
  if (!input.matches?.("#grid input") || input.readOnly || !/[\t\n]/.test(text)) return;
  event.preventDefault();
  const block = text.split(/\r?\n/).map((line) => line.split("\t"));
  const all = [...grid().tBodies[0].rows];
  const column = cellsOf(input.closest("tr")).indexOf(input.parentElement);
  let rows = all.slice(all.indexOf(input.closest("tr")));
  // A block that starts with the analytes' names goes by those, in whatever order.
  const named = block.map(([name]) => all.find((row) => row.dataset.name.toLowerCase() === name.trim().toLowerCase()));
  const byName = column === 0 && block.some((texts) => texts.length > 1);
  if (byName) rows = named;
  const stranger = byName && block.find((_, at) => !named[at] || named.indexOf(named[at]) !== at);
  const refusal = stranger ? `“${stranger[0]}” is not the name of an analyte here, or comes twice.` : misfit(block, rows, column);
  if (refusal) return complain(`${refusal} Nothing was pasted.`);
  for (const [at, texts] of block.entries()) {
    for (const [place, cell] of cellsOf(rows[at]).slice(column, column + texts.length).entries()) {
      const target = cell.querySelector("input");
      if (target && !(byName && place === 0)) fill(target, texts[place]);
    }
  }
  save(rows.slice(0, block.length));
});

document.addEventListener("focusin", ({ target }) => {
  if (!target.matches("#grid input")) return;
  document.getElementById("help").textContent = document.getElementById(`help-${target.dataset.key}`).textContent;
});
document.addEventListener("focusout", ({ target }) => {
  if (!target.matches?.("#grid input")) return;
  if (isUnsaved(target)) {
    target.dataset.finished = "yes";
    save([target.closest("tr")]);
  } else if (target.hasAttribute("aria-invalid")) mark(target);
});
document.addEventListener("change", ({ target }) => target.id === "more" && setUp((showsAll = target.checked)));

function setUp() {
  if (!grid()) return;
  grid().classList.toggle("all", showsAll);
  document.getElementById("more").checked = showsAll;
  tally();
}
document.addEventListener("shown", setUp);
setUp();
