// How each step of the browser's history was left: how far it was scrolled, and each list opened.

const STORED_STEPS = `steps ${location.pathname}`;
const steps = new Map(storedSteps()); // By the key that each step is given.
let currentStep;
let listsDrawn = 0;

// They outlast a reload, unless the browser allows this file no storage.
function storedSteps() {
  try {
    return JSON.parse(sessionStorage.getItem(STORED_STEPS));
  } catch {
    return [];
  }
}

// Takes up the step that is now shown. Says whether it was shown before.
function enterStep() {
  const isKnown = steps.has(history.state?.key);
  const key = isKnown ? history.state.key : Math.random();
  if (!isKnown) steps.set(key, { scroll: 0, shown: [] });
  // The project is kept here, since Chromium sometimes drops a file's storage at a reload.
  history.replaceState({ key, project: project.value }, "");
  currentStep = steps.get(key);
  return isKnown;
}

function leaveStep() {
  currentStep.scroll = scrollY;
  try {
    sessionStorage.setItem(STORED_STEPS, JSON.stringify([...steps]));
  } catch {}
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
