// Search over the whole memory, whatever the case and accents. The rarer a word, the more it counts.

const folded = (text) => text.normalize("NFD").replace(/[\u0300-\u036f]/g, "").normalize("NFC").toLowerCase();
const SPACELESS = /[\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}\p{Script=Hangul}\p{Script=Thai}]+/gu;
const stopWords = new Set(overview.stopWords.map(folded));
const REPLACED = 0.3; // What is left of the score of words that no longer hold.
let searchable;

// Patterns for a query's phrases, which must occur, and for its other words, of which one must.
function termsOf(query) {
  const escaped = (text) => text.replace(/[.*+?^${}()|[\]\\]/g, "\\$&");
  const phrases = [...folded(query).matchAll(/"([^"]+)"/g)].map((match) => match[1]);
  const rest = folded(query).replace(/"[^"]+"/g, " ");
  const pairs = (rest.match(SPACELESS) ?? []).flatMap((run) => [...run].slice(0, Math.max(1, run.length - 1)).map((_, at) => run.slice(at, at + 2)));
  const words = rest.replace(SPACELESS, " ").match(/[\p{L}\p{M}\p{N}]+(?:[-.:'][\p{L}\p{M}\p{N}]+)*/gu) ?? [];
  const telling = words.filter((word) => !stopWords.has(word));
  const stem = (word) => word.replace(/^(\p{L}{4,}?)(?:ing|ed|es|s|'s)$/u, "$1");
  const starts = (telling.length || pairs.length || phrases.length ? telling : words).map((word) => `(?:^|[^a-z0-9])${escaped(stem(word))}`);
  const patterns = (sources) => [...new Set(sources)].map((source) => new RegExp(source));
  const required = patterns(phrases.map((phrase) => escaped(phrase).replace(/\s+/g, "\\s+")));
  return { required, all: [...required, ...patterns([...starts, ...pairs])] };
}

function everything() {
  const notes = Object.entries(data("notes") ?? {}).map(([path, note]) => ({ ...note, isCommon: true, address: `notes/${path}`, title: path, where: "Note" }));
  const facts = (data("facts") ?? []).filter((fact) => fact.state === "active").map((fact) => ({ ...fact, isCommon: true, address: `facts/${fact.id}`, title: "Fact", where: fact.day }));
  const entries = reversed(days).flatMap((day) =>
    reversed(textOf(day).entries).map((entry) => ({ ...entry, address: `${day}/${entry.id}`, title: entry.title ?? "Notes", where: `${day} ${entry.time ?? ""}` })),
  );
  const isSearched = (summary) => summary && !summary.isBuiltIn; // It says nothing that its entries do not.
  const summaries = reversed(labels).filter((label) => isSearched(textOf(label).summary) && isAbout(label)).map((label) => {
    const { summary } = textOf(label);
    // Blank, so that the other lines keep their numbers.
    const text = summary.text.split("\n").map((line, number) => (isOthers(summary.projects[number]) ? "" : line)).join("\n");
    return { ...summary, text, isCommon: true, isSummary: true, address: label, title: titleOf(label), where: "Summary" };
  });
  const items = [...facts, ...notes, ...entries, ...summaries].filter((item) => (item.isCommon ? holdsHere(item) : inProject(item)));
  return items.map((item) => ({ item, words: folded(`${item.title}\n${item.text}\n${item.id ?? ""}`) }));
}

// The number of the text that has the most weight of the terms. Of equals, the first.
function bestOf(texts, terms, weights) {
  const scores = texts.map(folded).map((text) => terms.reduce((sum, term, n) => sum + (term.test(text) ? weights[n] : 0), 0));
  return scores.reduce((best, score, n) => (score > scores[best] ? n : best), 0);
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
    const isWhole = !item.corrected?.some((notice) => "line" in notice);
    const line = isWhole ? undefined : bestOf(item.text.split("\n"), terms.all, weights);
    const corrected = (item.corrected ?? []).filter((notice) => notice.line === line);
    const bearsOnQuery = (notice) => !isWhole || terms.all.some((term) => term.test(folded(notice.was)));
    const isReplaced = item.replaced || corrected.some(bearsOnQuery);
    // A long text holds many words by chance, and a summary only retells its entries.
    const score = (scores.get(one) / Math.log(200 + one.words.length)) * (isReplaced ? REPLACED : 1) * (item.isSummary ? 0.7 : 1);
    return { ...item, corrected, score };
  });
  return { hits: hits.sort((one, other) => other.score - one.score), terms: terms.all, weights };
}

function searchView(query) {
  if (document.readyState === "loading") return [title("Search"), faint("Loading…")];
  const { hits, terms, weights } = search(query);
  const named = periodNamed(query);
  const hit = (item) => {
    const lines = item.text.split("\n");
    const target = make("a", { href: `${hashOf(item.address)}?${encodeURIComponent(query)}` }, item.title);
    return make(
      "article",
      { class: "hit" },
      make("h3", { dir: "auto" }, target, badge("project", item.project)),
      faint(item.where),
      make("p", { dir: "auto" }, snippet(lines.slice(bestOf(lines, terms, weights)).join("\n"), terms)),
      item.corrected.map(correction),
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
  const blocks = [...box.querySelectorAll(".text :is(p, li, tr, pre, h1, h2, h3, h4, h5, h6):not(.correction)")].filter((block) => !block.querySelector("p:not(.correction), li"));
  return blocks[bestOf(blocks.map((block) => block.textContent), terms, weights)];
}

// The stretch around the first match, with the matches marked.
function snippet(text, terms) {
  const pieces = text.split(/(\s+)/);
  const words = terms.flatMap((term) => term.source.split("\\s+")).filter(Boolean).map((source) => new RegExp(source));
  const place = (piece) => Math.max(-1, ...words.map((word) => folded(piece).search(word)));
  const start = Math.max(0, pieces.findIndex((piece) => place(piece) >= 0) - 20);
  const shown = pieces.slice(start, start + 80).map((piece) => {
    const at = Math.max(0, place(piece) - 60);
    const short = piece.slice(at, at + 200); // Some scripts write no spaces.
    return place(piece) >= 0 ? make("mark", {}, short) : short;
  });
  return [start && "… ", shown, start + 80 < pieces.length && " …"];
}
