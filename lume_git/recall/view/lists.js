// Notes, facts, proposals and history.

const FACT_STATES = { superseded: "replaced", retracted: "withdrawn", lapsed: "no longer holds" };
const LOSS_STATES = { gone: "lost", restored: "brought back", allowed: "removed on purpose", reworded: "reworded" };

function notesView() {
  const folders = new Map();
  for (const path of overview.notes.filter((path) => holdsHere(data("notes")?.[path] ?? {}))) {
    const name = path.split("/").slice(0, -1).join("/");
    folders.set(name, [...(folders.get(name) ?? []), path]);
  }
  const folder = ([name, paths]) => [
    name && make("h2", {}, `${name}/`),
    make("div", { class: "links" }, paths.map((path) => link(`notes/${path}`, path.split("/").pop()))),
  ];
  return [title("Notes"), folders.size ? [...folders].map(folder) : faint("There are none yet.")];
}

// `address` is a path, perhaps with `#section` or `:line`.
function noteView(address) {
  const [, path, section, line] = overview.notes.includes(address) ? ["", address] : address.match(/^(.*?)(?:#([^#]*)|:(\d+))?$/s);
  const note = overview.notes.includes(path) && data("notes")?.[path];
  if (!note) return notesView();
  const card = textCard({}, faint(link("notes", "Notes"), ` › ${path}`), note, path);
  const heading = section && [...card.querySelectorAll(".text :is(h1, h2, h3, h4)")].find((one) => slug(one.textContent) === slug(section));
  const target = line ? blockAt(card, line - 1) : heading;
  if (target) Object.assign(target, { className: line ? "chosen match" : "chosen", tabIndex: -1 });
  return [title(path.split("/").pop()), card];
}

function factsView(id) {
  const facts = (data("facts") ?? []).filter((fact) => holdsHere(fact) || fact.id === id);
  const holds = (fact) => fact.state === "active" && !isReplaced(fact);
  const former = facts.filter((fact) => !holds(fact));
  const list = (some, size) => paged(some, (fact) => factCard(fact, fact.id === id), Math.max(size, some.findIndex((fact) => fact.id === id) + 1));
  return [
    title("Facts"),
    facts.some(holds) ? list(facts.filter(holds), 100) : faint("None yet. Add one with ", command("git lume fact add"), "."),
    former.length && [make("h2", {}, "No longer true"), list(former, 20)],
  ];
}

function factCard(fact, isChosen) {
  const about = [fact.day && `noted on ${fact.day}`, fact.until && `until ${fact.until}`, fact.id, fact.code];
  return make(
    "article",
    isChosen ? { class: "chosen", tabindex: "-1" } : {},
    make("p", { dir: "auto" }, fact.text, badge("project", fact.project), badge("stale", FACT_STATES[fact.state])),
    noticesOf(fact).map(correction),
    faint(about.filter(Boolean).join(" · ")),
  );
}

const undecided = () => [...overview.proposals, ...overview.queued].filter(holdsHere).length;

function proposalsView() {
  const line = (text) => make("span", { class: { "+": "added", "-": "removed" }[text[0]] }, `${text}\n`);
  const evidence = ({ address, text }) => {
    const day = address.slice(0, 10);
    return make("blockquote", { dir: "auto" }, text, " ", periods.has(day) && link(address, day));
  };
  const card = (proposal) =>
    make(
      "article",
      {},
      make("h3", { dir: "auto" }, proposal.text, badge("project", proposal.project)),
      faint(proposal.why),
      make("pre", { class: "stored" }, proposal.change.split("\n").map(line)),
      proposal.evidence.map(evidence),
      faint(command(`git lume approve ${proposal.id}`), " or ", command(`git lume reject ${proposal.id}`)),
    );
  const proposals = overview.proposals.filter(holdsHere);
  const queued = undecided() - proposals.length;
  return [
    title("Proposals"),
    faint(undecided() ? "Long-term memory changes only when you approve. You can also tick these in REVIEW.md." : "None waits."),
    proposals.map(card),
    queued && faint(`${counted(queued, "more is", "more are")} queued, and will show as others are decided.`),
  ];
}

function historyView() {
  const checked = overview.unchecked
    ? `The commits were not checked: ${overview.unchecked}.`
    : `Checked ${counted(overview.commits, "commit")}.${overview.losses.length ? "" : " Nothing was lost."}`;
  const losses = [...openLosses, ...overview.losses.filter((loss) => !isGone(loss))];
  const allowed = ({ at, by, reason }) => make("article", {}, make("p", { dir: "auto" }, reason), faint(`${by}, ${at}`));
  return [
    title("History"),
    faint(checked),
    overview.unread.map((text) => faint(withCommands(text))),
    paged(overview.faults, faultCard, 30),
    paged(losses, lossCard, 30),
    overview.allowed.length && [make("h2", {}, "Changes that were allowed"), paged(overview.allowed, allowed, 30)],
  ];
}

const origin = ({ commit, date, subject, author }) => faint(commit ? [command(commit), ` on ${date}, “`, make("bdi", {}, subject), `” by ${author}`] : "Not committed yet");

function faultCard(fault) {
  const advice = fault.code === "credential" ? "History holds it, so revoke it." : withCommands(fault.fix);
  return make("article", { class: "fault" }, make("h3", {}, fault.path, badge("gone", fault.message)), origin(fault), faint(advice));
}

function lossCard(loss) {
  const isLinked = loss.day ? days.includes(loss.day) : overview.notes.includes(loss.path);
  return make(
    "article",
    { class: "loss" },
    make("h3", {}, isLinked ? link(loss.day ?? `notes/${loss.path}`, loss.path) : loss.path, badge(loss.state, `${counted(loss.lines, "line")} ${LOSS_STATES[loss.state]}`)),
    origin(loss),
    loss.text && make("pre", { class: "stored lost-text", tabindex: "0" }, loss.text),
    isGone(loss) && faint(withCommands(loss.fix)),
  );
}
