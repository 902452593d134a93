// The first screen, and a day, week, month or quarter.

const LATEST_DAYS = 5;
let lastDayShown = "";

function latestView() {
  const threads = overview.threads.filter(holdsHere);
  const thread = ({ html, remark, address, project }) =>
    make("li", { dir: "auto" }, link(address, words(html)), remark && [" [", words(remark), "]"], badge("project", project), " ", make("span", { class: "faint" }, address.slice(0, 10)));
  const hasEntries = (day) => textOf(day).entries.some(inProject);
  const latest = [];
  for (const day of reversed(days)) if (latest.length < LATEST_DAYS && hasEntries(day)) latest.push(day);
  const day = (label) => [
    make("h2", {}, link(label, titleOf(label))),
    paged(textOf(label).entries.filter(inProject).reverse(), (entry) => entryCard(entry, label), 10),
  ];
  return [
    title("Latest"),
    attention(),
    threads.length && make("section", { class: "card" }, make("h2", {}, "Open threads"), make("ul", {}, paged(threads, thread, 5))),
    latest.length ? latest.map(day) : faint("Nothing has been written yet."),
  ];
}

function attention() {
  const lines = openLosses.reduce((sum, loss) => sum + loss.lines, 0);
  const items = [
    openLosses.length && link("history", `${counted(lines, "line has", "lines have")} been lost`),
    overview.faults.length && link("history", `${counted(overview.faults.length, "other fault is", "other faults are")} open`),
    undecided() && link("proposals", `${counted(undecided(), "proposal waits", "proposals wait")} for you`),
    ...overview.unreadable.map((why) => `Not shown: ${why}`),
    ...overview.warnings.map(withCommands),
  ].filter(Boolean);
  const list = make("ul", {}, items.map((item) => make("li", {}, item)));
  return items.length && make("section", { class: "card attention" }, make("h2", {}, "Needs attention"), list);
}

function entryCard(entry, day, isChosen = false) {
  const about = [entry.author && `by ${entry.author}`, entry.session && `session ${entry.session.slice(0, 12)}`, entry.id, entry.code];
  const head = [
    make("h3", { dir: "auto" }, link(`${day}/${entry.id}`, entry.time && make("time", {}, entry.time, " "), entry.title ?? "Notes"), badge("project", entry.project), entry.generated && badge("", "written by a program")),
    faint(about.filter(Boolean).join(" · ")),
  ];
  const marks = ["entry", isReplaced(entry) && "replaced", isChosen && "chosen"];
  return textCard({ class: marks.filter(Boolean).join(" "), tabindex: isChosen && "-1" }, head, entry, day);
}

// `part` names an entry, by its id or its time.
function periodView(label, part) {
  const rung = rungOf(label);
  const { summary, entries } = textOf(label);
  const state = periods.get(label)?.state;
  const shown = entries.filter((entry) => inProject(entry) || isNamed(entry, part));
  const peers = (rung === "day" ? days : labels.filter((other) => rungOf(other) === rung)).filter(isAbout);
  const step = (rel, other, text) => other && make("a", { id: rel, rel, href: hashOf(other), title: titleOf(other) }, text);
  if (rung === "day") lastDayShown = label;
  return [
    title(titleOf(label), badge(state, STATES[state])),
    make(
      "div",
      { class: "links" },
      step("prev", reversed(peers).find((other) => other < label), "‹ Previous"),
      step("next", peers.find((other) => other > label), "Next ›"),
      overlapping(label, { day: ["week", "month"], week: ["month"], month: ["quarter"], quarter: [] }[rung]).map((other) => link(other, titleOf(other))),
      link(label.slice(0, 4), label.slice(0, 4)),
    ),
    overview.losses.filter((loss) => loss.day === label).map(lossCard),
    summary && isAbout(label) && textCard({ class: "summary" }, faint(summary.label), summary, label),
    overlapping(label, { day: [], week: ["day"], month: ["week"], quarter: ["month"] }[rung]).filter(isAbout).map(partLine),
    rung === "month" && make("div", { class: "months" }, monthGrid(label)),
    shown.map((entry) => entryCard(entry, label, part && isNamed(entry, part))),
    shown.length < entries.length && faint(`Outside this project, not shown: ${counted(entries.length - shown.length, "entry", "entries")}.`),
    !countOf(label) && !(summary && isAbout(label)) && faint(chosenProject() ? "No entries of this project." : "No entries."),
  ];
}

// A week across two months belongs to both.
function overlapping(label, rungs) {
  const [first, last] = spanOf(label);
  const overlaps = ([start, end]) => start <= last && end >= first;
  return rungs.flatMap((rung) => labels.filter((other) => rungOf(other) === rung && overlaps(spanOf(other))));
}

function partLine(label) {
  const titles = textOf(label).entries.filter(inProject).map((entry) => entry.title).filter(Boolean);
  const about = [counted(countOf(label), "entry", "entries"), ...new Set(titles)].slice(0, 6).join(" · ");
  return make("div", { class: "part" }, link(label, titleOf(label)), faint(about));
}
