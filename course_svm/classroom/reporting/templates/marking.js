"use strict";
// The marking page. Every change goes to the browser's storage at once, and is read from there,
// so a closed tab loses nothing and two tabs agree. A mark is a pair of points and a comment.

const COMMENT_KEYS = [..."qwertyuiadghjklzvm"];
const byId = (id) => document.getElementById(id);
const page = byId("page");
const about = JSON.parse(page.dataset.about);
const questions = [...document.querySelectorAll("[data-question]")].map(readQuestion);
let question, answer;

function readQuestion(template) {
  const found = { ...JSON.parse(template.dataset.question), byCode: new Map() };
  for (const element of template.content.children) {
    const facts = JSON.parse(element.dataset.answer);
    found.byCode.set(facts.code, { ...facts, element, question: found });
  }
  found.answers = found.share.map((code) => found.byCode.get(code));
  found.answers.sort((a, b) => a.blank - b.blank);
  return found;
}

// Storage

const storageKey = (path) => JSON.stringify(["course-svm", about.course, ...path]);
const load = (path) => JSON.parse(localStorage.getItem(storageKey(path)));
const store = (path, value) => localStorage.setItem(storageKey(path), JSON.stringify(value));
const pathOf = (a) => ["work", a.question.name, a.question.most, a.code, a.version];
const bankOf = (q) => load(["comments", q.name]) ?? [];
const same = (one, other) => one[0] === other[0] && one[1] === other[1];
const isEmpty = (mark) => same(mark, [null, ""]);
const describe = ([points, comment]) => `${points ?? "no points"}${comment && ` (“${comment}”)`}`;

function markOf(a, work) {
  const bank = bankOf(a.question);
  const texts = [...work.comments.map((place) => bank[place] ?? ""), work.own];
  return [work.points, texts.map((text) => text.trim()).filter(Boolean).join("\n\n")];
}

// The work done here, unless the gradebook has since got a mark that this marker has not seen.
function ownWork(a) {
  const work = load(pathOf(a));
  if (!work) return null;
  const known = [markOf(a, work), ...work.replaces];
  return isEmpty(a.entered) || known.some((mark) => same(mark, a.entered)) ? work : null;
}

function workOn(a) {
  const [points, own] = a.entered;
  const replaces = isEmpty(a.entered) ? [] : [a.entered];
  return ownWork(a) ?? { points: a.outdated ? null : points, items: [], comments: [], own, replaces };
}

function change(values, a = answer) {
  store(pathOf(a), { ...workOn(a), ...values, saved: undefined });
}

const isUnmarked = (a) => workOn(a).points === null;

function isUnsaved(a) {
  const work = ownWork(a);
  if (!work || isEmpty(markOf(a, work))) return false;
  return !work.saved || !same(work.saved, markOf(a, work));
}

// Actions

const toggled = (list, x) => (list.includes(x) ? list.filter((y) => y !== x) : [...list, x]);

function pressDigit(digit) {
  if (digit === 0 || !question.rubric.length) {
    if (digit <= question.most) change({ points: digit, items: [] });
  } else if (digit <= question.rubric.length) {
    const items = toggled(workOn(answer).items, digit - 1);
    const sum = items.reduce((total, item) => total + (question.rubric[item] ?? 0), 0);
    change({ items, points: Math.min(Number(sum.toFixed(4)), question.most) });
  }
}

function typePoints() {
  const text = byId("points").value.trim().replace(",", ".");
  const isValid = /^(\d+\.?\d*|\.\d+)$/.test(text) && Number(text) <= question.most;
  change({ points: isValid ? Number(text) : null, items: [] });
  showMarks(isValid || !text ? "" : `Points go from 0 to ${question.most}. This answer has no mark.`);
}

function toggleComment(place) {
  change({ comments: toggled(workOn(answer).comments, place) });
}

function newComment() {
  const bank = bankOf(question);
  const unused = bank.indexOf("");
  const place = unused < 0 ? bank.push("") - 1 : unused;
  store(["comments", question.name], bank);
  for (const a of question.answers) {
    const { comments } = workOn(a);
    if (comments.includes(place)) change({ comments: toggled(comments, place) }, a);
  }
  toggleComment(place);
  showBank();
  byId("bank").children[place].querySelector("textarea").focus();
}

function step(by) {
  const { answers } = question;
  show(question, answers.at((answers.indexOf(answer) + by) % answers.length));
}

function nextUnmarked() {
  const place = question.answers.indexOf(answer) + 1;
  const around = [...question.answers.slice(place), ...question.answers.slice(0, place)];
  const next = [...around, ...questions.flatMap((q) => q.answers)].find(isUnmarked);
  if (next) show(next.question, next);
  else return "Everything is marked. Press S, and send the file to the instructor.";
}

function zeroBlanks() {
  for (const a of question.answers) if (a.blank && isUnmarked(a)) change({ points: 0 }, a);
  if (answer.blank) return nextUnmarked();
}

function save() {
  const marks = [];
  for (const a of questions.flatMap((q) => q.answers)) {
    const work = ownWork(a);
    const mark = work && markOf(a, work);
    if (!mark || isEmpty(mark)) continue;
    const replaces = work.replaces.filter((old) => !same(old, mark));
    const [points, comment] = mark;
    const { name, most } = a.question;
    const which = { question: name, answer: a.code, version: a.version };
    marks.push({ ...which, out_of: most, points, comment, replaces });
    store(pathOf(a), { ...work, replaces: [...replaces, mark], saved: mark });
  }
  const link = document.createElement("a");
  // Each save has its own name, so that the name in the notice is that of the newest file.
  const { label } = page.dataset;
  const [id, before] = load(["saves", label]) ?? [Math.random().toString(36).slice(2), 0];
  store(["saves", label], [id, before + 1]);
  const text = JSON.stringify({ ...about, page: id, save: before + 1, marks }, null, 1);
  link.href = URL.createObjectURL(new Blob([text], { type: "application/json" }));
  link.download = `${label}${before ? `-save-${before + 1}` : ""}-marks.json`;
  link.click();
  return `${marks.length} marks are in your downloads, as ${link.download}.`;
}

// Each may return a notice.
const ACTIONS = {
  Enter: nextUnmarked,
  ArrowLeft: () => step(-1),
  ArrowRight: () => step(1),
  f: () => change({ points: question.most, items: [...question.rubric.keys()] }),
  x: () => change({ points: null, items: [], comments: [] }),
  p: () => (byId("points").focus(), byId("points").select()),
  c: () => byId("own").focus(),
  n: newComment,
  b: zeroBlanks,
  s: save,
};

function press(key) {
  const comment = COMMENT_KEYS.indexOf(key);
  if (/^\d$/.test(key)) showMarks(pressDigit(Number(key)));
  else if (Object.hasOwn(ACTIONS, key)) showMarks(ACTIONS[key]());
  else if (bankOf(question)[comment]) showMarks(toggleComment(comment));
  else return false;
  return true;
}

// Showing

function show(q, a) {
  const isNewQuestion = q !== question;
  [question, answer] = [q, a];
  store(["place", page.dataset.label], [q.name, a.code]);
  if (isNewQuestion) {
    const number = (byId("questions").selectedIndex = questions.indexOf(q));
    for (const part of page.querySelectorAll("[data-of]")) part.hidden = part.dataset.of != number;
    byId("most").textContent = q.most;
    showBank();
  }
  const shown = [a, ...a.alike.map((code) => q.byCode.get(code))].map((one) => {
    const copy = document.importNode(one.element, true);
    if (one === a) copy.className = "current";
    else if (one.version && !isUnmarked(one)) copy.append(`Marked ${workOn(one).points}.`);
    return copy;
  });
  if (a.alikeCount) {
    const note = document.createElement("p");
    const others = a.alikeCount > 1 ? `${a.alikeCount} others` : "one other";
    note.className = "flag";
    note.textContent = `This answer reads almost like ${others}. That is a reason to look, and no
      proof of copying.`;
    shown.push(note);
  }
  byId("answers").replaceChildren(...shown);
  if (byId("answers").getBoundingClientRect().top < 0) byId("answers").scrollIntoView();
}

function showBank() {
  const rows = bankOf(question).map((text, place) => {
    const row = byId("reusable").content.firstChild.cloneNode(true);
    const [button, box] = row.children;
    button.firstChild.textContent = COMMENT_KEYS[place]?.toUpperCase() ?? "+";
    button.onclick = () => showMarks(toggleComment(place));
    box.value = text;
    box.oninput = () => {
      store(["comments", question.name], Object.assign(bankOf(question), { [place]: box.value }));
      showMarks();
    };
    return row;
  });
  byId("bank").replaceChildren(...rows);
}

function aboutEarlierMarks() {
  const overruled = !ownWork(answer) && load(pathOf(answer));
  if (overruled) {
    const yours = describe(markOf(answer, overruled));
    return `The gradebook has ${describe(answer.entered)}. You had given ${yours}.`;
  }
  if (!answer.outdated) return "";
  return `This answer has changed since it got the mark ${describe(answer.entered)}.`;
}

function showMarks(notice) {
  const work = workOn(answer);
  const fill = (box, text) => box === document.activeElement || (box.value = text);
  fill(byId("points"), work.points ?? "");
  fill(byId("own"), work.own);
  page.querySelectorAll("aside > :not([hidden]) > button.item").forEach((button, item) => {
    button.setAttribute("aria-pressed", work.items.includes(item));
  });
  byId("bank").querySelectorAll("button").forEach((button, place) => {
    button.setAttribute("aria-pressed", work.comments.includes(place));
  });
  const { answers } = question;
  const unmarked = answers.filter(isUnmarked);
  const blank = unmarked.filter((a) => a.blank).length;
  const unsaved = questions.flatMap((q) => q.answers).filter(isUnsaved).length;
  byId("blanks").hidden = !blank;
  byId("blanks").lastChild.textContent = `Zero for all ${blank} blank`;
  byId("progress").textContent =
    `Answer ${answers.indexOf(answer) + 1} of ${answers.length}. Unmarked: ${unmarked.length}. ` +
    `Not yet saved to a file: ${unsaved}.`;
  byId("notice").textContent = notice || aboutEarlierMarks();
}

// Events

// On a keyboard without Latin letters, or whose digits need Shift, a key counts by its place.
function keyOf(event) {
  const [, digit, letter] = /^(?:Digit(\d)|Key(\w))$/.exec(event.code) ?? [];
  if (event.key.length > 1) return event.key;
  return digit ?? (event.key > "~" ? (letter ?? "") : event.key).toLowerCase();
}

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  const isDone = event.key === "Escape" || (event.key === "Enter" && !event.shiftKey);
  if (event.target.matches("input, textarea")) {
    if (!isDone) return;
    event.preventDefault();
    event.target.blur();
  } else if (!event.target.matches("select") && press(keyOf(event))) event.preventDefault();
}

function start() {
  const [name, code] = load(["place", page.dataset.label]) ?? [];
  const usable = questions.filter((q) => q.answers.length);
  const q = usable.find((one) => one.name === name) ?? usable[0];
  const a = q.answers.find((one) => one.code === code) ?? q.answers.find(isUnmarked);
  showMarks(show(q, a ?? q.answers[0]));
  document.onkeydown = onKey;
  page.onclick = (event) => {
    const button = event.target.closest("[data-key]");
    if (button) press(button.dataset.key);
  };
  byId("points").oninput = typePoints;
  byId("own").oninput = () => showMarks(change({ own: byId("own").value }));
  byId("questions").onchange = ({ target }) => {
    const chosen = questions[target.selectedIndex];
    target.blur();
    showMarks(show(chosen, chosen.answers.find(isUnmarked) ?? chosen.answers[0]));
  };
  window.onstorage = () => showMarks(showBank());
  window.onerror = (message) => {
    byId("notice").textContent = `Your last change may not have been kept: ${message}`;
  };
  byId("unusable").hidden = true;
  page.hidden = false;
}

// A frame may forbid downloads. If storage is forbidden, `start` throws and the warning stays.
if (window.top === window) start();
