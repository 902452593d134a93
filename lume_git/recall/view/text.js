// Elements, and the memory's text with its links made to lead somewhere.

// Strings become text nodes, so nothing from the memory is read as HTML here.
function make(tag, attributes, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value) element.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) if (child) element.append(child);
  return element;
}

const hashOf = (address) => `#${address.split("/").map(encodeURIComponent).join("/")}`;
const link = (address, ...text) => make("a", { href: hashOf(address) }, text);
const faint = (...text) => make("p", { class: "faint" }, text);
const badge = (kind, text) => text && make("span", { class: `badge ${kind}`, dir: "auto" }, text);
const command = (text) => make("code", {}, text);
const title = (...text) => make("h1", { tabindex: "-1", dir: "auto" }, text);
const counted = (n, one, many = `${one}s`) => `${n.toLocaleString("en")} ${n === 1 ? one : many}`;
const slug = (text) => (text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? []).join("-");

const withCommands = (text) => text.split("`").map((part, n) => (n % 2 ? command(part) : part));

// A few words that the Markdown renderer has made into HTML. Their own links are dropped.
function words(html) {
  const element = make("bdi", {});
  element.innerHTML = html;
  for (const anchor of element.querySelectorAll("a")) anchor.replaceWith(...anchor.childNodes);
  return element;
}

// How a step of the browser's history was left: how far it was scrolled, and each list opened.
let place = { scroll: 0, shown: [] };
let listsDrawn = 0;

// The first few of `items`, and a button for the next ones.
function paged(items, render, size) {
  const list = listsDrawn++;
  const between = (start, end) => {
    const more = (event) => {
      place.shown[list] = end + size;
      const [first, ...others] = between(end, end + size).flat(Infinity).filter(Boolean);
      event.target.replaceWith(first, ...others);
      first.querySelector("a, button")?.focus({ preventScroll: true });
    };
    const button = items.length > end && make("button", { class: "more", click: more }, `Show more (${(items.length - end).toLocaleString("en")})`);
    return [items.slice(start, end).map((item) => render(item)), button];
  };
  return between(0, place.shown[list] ?? size);
}

// `from` is where the text stands: a note's path, or a period.
function rendered(item, from) {
  const box = make("div", { class: "text" });
  // The Markdown renderer made this HTML, and has escaped the user's own.
  if (item.html) box.innerHTML = item.html;
  else box.append(...item.text.split(/\n{2,}/).map((paragraph) => make("p", { class: "lines" }, paragraph)));
  for (const block of box.querySelectorAll("p, li, h1, h2, h3, h4, h5, h6, td, th, blockquote")) block.dir = "auto";
  for (const code of box.querySelectorAll("code, pre")) code.dir = "ltr";
  for (const table of box.querySelectorAll("table")) {
    const frame = make("div", { class: "wide", tabindex: "0" });
    table.replaceWith(frame);
    frame.append(table);
  }
  for (const anchor of box.querySelectorAll("a")) redirect(anchor, from);
  linkCitations(box, from);
  arrange(box, item);
  return box;
}

// Puts each correction beside the words that it is about, and keeps a summary to the chosen project.
function arrange(box, item) {
  const blocks = reversed([...box.querySelectorAll("[data-line]")]);
  const blockAt = (line) => blocks.find((block) => Number(block.dataset.line) <= line);
  const lineCount = item.text.split("\n").length;
  for (const notice of (item.corrected ?? []).filter((notice) => !item.projects || inProject(notice))) {
    const block = notice.line < lineCount && blockAt(notice.line);
    if (!("line" in notice)) box.prepend(correction(notice));
    else if (!block) box.append(correction(notice));
    else if (block.matches("li")) block.append(correction(notice));
    else block.after(correction(notice));
  }
  const cited = new Map();
  for (const [line, projects] of Object.entries(item.projects ?? {})) {
    const block = blockAt(Number(line))?.closest("li") ?? blockAt(Number(line));
    cited.set(block, [...(cited.get(block) ?? []), ...projects]);
  }
  const others = [...cited.keys()].filter((block) => block && isOthers(cited.get(block)));
  for (const block of others) block.remove();
  for (const element of others.length ? reversed([...box.querySelectorAll("ul, ol, h1, h2, h3, h4")]) : []) {
    const next = element.nextElementSibling;
    const isEmpty = element.matches("ul, ol") ? !element.children.length : !next || (next.matches("h1, h2, h3, h4") && next.tagName <= element.tagName);
    if (isEmpty) element.remove();
  }
  if (others.length) box.append(faint("What is not known to be about this project is left out."));
}

// A card whose text can be switched to exactly what is stored.
function textCard(attributes, head, item, from) {
  const shown = rendered(item, from);
  const stored = make("pre", { class: "stored", hidden: "hidden" });
  const toggle = (event) => {
    stored.textContent = item.text;
    [shown.hidden, stored.hidden] = [stored.hidden, shown.hidden];
    event.target.setAttribute("aria-pressed", shown.hidden);
  };
  const button = item.html && make("button", { "aria-pressed": "false", click: toggle }, "Stored text");
  return make("article", attributes, make("div", { class: "head" }, make("div", {}, head), button), shown, stored, (item.replaces ?? []).map(replacement));
}

function correction({ address, label, html, was }) {
  return make("p", { class: "correction" }, link(address, `${label} on ${address.slice(0, 10)}`), ": ", words(html), was && [" (for “", words(was), "”)"]);
}

function replacement({ address, where, html }) {
  return make("p", { class: "correction" }, link(address, `Replaces ${where}`), ": ", words(html));
}

const OUTSIDE = { target: "_blank", rel: "noreferrer" };

function redirect(anchor, from) {
  const href = anchor.getAttribute("href");
  if (/^(https?:|mailto:)/i.test(href)) {
    Object.assign(anchor, OUTSIDE);
    return;
  }
  const [path, section] = href.split("#").map(decoded);
  const address = addressOf(path || from.split("/").pop(), from, section);
  if (address) anchor.href = hashOf(address);
  else anchor.replaceWith(make("span", { class: "dead", title: `${path} is not part of this memory` }, [...anchor.childNodes]));
}

function decoded(text) {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

// The note or the period that a relative link means. Agents write them from any folder.
function addressOf(path, from, section) {
  const folders = [from.split("/").slice(0, -1).join("/"), overview.root, ""];
  const inside = path.replace(/^(\.{0,2}\/)+/, "");
  for (const candidate of [...folders.map((folder) => joined(folder, path)), joined(overview.root, inside), inside]) {
    if (overview.notes.includes(candidate)) return section ? `notes/${candidate}#${section}` : `notes/${candidate}`;
  }
  const label = path.split("/").pop().replace(/_/g, "-").match(/^\d{4}-(\d\d-\d\d|W\d\d|Q\d|\d\d)/)?.[0];
  return periods.has(label) && label;
}

function joined(folder, path) {
  const parts = [];
  for (const part of `${folder}/${path}`.split("/")) {
    if (part === "..") parts.pop();
    else if (part && part !== ".") parts.push(part);
  }
  return parts.join("/");
}

const CITATION = new RegExp(
  [
    /(?<url>https?:\/\/(?:[\w~%+=&/?#.,:;@!$*-]|\(\w*\))*(?:[\w~%+=&/#@$-]|\(\w*\)))/,
    /\[\[(?<name>[^\]|#]+)[^\]]*\]\]/,
    /(?<path>[\w./-]{1,200}\.md)\b(?::\d+|#(?<section>[\w-]+))?/,
    /\b(?<label>\d{4}-(?:\d\d-\d\d|W\d\d|Q\d))(?:#(?<part>\d\d:\d\d[a-z]*|\w+))?/,
    /\((?<time>\d\d:\d\d[a-z]*)\)/,
    /\b(?<id>[0-9a-f]{12})\b/,
  ].map((one) => one.source).join("|"),
  "g",
);

// Web addresses become links. So do days, entries, notes' paths and [[names]] that the memory has.
function linkCitations(box, from) {
  const walker = document.createTreeWalker(box, NodeFilter.SHOW_TEXT);
  const nodes = [];
  while (walker.nextNode()) if (!walker.currentNode.parentElement.closest("a, pre")) nodes.push(walker.currentNode);
  for (const node of nodes) {
    for (const match of [...node.data.matchAll(CITATION)].reverse()) {
      const { url } = match.groups;
      const address = url ?? cited(match.groups, from);
      if (!address) continue;
      const words = node.splitText(match.index);
      words.splitText(match[0].length);
      words.replaceWith(url ? make("a", { href: url, ...OUTSIDE }, url) : link(address, match[0]));
    }
  }
}

function cited({ name, path, section, label, part, time, id }, from) {
  if (name) {
    const note = overview.notes.find((one) => slug(one.split("/").pop().slice(0, -3)) === slug(name));
    return note ? `notes/${note}` : addressOf(name, from);
  }
  if (path) return addressOf(path, from, section);
  if (id) return overview.cited[id] && `${overview.cited[id]}/${id}`;
  if (time) return isDay(from) && textOf(from).entries.some((entry) => isNamed(entry, time)) && `${from}/${time}`;
  return periods.has(label) && (part ? `${label}/${part}` : label);
}

const isNamed = (entry, part) => [entry.id, entry.time, entry.time + (entry.letter ?? "a")].includes(part);
