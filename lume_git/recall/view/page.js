"use strict";
// The address after # is the whole state: a year, a period's label, "history", or "notes/PATH".

const DAY = 86400000;
const MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(" ");
const STATES = { stale: "stale", quiet: "quiet", unrecorded: "unrecorded", open: "no summary yet" };

const data = (name) => JSON.parse(document.getElementById(`data-${name}`)?.textContent ?? "{}");
const overview = data("overview");
const periods = new Map(Object.entries(overview.periods));
const losses = overview.losses ?? [];
const isGone = (loss) => loss.level === "error" && ["open", "inherited"].includes(loss.state);
const lostDays = new Set(losses.filter(isGone).map((loss) => loss.day));
const days = [...periods.keys()].filter((label) => label.length === 10);
const years = [...new Set([...days, ...lostDays, overview.today].filter(Boolean).map((day) => day.slice(0, 4)))].sort();
const counts = days.map((day) => periods.get(day)[0]).filter(Boolean).sort((a, b) => a - b);
const busy = counts[Math.floor(counts.length * 0.95)] ?? 1;

// Strings become text nodes, so nothing from the memory is read as HTML here.
function make(tag, attributes, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) if (value) element.setAttribute(name, value);
  for (const child of children.flat()) if (child) element.append(child);
  return element;
}

// Only for what the Markdown renderer made, which has escaped the user's own HTML.
const rendered = (html) => Object.assign(make("div", { class: "text", dir: "auto" }), { innerHTML: html });
const link = (address, ...text) => make("a", { href: `#${encodeURI(address)}` }, ...text);
const faint = (...text) => make("p", { class: "faint" }, ...text);
const badge = (kind, text) => text && make("span", { class: `badge ${kind}` }, text);
const counted = (n, one, many) => `${n.toLocaleString("en")} ${n === 1 ? one : many}`;
const iso = (time) => new Date(time).toISOString().slice(0, 10);
const weekday = (time) => (new Date(time).getUTCDay() + 6) % 7;
const monday = (time) => time - weekday(time) * DAY;
const firstWeek = (year) => monday(Date.UTC(year, 0, 4));

function weekOf(time) {
  const year = new Date(monday(time) + 3 * DAY).getUTCFullYear();
  return `${year}-W${String((monday(time) - firstWeek(year)) / 7 / DAY + 1).padStart(2, "0")}`;
}

function startOf(label) {
  const [year, part] = label.split("-");
  if (part[0] === "W") return firstWeek(year) + (part.slice(1) - 1) * 7 * DAY;
  return part[0] === "Q" ? Date.UTC(year, part[1] * 3 - 3) : Date.parse(label);
}

function periodLink(label) {
  const [count, state] = periods.get(label) ?? [0, ""];
  return link(label, `${label} (${count})`, state !== "open" && badge(state, STATES[state]));
}

function calendar(year, chosen) {
  const grid = make("div", { class: "grid" });
  const first = Date.UTC(year, 0, 1);
  for (let time = first; time < Date.UTC(+year + 1, 0, 1); time += DAY) {
    const day = iso(time);
    const [count, state] = periods.get(day) ?? [0, ""];
    const column = (monday(time) - monday(first)) / 7 / DAY + 1;
    const lost = lostDays.has(day) && "lost";
    const marks = [`level-${Math.min(4, Math.ceil((4 * count) / busy))}`, state, lost];
    marks.push(day > overview.today && "future", day === chosen && "chosen");
    const title = [day, counted(count, "entry", "entries"), STATES[state], lost && "text was lost"];
    const cell = make("a", {
      class: ["cell", ...marks].filter(Boolean).join(" "),
      href: (state || lost) && `#${day}`,
      title: title.filter(Boolean).join(", "),
    });
    cell.style.gridArea = `${weekday(time) + 2} / ${column}`;
    grid.append(cell);
    if (day.endsWith("-01")) {
      const month = day.slice(0, 7);
      const name = make("a", { class: "month", href: periods.has(month) && `#${month}` }, MONTHS[day.slice(5, 7) - 1]);
      name.style.gridColumn = column;
      grid.append(name);
    }
  }
  const legend = { "level-1": "few entries", "level-4": "many", quiet: "quiet", unrecorded: "unrecorded", stale: "stale summary", lost: "text lost" };
  const keys = Object.entries(legend).flatMap(([mark, text]) => [make("span", { class: `cell ${mark}` }), make("span", {}, text)]);
  return [grid, make("div", { class: "legend faint" }, keys)];
}

function yearView(year) {
  const named = (pattern) => [...periods.keys()].filter((label) => label.startsWith(year) && pattern.test(label));
  const stale = named(/./).filter((label) => periods.get(label)[1] === "stale");
  const row = (title, labels) => labels.length && [make("h3", {}, title), make("div", { class: "links" }, labels.map(periodLink))];
  const months = named(/^\d+-\d\d$/);
  return [
    make("h2", {}, year),
    !months.length && faint("No entries."),
    row("Quarters", named(/Q/)),
    row("Months", months),
    row("Stale: entries changed after the summary, and git lume close revises it", stale),
  ];
}

function periodView(label) {
  const start = startOf(label);
  const month = iso(start).slice(0, 7);
  const { title = label, summary, sources = [], entries = [] } = data(month)[label] ?? {};
  const [count, state] = periods.get(label) ?? [0, ""];
  const quarter = `${month.slice(0, 4)}-Q${Math.ceil(month.slice(5) / 3)}`;
  const above = label === quarter ? [] : [quarter, month, label.length === 10 && weekOf(start)];
  const crumbs = [month.slice(0, 4), ...above.filter((other) => other !== label && periods.has(other))];
  const below = sources.filter((source) => periods.has(source));
  return [
    faint(crumbs.flatMap((other) => [link(other, other), " › "]), counted(count, "entry", "entries")),
    make("h2", {}, title, badge(state, STATES[state])),
    losses.filter((loss) => loss.day === label).map(lossCard),
    summary && make("article", { class: "summary" }, faint(`Summary by ${summary.by}`), rendered(summary.html)),
    below.length && make("div", { class: "links" }, below.map(periodLink)),
    entries.map((entry) =>
      make("article", { class: "entry" }, make("h3", {}, entry.heading || "Before the first heading"), faint(entry.about), rendered(entry.html)),
    ),
  ];
}

function lossCard(loss) {
  const state = loss.level === "error" ? loss.state : "reworded";
  const remedy = isGone(loss) && [" · bring it back with ", make("code", {}, `git lume restore --history ${loss.commit}`)];
  return make(
    "article",
    { class: "loss" },
    make("h3", {}, loss.day ? link(loss.day, loss.path) : loss.path, badge(isGone(loss) ? "lost" : state, state)),
    loss.message,
    faint(`Commit ${loss.commit} by ${loss.author}`, remedy),
  );
}

function historyView() {
  const checked = overview.unchecked
    ? `History was not checked: ${overview.unchecked}.`
    : `Checked ${counted(overview.commits, "commit", "commits")}.${losses.length ? "" : " Nothing was lost."}`;
  const waiver = ({ at, by, reason, commit }) =>
    make("article", { class: "waiver" }, reason, faint(`${by}, ${at}`, commit && `, for commit ${commit.slice(0, 12)}`));
  return [
    make("h2", {}, "Losses"),
    faint(checked),
    losses.map(lossCard),
    make("h2", {}, "Waivers"),
    overview.waivers.length ? overview.waivers.map(waiver) : faint("None."),
  ];
}

function notesView(path) {
  return [
    make("div", { class: "links" }, overview.notes.map((other) => link(`notes/${other}`, other))),
    overview.notes.includes(path) && make("article", {}, faint(path), rendered(data("notes")[path])),
  ];
}

function header(tab) {
  const total = counts.reduce((sum, count) => sum + count, 0);
  const gone = losses.filter(isGone).length;
  const tabs = years.map((year) => [year, year]);
  if (overview.notes.length) tabs.push(["notes", "Notes"]);
  tabs.push(["history", gone ? `Losses (${gone}) and waivers` : "Losses and waivers"]);
  return [
    make("h1", {}, overview.name),
    faint(`${counted(total, "entry", "entries")} on ${counted(counts.length, "day", "days")} · as of ${overview.made}`),
    overview.unreadable.map((why) => make("p", {}, why, badge("lost", "not shown"))),
    make("nav", {}, tabs.map(([to, text]) => make("a", { href: `#${to}`, "aria-current": to === tab && "page" }, text))),
  ];
}

function route() {
  const address = decodeURIComponent(location.hash.slice(1).replace(/%(?![0-9a-f]{2})/gi, "%25"));
  const put = (selector, parts) => document.querySelector(selector).replaceChildren(make("div", {}, parts.flat()));
  let tab = years.includes(address) ? address : overview.today.slice(0, 4);
  let view;
  if (address === "history") [tab, view] = [address, historyView()];
  else if (address.startsWith("notes")) [tab, view] = ["notes", notesView(address.slice(6) || overview.notes[0])];
  else if (periods.has(address) || losses.some((loss) => loss.day === address)) [tab, view] = [address.slice(0, 4), periodView(address)];
  const isYear = /^\d/.test(tab);
  document.querySelector("#calendar").hidden = !isYear;
  put("header", header(tab));
  put("#calendar", isYear ? calendar(tab, address) : []);
  put("main", view ?? yearView(tab));
}

addEventListener("hashchange", route);
route();
