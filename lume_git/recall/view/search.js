// Search over the whole memory, whatever the case and accents. The rarer a word, the more it counts.

const folded = (text) => text.normalize("NFD").replace(/[\u0300-\u036f]/g, "").normalize("NFC").toLowerCase();
const SPACELESS = /[\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}\p{Script=Hangul}\p{Script=Thai}]+/gu;
const stopWords = new Set(overview.stopWords.map(folded));
const REPLACED = 0.3; // What is left of the score of words that no longer hold.
const WORD = /\b[a-z](?:\+\+|#)|[\p{L}\p{M}\p{N}]+(?:[-.:'][\p{L}\p{M}\p{N}]+)*|\p{Extended_Pictographic}/gu;
const ENDING = "(?:ies|ied|ing|ed|es|e|y|s|'s)";
let searchable;

const escaped = (text) => text.replace(/[.*+?^${}()|[\]\\]/g, "\\$&");

// A word matches the start of another, whatever its ending. A short stem would start too many.
function patternOf(word) {
  const stem = word.match(new RegExp(`^(\\p{L}{3,}?)${ENDING}$`, "u"))?.[1] ?? word;
  const forms = stem === word || stem.length > 3 ? escaped(stem) : `(?:${word}|${stem}${ENDING}\\b)`;
  return /^[a-z0-9]/.test(word) ? `(?:^|[^a-z0-9])${forms}` : forms;
}

// Patterns for a query's phrases, which must occur, and for its other words, of which one must.
function termsOf(query) {
  const phrases = [...folded(query).matchAll(/"([^"]+)"/g)].map((match) => match[1]);
  const rest = folded(query).replace(/"[^"]+"/g, " ");
  const runs = (rest.match(SPACELESS) ?? []).map((run) => [...run]);
  const pairs = runs.flatMap((run) => run.slice(0, Math.max(1, run.length - 1)).map((_, at) => run.slice(at, at + 2).join("")));
  const typed = rest.replace(SPACELESS, " ").match(WORD) ?? [];
  const telling = typed.filter((word) => !stopWords.has(word));
  const starts = (telling.length || pairs.length || phrases.length ? telling : typed).map(patternOf);
  const patterns = (sources) => [...new Set(sources)].map((source) => new RegExp(source));
  const required = patterns(phrases.map((phrase) => escaped(phrase).replace(/\s+/g, "\\s+")));
  return { required, all: [...required, ...patterns([...starts, ...pairs])] };
}

function everything() {
  const notes = Object.entries(data("notes") ?? {}).map(([path, note]) => ({ ...note, address: `notes/${path}`, title: path, where: "Note" }));
  const facts = (data("facts") ?? []).filter((fact) => fact.state === "active").map((fact) => ({ ...fact, address: `facts/${fact.id}`, title: "Fact", where: fact.day }));
  const entries = reversed(days).flatMap((day) =>
    reversed(textOf(day).entries).map((entry) => ({ ...entry, address: `${day}/${entry.id}`, title: entry.title ?? "Notes", where: `${day} ${entry.time ?? ""}` })),
  );
  const isSearched = (summary) => summary && !summary.isBuiltIn; // It says nothing that its entries do not.
  const summaries = reversed(labels).filter((label) => isSearched(textOf(label).summary) && isAbout(label)).map((label) => {
    const { summary } = textOf(label);
    // Blank, so that the other lines keep their numbers.
    const text = summary.text.split("\n").map((line, number) => (isOthers(summary.projects[number]) ? "" : line)).join("\n");
    return { ...summary, text, isSummary: true, address: label, title: titleOf(label), where: "Summary" };
  });
  const items = [...facts.filter(holdsHere), ...notes.filter(holdsHere), ...entries.filter(inProject), ...summaries];
  return items.map((item) => ({ item, words: folded(`${item.title}\n${item.text}\n${item.id ?? ""}`) }));
}

// The number of the text that has the most weight of the terms. Of equals, the first.
function bestOf(texts, terms, weights) {
  const scores = texts.map(folded).map((text) => terms.reduce((sum, term, n) => sum + (term.test(text) ? weights[n] : 0), 0));
  return scores.reduce((best, score, n) => (score > scores[best] ? n : best), 0);
}

// The lines that a hit shows, and their notices. They end before other corrected words begin.
function passageOf(item, terms, weights) {
  const notices = noticesOf(item);
  if (!notices.length) return { passage: item.text, notices };
  const lines = item.text.split("\n");
  const best = bestOf(lines, terms, weights);
  const next = Math.min(...notices.map((notice) => notice.line).filter((line) => line > best));
  const isBeside = (notice) => notice.line <= best && best < notice.end;
  const bearsOnQuery = (notice) => !("line" in notice) && (!notice.was || terms.some((term) => term.test(folded(notice.was))));
  const overruling = notices.filter((notice) => isBeside(notice) || bearsOnQuery(notice));
  // An entry has few notices, and its snippet may hold the words of any.
  return { passage: lines.slice(best, next).join("\n"), notices: item.id ? notices : overruling, isOutdated: overruling.length > 0 };
}

function search(query) {
  if (searchable?.project !== chosenProject()) searchable = { project: chosenProject(), all: everything() };
  const terms = termsOf(query);
  const holders = terms.all.map((term) => searchable.all.filter((one) => term.test(one.words)));
  const weights = holders.map((some) => Math.log(1 + searchable.all.length / (some.length || 1)));
  const scores = new Map();
  holders.forEach((some, n) => some.forEach((one) => scores.set(one, (scores.get(one) ?? 0) + weights[n])));
  const hits = searchable.all.filter((one) => scores.has(one) && terms.required.every((term) => term.test(one.words))).map((one) => {
    const { item } = one;
    const found = passageOf(item, terms.all, weights);
    // A long text holds many words by chance, and a summary only retells its entries.
    const score = (scores.get(one) / Math.log(200 + one.words.length)) * (found.isOutdated ? REPLACED : 1) * (item.isSummary ? 0.7 : 1);
    return { ...item, ...found, score };
  });
  return { hits: hits.sort((one, other) => other.score - one.score), terms: terms.all, weights };
}

function searchView(query) {
  if (document.readyState === "loading") return [title("Search"), faint("Loading…")];
  const { hits, terms, weights } = search(query);
  const named = query.split(/[\s,?]+/).map(periodNamed).find(Boolean);
  const hit = (item) => {
    const lines = item.passage.split("\n");
    const target = make("a", { href: `${hashOf(item.address)}?${encodeURIComponent(query)}` }, item.title);
    return make(
      "article",
      { class: "hit" },
      make("h3", { dir: "auto" }, target, badge("project", item.project)),
      faint(item.where),
      make("p", { dir: "auto" }, snippet(lines.slice(bestOf(lines, terms, weights)).join("\n"), terms)),
      item.notices.map(correction),
    );
  };
  return [
    title(`${counted(hits.length, "result")} for “${query}”`),
    named && make("div", { class: "links" }, link(named, `Go to ${named.length > 4 ? titleOf(named) : named}`)),
    /^\d{4}-\d\d-\d\d$/.test(query) && !named && faint("There is no such date."),
    paged(hits, hit, 30),
  ];
}

// The block of `box` that a hit for `query` was about.
function matchIn(box, query) {
  const { terms, weights } = search(query);
  const blocks = [...box.querySelectorAll(".text :is(p, li, tr, pre, h1, h2, h3, h4, h5, h6):not(.correction *)")].filter((block) => !block.querySelector(":is(p, li):not(.correction *)"));
  return blocks[bestOf(blocks.map((block) => block.textContent), terms, weights)];
}

// The stretch around the first match, with the matches marked.
function snippet(text, terms) {
  const pieces = text.split(/(\s+)/);
  const singles = terms.flatMap((term) => term.source.split("\\s+")).filter(Boolean).map((source) => new RegExp(source));
  const offset = (piece) => Math.max(-1, ...singles.map((word) => folded(piece).search(word)));
  const start = Math.max(0, pieces.findIndex((piece) => offset(piece) >= 0) - 20);
  const shown = pieces.slice(start, start + 80).map((piece) => {
    const at = Math.max(0, offset(piece) - 60);
    const short = piece.slice(at, at + 200); // Some scripts write no spaces.
    return offset(piece) >= 0 ? make("mark", {}, short) : short;
  });
  return [start && "… ", shown, start + 80 < pieces.length && " …"];
}
