// A year as months of days, the latest month first. Arrow keys move between the days.

const STATES = { stale: "summary out of date", quiet: "a quiet day", unrecorded: "work was not recorded" };

function yearView(year) {
  const months = [...Array(12).keys()].map((n) => iso(Date.UTC(year, 11 - n)).slice(0, 7));
  const shown = months.filter((month) => month <= overview.today || periods.has(month));
  const quarters = labels.filter((label) => label.startsWith(`${year}-Q`) && isAbout(label));
  const grids = make("div", { class: "months", keydown: moveBetweenDays }, shown.map(monthGrid));
  const cells = [...grids.querySelectorAll("a.day")];
  const latest = cells.map((cell) => cell.dataset.day).sort().pop();
  const cellOf = (day) => cells.find((cell) => cell.dataset.day === day);
  const start = cellOf(lastDayShown) ?? cellOf(latest);
  start?.setAttribute("tabindex", "0");
  const legend = { "level-1": "few entries", "level-4": "many", ...STATES, lost: "text was lost" };
  return [
    title(year),
    grids,
    make("div", { class: "legend faint" }, Object.entries(legend).map(([mark, text]) => make("span", {}, make("span", { class: `day ${mark}` }), text))),
    make("div", { class: "links" }, quarters.map((label) => link(label, titleOf(label)))),
    years.length > 1 && make("div", { class: "links" }, years.map((other) => link(other, other))),
  ];
}

function monthGrid(month) {
  const [first, last] = spanOf(month);
  const counts = entriesPerDay().sort((a, b) => a - b);
  const busy = counts[Math.floor(counts.length * 0.95)] ?? 1;
  const isLinked = (label) => periods.has(label) && isAbout(label);
  const cells = ["", ..."MTWTFSS"].map((name) => make("span", { class: "faint", "aria-hidden": "true" }, name));
  for (let time = monday(first); time <= last; time += DAY) {
    if (weekday(time) === 0) {
      const week = weekOf(time);
      const attributes = { class: "week", href: hashOf(week), title: titleOf(week) };
      cells.push(isLinked(week) ? make("a", attributes, week.slice(5)) : make("span", {}));
    }
    cells.push(time < first ? make("span", {}) : dayCell(iso(time), busy));
  }
  const name = isLinked(month) ? link(month, titleOf(month)) : titleOf(month);
  return make("section", {}, make("h2", {}, name), make("div", { class: "month" }, cells));
}

function dayCell(day, busy) {
  const count = countOf(day);
  const state = isAbout(day) ? periods.get(day)?.state : "";
  const number = String(Number(day.slice(8)));
  if (!state && !lostDays.has(day)) return make("span", { class: "day" }, number);
  const marks = ["day", `level-${Math.min(4, Math.ceil((4 * count) / busy))}`, state, lostDays.has(day) && "lost"];
  const about = [day, counted(count, "entry", "entries"), STATES[state], lostDays.has(day) && "text was lost"].filter(Boolean).join(", ");
  const attributes = { href: hashOf(day), tabindex: "-1", title: about, "aria-label": about, "data-day": day };
  return make("a", { class: marks.filter(Boolean).join(" "), ...attributes }, number);
}

function moveBetweenDays(event) {
  const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -7, ArrowDown: 7, PageUp: -28, PageDown: 28 }[event.key];
  const from = event.target.dataset.day ? event.target : event.currentTarget.querySelector('a.day[tabindex="0"]');
  if (!step || !from) return;
  event.preventDefault();
  const wanted = iso(Date.parse(from.dataset.day) + step * DAY);
  const linked = days.filter(isAbout);
  const day = step > 0 ? linked.find((other) => other >= wanted) : reversed(linked).find((other) => other <= wanted);
  const cell = event.currentTarget.querySelector(`[data-day="${day}"]`);
  if (!cell) return;
  from.tabIndex = -1;
  cell.tabIndex = 0;
  cell.focus();
}
