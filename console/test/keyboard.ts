// Finds what a keyboard or a screen reader cannot use on a screen.
import type { Page } from "playwright-core";

/** Marks each visible thing that reacts to a click, until it gets the focus. It gives how many, and puts the focus before them. */
function markControls(): number {
  const screen = document.querySelector("dialog[open]") ?? document.body;
  const marked = [...screen.querySelectorAll("*")].filter((element) => {
    const props = Object.entries(element).find(([key]) => key.startsWith("__reactProps"))?.[1] ?? {};
    const listens = Object.keys(props).some((name) => /^on(Click|DoubleClick|MouseDown|PointerDown)$/.test(name) && props[name]);
    const reacts = listens || element.matches("a[href], button, input, select, textarea, summary, [contenteditable=true]");
    return reacts && element.checkVisibility() && !element.matches(":disabled");
  });
  // The arrows move within a tree, so one stop reaches all of it.
  const stops = new Set(marked.map((element) => element.closest("[role=tree]") ?? element));
  for (const stop of stops) stop.setAttribute("data-unreached", "");
  screen.addEventListener("focusin", ({ target }) => {
    ((target as Element).closest("[role=tree]") ?? (target as Element)).removeAttribute("data-unreached");
  });
  const top = Object.assign(document.createElement("span"), { tabIndex: -1 });
  screen.prepend(top);
  top.focus();
  top.remove();
  return stops.size;
}

async function unreachable(page: Page): Promise<string[]> {
  const unreached = page.locator("[data-unreached]");
  let left = await page.evaluate(markControls);
  // Some stops are no controls, such as a box that scrolls, so there may be more to go.
  for (let round = 0; left > 0 && round < 6; round++) {
    await Promise.all(Array.from({ length: left + round * 2 }, () => page.keyboard.press("Tab")));
    left = await unreached.count();
  }
  return unreached.evaluateAll((all) => all.map((element) => `Tab does not reach ${element.outerHTML.slice(0, 160)}`));
}

async function nameless(page: Page): Promise<string[]> {
  const session = await page.context().newCDPSession(page);
  const { nodes } = await session.send("Accessibility.getFullAXTree");
  await session.detach();
  const control =
    /^(button|link|textbox|searchbox|combobox|listbox|checkbox|radio|spinbutton|treeitem|Date|DateTime|InputTime|DisclosureTriangle)$/;
  return nodes
    .filter(({ role, name }) => control.test(role?.value) && !name?.value.trim())
    .map(({ role }) => `a ${role?.value} has no name`);
}

/** The controls of the page, or of its open dialog, that Tab does not reach or that have no name. */
export async function keyboardFaults(page: Page): Promise<string[]> {
  return [...(await unreachable(page)), ...(await nameless(page))];
}
