// The memory's data, and the periods that it is filed under.

const DAY = 86400000;
const parsed = new Map();

// A block is parsed when it is first needed. One that has not loaded yet is undefined.
function data(name) {
  if (!parsed.has(name)) {
    const block = document.getElementById(`data-${name}`);
    if (!block || (document.readyState === "loading" && !block.nextSibling)) return undefined;
    parsed.set(name, JSON.parse(block.textContent));
  }
  return parsed.get(name);
}

const overview = data("overview");
const periods = new Map(Object.entries(overview.periods).map(([label, [counts, state]]) => [label, { counts, state }]));
const labels = [...periods.keys()];
const isGone = (loss) => loss.state === "gone";
const openLosses = overview.losses.filter(isGone);
const lostDays = new Set(openLosses.map((loss) => loss.day).filter(Boolean));
const days = [...new Set([...labels.filter((label) => label.length === 10), ...lostDays])].sort();

const years = [...new Set([...labels, ...days, overview.today].map((label) => label.slice(0, 4)))].sort().reverse();
const reversed = (items) => [...items].reverse();

const iso = (time) => new Date(time).toISOString().slice(0, 10);
const weekday = (time) => (new Date(time).getUTCDay() + 6) % 7;
const monday = (time) => time - weekday(time) * DAY;
const firstWeek = (year) => monday(Date.UTC(year, 0, 4));
const spelled = (time, parts) => new Date(time).toLocaleDateString("en-GB", { timeZone: "UTC", ...parts });

function rungOf(label) {
  if (label.length === 10) return "day";
  return { W: "week", Q: "quarter" }[label[5]] ?? "month";
}

function weekOf(time) {
  const year = new Date(monday(time) + 3 * DAY).getUTCFullYear();
  return `${year}-W${String((monday(time) - firstWeek(year)) / 7 / DAY + 1).padStart(2, "0")}`;
}

// The first and the last day.
function spanOf(label) {
  const [year, part] = label.split("-");
  const months = (first, count) => [Date.UTC(year, first), Date.UTC(year, first + count, 0)];
  switch (rungOf(label)) {
    case "day":
      return [Date.parse(label), Date.parse(label)];
    case "week": {
      const start = firstWeek(year) + (part.slice(1) - 1) * 7 * DAY;
      return [start, start + 6 * DAY];
    }
    case "month":
      return months(part - 1, 1);
    default:
      return months(part[1] * 3 - 3, 3);
  }
}

function titleOf(label) {
  const [start, end] = spanOf(label);
  const date = { day: "numeric", month: "long", year: "numeric" };
  switch (rungOf(label)) {
    case "day":
      return `${spelled(start, { weekday: "long" })} ${spelled(start, date)}`;
    case "week":
      return `Week of ${spelled(start, date)}`;
    case "month":
      return spelled(start, { month: "long", year: "numeric" });
    default:
      return `${spelled(start, { month: "long" })} to ${spelled(end, { month: "long", year: "numeric" })}`;
  }
}

const textOf = (label) => data(iso(spanOf(label)[0]).slice(0, 7))?.[label] ?? { entries: [] };
const isDay = (text) => /^\d{4}-\d\d-\d\d$/.test(text) && !isNaN(Date.parse(text)) && iso(Date.parse(text)) === text;

// The label or the year that some typed words name, if they do.
function periodNamed(words) {
  const ago = ["today", "yesterday"].indexOf(words.toLowerCase());
  if (ago >= 0) return iso(Date.parse(overview.today) - ago * DAY);
  const label = words.toUpperCase();
  return (periods.has(label) || years.includes(label) || isDay(label)) && label;
}

const chosenProject = () => document.getElementById("project").value;
const inProject = (item) => !chosenProject() || item.project === chosenProject();
// A note, a fact or a thread of no project holds for all of them.
const holdsHere = (item) => !item.project || inProject(item);
// Whether to leave out a summary's line, which is known to be about these projects.
const isOthers = (projects) => Boolean(chosenProject() && projects && !projects.includes(chosenProject()));

// The notices of an item's corrections that hold for the chosen project.
const noticesOf = (item) => (item.corrected ?? []).filter((notice) => holdsHere(notice) && !isOthers(item.projects?.[notice.line]));
// A notice quotes the words that it is about, unless it is about all of an entry or a fact.
const isReplaced = (item) => noticesOf(item).some((notice) => !notice.was);

function countOf(label) {
  const counts = periods.get(label)?.counts ?? {};
  return Object.entries(counts).reduce((sum, [project, count]) => sum + (inProject({ project }) ? count : 0), 0);
}

const entriesPerDay = () => days.map(countOf).filter(Boolean);
const isAbout = (label) => !chosenProject() || countOf(label) > 0;
