// Steps in the query designer that several test files take.
import assert from "node:assert/strict";
import type { Locator, Page } from "playwright-core";
import type { Qis } from "./harness";

/** Opens a table of the tree, and the relations after it, and clicks a column. */
export async function tick(page: Page, ...path: string[]): Promise<void> {
  for (let depth = 1; depth <= path.length; depth++) {
    const name = path.slice(0, depth).join(".") + (depth > 1 && depth < path.length ? ", a relation" : "");
    const node = page.getByRole("treeitem", { name, exact: true });
    if ((await node.getAttribute("aria-expanded")) !== "true") await node.click();
  }
}

export async function save(page: Page): Promise<string> {
  await page.getByRole("button", { name: /^Save.*…/ }).click();
  await page.getByRole("button", { name: "Save", exact: true }).click();
  await page.waitForURL(/tab=call/);
  return new URL(page.url()).searchParams.get("query") ?? "";
}

export async function rowsOf(qis: Qis, name: string, search = "", headers?: Record<string, string>): Promise<Record<string, unknown>[]> {
  const { data, errors } = await (await fetch(`${qis.origin}/operations/${name}${search}`, { headers })).json();
  assert.equal(errors, undefined);
  return data[name];
}

/** Presses Tab until a control has the focus, which fails for one that the keyboard cannot reach. */
export async function tabTo(page: Page, control: Locator): Promise<void> {
  const element = await control.elementHandle();
  for (let presses = 0; presses < 80; presses++) {
    if (await element?.evaluate((node) => node.matches(":focus"))) return;
    await page.keyboard.press("Tab");
  }
  assert.fail(`Tab does not reach ${control}`);
}

/** Presses a button or follows a link, by keyboard alone. */
export async function enter(page: Page, control: Locator): Promise<void> {
  await tabTo(page, control);
  await page.keyboard.press("Enter");
}
