// The class page's review. Decisions are kept in localStorage and saved as corrections.csv.
const data = JSON.parse(document.getElementById("review-data").textContent);
const storageKey = `reportgen-review:${location.pathname}:${data.assignment}`;
const CHANGES = { applied: "accept", dismissed: "dismiss" };
const STATES_BY_KEY = { a: "applied", r: "dismissed", u: null };

// A field is one value that the teacher can change: a decision, a score or a comment.
// `base` is its value from corrections.csv, when the page was written.
const fields = new Map();
const getFieldKey = (student, name) => JSON.stringify([student.id, name]);

function addField(student, name, base, getRow) {
  const field = { key: getFieldKey(student, name), student, base, getRow };
  fields.set(field.key, field);
  student.fields.push(field);
  return field;
}

const students = new Map(data.students.map((student) => [student.id, student]));
for (const student of students.values()) {
  student.fields = [];
  student.items = student.questions.flatMap((question) => question.items);
  // An id without "#" is also the label of its siblings, so its row must precede theirs.
  for (const item of student.items.toSorted((a, b) => a.id.includes("#") - b.id.includes("#"))) {
    const base = { state: item.state, note: item.note, isDecided: item.isDecided };
    item.field = addField(student, item.id, base, ({ state, note }) => [
      CHANGES[state], item.id, state === "applied" ? note : "",
    ]);
  }
  student.score = addField(student, "score", student.assignedScore, (score) => ["score", score, ""]);
  student.comment = addField(student, "comment", student.comments, (text) => ["comment", "", text]);
}

let edits = {};
let hasStorage = true;
const isEqual = (a, b) => JSON.stringify(a) === JSON.stringify(b);
const hasEdit = (field) => field.key in edits;
const getValue = (field) => (hasEdit(field) ? edits[field.key].value : field.base);
const getState = (item) => getValue(item.field).state;
const listEditedFields = () => [...fields.values()].filter(hasEdit);

function loadEdits() {
  try {
    if (hasStorage) edits = JSON.parse(localStorage.getItem(storageKey)) ?? {};
  } catch {
    hasStorage = false;
  }
}

// Reads first, so that the edits of another tab are kept.
function updateEdits(applyChanges) {
  loadEdits();
  applyChanges();
  try {
    localStorage.setItem(storageKey, JSON.stringify(edits));
  } catch {
    hasStorage = false;
  }
  renderPage();
}

function setValue(field, value, isSaved = false) {
  if (value === null || isEqual(value, field.base)) delete edits[field.key];
  else edits[field.key] = { base: field.base, value, isSaved };
}

// Mirrors StudentResult.score in results.py.
function computeScore(student) {
  if (getValue(student.score) !== null) return getValue(student.score);
  let total = 0;
  for (const { isChecked, maxPoints, assignedPoints, items } of student.questions) {
    if (!isChecked || items.some((item) => item.withholdsScore && getState(item) === "open")) {
      return null;
    }
    const lost = items.filter((item) => getState(item) === "applied").flatMap((item) => item.rubricItems);
    for (const [name, points] of Object.entries(maxPoints)) {
      if (Object.hasOwn(assignedPoints, name)) total += assignedPoints[name];
      else if (!lost.includes(name)) total += points;
    }
  }
  return Number(total.toFixed(6));
}

function getStatus(student, score) {
  if (score === null) return "no score";
  const isReviewed = student.hasCorrections || student.fields.some(hasEdit);
  const isOpen = student.items.some((item) => getState(item) === "open") || (student.isIncomplete && !isReviewed);
  return isOpen && getValue(student.score) === null ? "provisional" : "final";
}

const cards = [...document.querySelectorAll(".entry")].map((element) => {
  const student = students.get(element.dataset.student);
  const item = student.items.find(({ id }) => id === element.dataset.item);
  return { element, student, item, group: element.closest(".group"), note: element.querySelector("input") };
});
const studentRows = [...document.querySelectorAll("tr[data-student]")].map((element) => ({
  element, student: students.get(element.dataset.student),
}));
const filter = document.getElementById("filter");
const studentFilter = document.getElementById("student-filter");

// Unchanged text is not written, which keeps a key press quick in a large class.
function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

function setInput(input, value) {
  if (input !== document.activeElement && input.value !== value) input.value = value;
}

function renderPage() {
  const scores = new Map([...students.values()].map((student) => [student, computeScore(student)]));
  const formatScore = (student) => String(scores.get(student) ?? "—");
  for (const { element, student, item, note } of cards) {
    const value = getValue(item.field);
    if (element.dataset.state !== value.state) element.dataset.state = value.state;
    const appliedLabel = value.isDecided ? "Accepted" : "Counted";
    setText(element.querySelector(".state"), { open: "Open", applied: appliedLabel, dismissed: "Rejected" }[value.state]);
    setText(element.querySelector(".total"), formatScore(student));
    setInput(note, value.note);
  }
  for (const { element, student } of studentRows) {
    setText(element.querySelector(".total"), formatScore(student));
    setText(element.querySelector(".status"), getStatus(student, scores.get(student)));
    setInput(element.querySelector("[name=score]"), String(getValue(student.score) ?? ""));
    setInput(element.querySelector("[name=comment]"), hasEdit(student.comment) ? getValue(student.comment) : "");
  }
  const openCount = cards.filter(({ item }) => getState(item) === "open").length;
  setText(document.getElementById("progress"), `${openCount} open · ${listEditedFields().length} to apply`);
  document.getElementById("storage-warning").hidden = hasStorage;
}

function applyFilters() {
  for (const { element, student, item } of cards) {
    const isOtherStudent = studentFilter.selectedIndex > 0 && student.id !== studentFilter.value;
    element.hidden = isOtherStudent || (filter.value !== "" && getState(item) !== filter.value);
  }
  for (const group of document.querySelectorAll(".group")) {
    group.hidden = !group.querySelector(".entry:not([hidden])");
  }
}

function decideItem({ student, item }, state) {
  const covered = student.items.filter(({ id }) => id === item.id || id.startsWith(`${item.id}#`));
  for (const { field } of covered) setValue(field, state && { ...getValue(field), state, isDecided: true });
}

// A decision for the class leaves alone those already made, unless it undoes them.
function decideGroup(group, state) {
  for (const card of cards) {
    if (card.group === group && (!state || !getValue(card.item.field).isDecided)) decideItem(card, state);
  }
}

let currentCard = null;

function focusCard(card) {
  card?.element.focus({ preventScroll: true });
  card?.element.scrollIntoView({ block: "nearest" });
}

function moveFocus(step, isEligible = () => true) {
  const ordered = step > 0 ? cards : cards.toReversed();
  const following = ordered.slice(ordered.indexOf(currentCard) + 1);
  focusCard(following.find((card) => !card.element.hidden && isEligible(card)) ?? currentCard);
}

function handleKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target.matches("input, #student-filter")) {
    if (event.target === currentCard?.note && ["Enter", "Escape"].includes(event.key)) focusCard(currentCard);
    return;
  }
  const key = event.key.toLowerCase();
  const card = currentCard?.element.hidden ? null : currentCard;
  if (key === "j" || key === "k") moveFocus(key === "j" ? 1 : -1);
  else if (key === "s") saveCorrections();
  else if (card && key === "n") card.note.focus();
  else if (card && Object.hasOwn(STATES_BY_KEY, key) && !event.repeat) {
    const state = STATES_BY_KEY[key];
    updateEdits(() => (event.shiftKey ? decideGroup(card.group, state) : decideItem(card, state)));
    if (state) moveFocus(1, ({ group }) => !event.shiftKey || group !== card.group);
  } else return;
  event.preventDefault();
}

function saveCorrections() {
  const newRows = listEditedFields().map((field) => [field.student.id, ...field.getRow(getValue(field))]);
  const quoteCell = (cell) => `"${String(cell).replaceAll('"', '""')}"`;
  // An id comes from a student's file name, which a spreadsheet must not run as a formula.
  const formatRow = ([id, ...cells]) => [id.replace(/^[-=+@]/, "'$&"), ...cells].map(quoteCell).join(",");
  const text = `\ufeff${[...data.corrections, ...newRows].map(formatRow).join("\r\n")}\r\n`;
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([text], { type: "text/csv" }));
  link.download = document.getElementById("save").dataset.fileName;
  link.click();
  updateEdits(() => listEditedFields().forEach((field) => setValue(field, getValue(field), true)));
}

const getButtonState = (event) => STATES_BY_KEY[event.currentTarget.dataset.key];
for (const card of cards) {
  card.element.addEventListener("focusin", () => {
    currentCard?.element.classList.remove("current");
    currentCard = card;
    card.element.classList.add("current");
  });
  for (const button of card.element.querySelectorAll("button")) {
    button.addEventListener("click", (event) => updateEdits(() => decideItem(card, getButtonState(event))));
  }
  // A student sees a note only with its finding, so writing one accepts the item.
  card.note.addEventListener("input", () =>
    updateEdits(() => setValue(card.item.field, { state: "applied", note: card.note.value.trim(), isDecided: true })));
}
for (const button of document.querySelectorAll(".group > header button")) {
  button.addEventListener("click", (event) => updateEdits(() => decideGroup(button.closest(".group"), getButtonState(event))));
}
for (const { element, student } of studentRows) {
  const [score, comment] = element.querySelectorAll("input");
  score.addEventListener("input", () =>
    updateEdits(() => setValue(student.score, score.value && score.reportValidity() ? score.valueAsNumber : null)));
  comment.addEventListener("input", () => updateEdits(() => setValue(student.comment, comment.value.trim() || null)));
}
for (const select of [filter, studentFilter]) {
  select.addEventListener("change", applyFilters);
}
document.getElementById("save").addEventListener("click", saveCorrections);
document.addEventListener("keydown", handleKey);
addEventListener("storage", () => {
  loadEdits();
  renderPage();
});
addEventListener("beforeunload", (event) => {
  if (!hasStorage && listEditedFields().length) event.preventDefault();
});

// Drops the edits that corrections.csv now holds. One that was changed after saving is kept.
updateEdits(() => {
  for (const field of listEditedFields()) {
    const { base, value, isSaved } = edits[field.key];
    const isSuperseded = isSaved && !isEqual(base, field.base);
    if (isSuperseded || isEqual(value, field.base)) delete edits[field.key];
  }
});
applyFilters();
