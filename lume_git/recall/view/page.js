// The address after # says what is shown: a year, a period, DAY/ENTRY, notes/PATH, search/WORDS…
// A hit adds ?WORDS, and opens where they stand.

const main = document.querySelector("main");
const query = document.getElementById("query");
const project = document.getElementById("project");
const address = () => decoded(location.hash.slice(1).split("?")[0]);
const sought = () => decoded(location.hash.split("?")[1] ?? "");
let typing; // The timer of a search as it is typed.

// The tab to mark, and what to show.
function viewOf(wanted) {
  const [first, ...more] = wanted.split("/");
  const rest = more.join("/");
  if (first === "search" && rest) return ["", searchView(rest)];
  if (first === "notes") return [first, noteView(rest)];
  if (first === "facts") return [first, factsView(rest)];
  if (first === "proposals") return [first, proposalsView()];
  if (first === "history") return [first, historyView()];
  if (years.includes(first)) return ["calendar", yearView(first)];
  if (periods.has(first) || isDay(first)) return ["calendar", periodView(first, rest)];
  return ["latest", latestView()];
}

function draw() {
  listsDrawn = 0;
  const [tab, view] = viewOf(address());
  drawFrame(tab);
  main.replaceChildren(make("div", {}, view));
  document.title = `${main.querySelector("h1").firstChild.textContent} · ${overview.name}`;
}

function drawFrame(current) {
  const tab = (name, to, text, count) => make("a", { href: hashOf(to), "aria-current": name === current && "page" }, text, count && ` (${count})`);
  document.querySelector("nav").replaceChildren(
    tab("latest", "latest", "Latest"),
    tab("calendar", (reversed(days).find(isAbout) ?? overview.today).slice(0, 4), "Calendar"),
    tab("notes", "notes", "Notes"),
    tab("facts", "facts", "Facts"),
    tab("proposals", "proposals", "Proposals", undecided()),
    tab("history", "history", "History", openLosses.length + overview.faults.length),
  );
  const counts = entriesPerDay();
  const total = counts.reduce((sum, count) => sum + count, 0);
  document.querySelector("footer").replaceChildren(
    `${counted(total, "entry", "entries")} on ${counted(counts.length, "day")}, as of ${overview.made}. `,
    make("span", { class: "keys" }, "Press / to search, and ← or → for the previous or next day."),
  );
}

// After a link, its target comes into view, and the keyboard carries on from there.
function follow(isBack) {
  clearTimeout(typing);
  const pressed = main.contains(document.activeElement) && document.activeElement.id;
  query.value = address().startsWith("search/") ? address().slice(7) : "";
  draw();
  const chosen = main.querySelector(".chosen");
  const match = sought() && matchIn(chosen ?? main, sought());
  if (match) match.classList.add("match");
  if (isBack) scrollTo(0, currentStep.scroll);
  else if (chosen) chosen.scrollIntoView();
  else scrollTo(0, 0);
  if (match && !isBack && match.getBoundingClientRect().bottom > innerHeight) match.scrollIntoView();
  const again = pressed && document.getElementById(pressed);
  (chosen || again || main.querySelector("h1")).focus({ preventScroll: true });
}

// At a link to the open address, Firefox would forget the step's state.
function followOwnAddress(event) {
  if (event.target.closest("a")?.href !== location.href) return;
  if (event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  follow(false);
}

function searchAsTyped() {
  const typed = query.value.trim();
  const target = hashOf(typed ? `search/${typed}` : "latest");
  // One search is one step of the browser's history, however many keys it took.
  if (address().startsWith("search/")) history.replaceState(null, "", target);
  else history.pushState(null, "", target);
  enterStep();
  draw();
}

function shortcut(event) {
  if (event.target.matches("input, select, .wide, pre") || event.defaultPrevented) return;
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key === "/") {
    event.preventDefault();
    query.focus({ preventScroll: true });
    scrollTo(0, 0);
    query.select();
  }
  const step = { ArrowLeft: "prev", ArrowRight: "next" }[event.key];
  if (step) document.getElementById(step)?.click();
}

function start() {
  project.append(...overview.projects.map((name) => make("option", { value: name }, name)));
  project.hidden = !overview.projects.length;
  project.value = overview.projects.find((name) => name === history.state?.project) ?? "";
  query.addEventListener("focus", leaveStep);
  query.addEventListener("input", () => {
    clearTimeout(typing);
    typing = setTimeout(searchAsTyped, 200);
  });
  query.form.addEventListener("submit", (event) => {
    event.preventDefault();
    clearTimeout(typing);
    const named = periodNamed(query.value.trim());
    if (named) location.hash = named;
    else searchAsTyped();
  });
  project.addEventListener("change", () => {
    enterStep();
    currentStep.shown = [];
    draw();
  });
  addEventListener("keydown", shortcut);
  addEventListener("click", followOwnAddress);
  addEventListener("pagehide", leaveStep);
  addEventListener("hashchange", () => {
    leaveStep();
    follow(enterStep());
  });
  history.scrollRestoration = "manual";
  const isBack = enterStep();
  // Older months load after this script has run.
  addEventListener("DOMContentLoaded", () => ((address() || isBack) && document.activeElement !== query ? follow(isBack) : draw()));
  draw();
}

start();
