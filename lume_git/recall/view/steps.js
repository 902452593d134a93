// How each step of the browser's history was left: how far it was scrolled, and each list opened.

const steps = new Map(recalled("steps") ?? []); // By the key that each step is given.
let currentStep;
let listsDrawn = 0;

// What outlasts a reload, unless the browser allows this file no storage.
function recalled(name) {
  try {
    return JSON.parse(sessionStorage.getItem(`${name} ${location.pathname}`));
  } catch {
    return null;
  }
}

function remember(name, value) {
  try {
    sessionStorage.setItem(`${name} ${location.pathname}`, JSON.stringify(value));
  } catch {}
}

// Takes up the step that is now shown. Says whether it was shown before.
function enterStep() {
  const isKnown = steps.has(history.state);
  if (!isKnown) {
    history.replaceState(Math.random(), "");
    steps.set(history.state, { scroll: 0, shown: [] });
  }
  currentStep = steps.get(history.state);
  return isKnown;
}

function leaveStep() {
  currentStep.scroll = scrollY;
  remember("steps", [...steps]);
}

// The first few of `items`, and a button for the next ones.
function paged(items, render, size) {
  const list = listsDrawn++;
  const between = (start, end) => {
    const more = (event) => {
      currentStep.shown[list] = end + size;
      const [first, ...others] = between(end, end + size).flat(Infinity).filter(Boolean);
      event.target.replaceWith(first, ...others);
      first.querySelector("a, button")?.focus({ preventScroll: true });
    };
    const button = items.length > end && make("button", { class: "more", click: more }, `Show more (${(items.length - end).toLocaleString("en")})`);
    return [items.slice(start, end).map((item) => render(item)), button];
  };
  return between(0, currentStep.shown[list] ?? size);
}
