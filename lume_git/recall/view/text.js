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

// Words that the Markdown renderer has made into HTML. Their own links are dropped.
function words(html) {
  const element = make("bdi", {});
  element.innerHTML = html;
  for (const anchor of element.querySelectorAll("a")) anchor.replaceWith(...anchor.childNodes);
  return element;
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
  placeCorrections(box, item);
  keepToProject(box, item);
  return box;
}

// The innermost block that holds a line of the stored text, counted from 0.
const blockAt = (box, line) => reversed(box.querySelectorAll("[data-line]")).find((block) => Number(block.dataset.line) <= line);

// Each stands beside the words that it is about. The others come before an entry, and after a summary.
function placeCorrections(box, item) {
  for (const notice of noticesOf(item)) {
    const [block, shown] = [blockAt(box, notice.line), correction(notice)];
    if (!block && item.projects) box.append(shown);
    else if (!block) box.prepend(shown);
    else if (block.matches("li")) block.append(shown);
    else if (block.matches("tr")) block.after(make("tr", {}, make("td", { colspan: block.cells.length }, shown)));
    else (block.closest("pre") ?? block).after(shown);
  }
}

// Takes out of a summary the blocks about other projects, and the lists and headings that are then empty.
function keepToProject(box, item) {
  const projectsOf = new Map();
  for (const [line, projects] of Object.entries(chosenProject() ? (item.projects ?? {}) : {})) {
    const block = blockAt(box, Number(line));
    const whole = block?.closest("li, pre") ?? block;
    projectsOf.set(whole, [...(projectsOf.get(whole) ?? []), ...projects]);
  }
  const others = [...projectsOf.keys()].filter((block) => block && isOthers(projectsOf.get(block)));
  if (!others.length) return;
  for (const block of others) block.remove();
  for (const element of reversed(box.querySelectorAll("ul, ol, h1, h2, h3, h4"))) if (isEmpty(element)) element.remove();
  box.append(faint("What is not known to be about this project is left out."));
}

function isEmpty(listOrHeading) {
  if (listOrHeading.matches("ul, ol")) return !listOrHeading.children.length;
  const next = listOrHeading.nextElementSibling;
  return !next || (next.matches("h1, h2, h3, h4") && next.tagName <= listOrHeading.tagName);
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
  return make("div", { class: "correction" }, link(address, `${label} on ${address.slice(0, 10)}`), ": ", words(html), was && [" (for “", words(was), "”)"]);
}

function replacement({ address, where, html }) {
  return make("div", { class: "correction" }, link(address, `Replaces ${where}`), ": ", words(html));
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
  return periods.has(label) && (section ? `${label}/${section}` : label);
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
    /(?<url>https?:\/\/(?:[\w\p{sc=Latn}\p{sc=Cyrl}\p{sc=Grek}~%+=&/?#.,:;@!$*-]|\(\w*\))*(?:[\w\p{sc=Latn}\p{sc=Cyrl}\p{sc=Grek}~%+=&/#@$-]|\(\w*\)))/u,
    /\[\[(?<name>[^\]|#]+)[^\]]*\]\]/,
    /(?<path>[\w./-]{1,200}\.md)\b(?::\d+|#(?<section>[\w-]+))?/,
    /\b(?<label>\d{4}-(?:\d\d-\d\d|W\d\d|Q\d))(?:#(?<part>\d\d:\d\d[a-z]*|\w+))?/,
    /\((?<time>\d\d:\d\d[a-z]*)\)/,
    /\b(?<id>[0-9a-f]{12})\b/,
  ].map((one) => one.source).join("|"),
  "gu",
);

// Web addresses become links. So do days, entries, notes' paths and [[names]] that the memory has.
function linkCitations(box, from) {
  const walker = document.createTreeWalker(box, NodeFilter.SHOW_TEXT);
  const nodes = [];
  while (walker.nextNode()) if (!walker.currentNode.parentElement.closest("a, pre")) nodes.push(walker.currentNode);
  for (const node of nodes) {
    for (const match of [...node.data.matchAll(CITATION)].reverse()) {
      const { url } = match.groups;
      const address = url ?? citedAddress(match.groups, from);
      if (!address) continue;
      const citation = node.splitText(match.index);
      citation.splitText(match[0].length);
      citation.replaceWith(url ? make("a", { href: url, ...OUTSIDE }, url) : link(address, match[0]));
    }
  }
}

function citedAddress({ name, path, section, label, part, time, id }, from) {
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
