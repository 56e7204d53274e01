import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import type { Page } from "playwright-core";
import { screenshot, shows, startDemo, startWith, visit } from "./harness";

const dialog = (page: Page, name: string) => page.getByRole("dialog", { name });
const panel = (page: Page, name: string) => page.getByRole("main").getByRole("region", { name, exact: true });

/** Fills in a panel by pointing. Each choice is a label and the words of its option. */
async function addPanel(page: Page, kind: string, title: string, choices: Record<string, string>, more?: () => Promise<void>) {
  const editor = dialog(page, "Add a panel");
  if (!(await editor.isVisible())) await page.getByRole("button", { name: "Add panel" }).click();
  await editor.getByRole("button", { name: kind, exact: true }).click();
  for (const [label, option] of Object.entries(choices)) await editor.getByLabel(label, { exact: true }).selectOption({ label: option });
  await editor.getByLabel("Title").fill(title);
  await more?.();
  await editor.getByRole("button", { name: "Add to board" }).click();
  await editor.waitFor({ state: "detached" });
  await panel(page, title).waitFor();
}

test("a board plots two frog species, and a read-only browser sees a new row with no reload", async (t) => {
  const qis = await startDemo(t);
  const page = await visit(t, qis, "/console/boards");
  await shows(page, "No boards yet");
  await page.getByRole("button", { name: "New board" }).click();
  await page.getByLabel("Title").fill("Frog survey");
  await page.keyboard.press("Enter");

  await page.getByRole("button", { name: "Add panel" }).click();
  await page.getByRole("button", { name: "New query" }).click();
  const query = dialog(page, "New continual query");
  await query.getByLabel("Table or stored query").selectOption("survey_frog");
  await query.getByLabel("latitude").waitFor();
  await query.getByLabel("Run it").selectOption({ label: "Every 5 seconds" });
  await query.getByLabel("Tell me").selectOption({ label: "When there are more rows" });
  await query.getByLabel("Stop").selectOption({ label: "After a date" });
  await query.getByLabel("Last day").fill("2099-10-31");
  await screenshot(page, "board-query");
  await query.getByRole("button", { name: "Save and run" }).click();
  await query.waitFor({ state: "detached" });

  await addPanel(page, "Figure", "Sightings", {});
  await addPanel(page, "Figure", "Wood frogs", {}, async () => {
    await page.getByRole("button", { name: "Only some rows" }).click();
    await page.getByLabel("Column", { exact: true }).selectOption("species");
    await page.getByLabel("Value", { exact: true }).fill("wood frog");
  });
  await addPanel(page, "Figure", "Share of wood frogs", { "Data from": "A formula over other figures" }, () =>
    page.getByLabel("Formula", { exact: true }).fill("wood_frogs / sightings"),
  );
  await addPanel(page, "Figure", "Last seen", { Show: "The greatest", "Of column": "seen_on" });
  await addPanel(
    page,
    "Scatter",
    "Where",
    { "Horizontal axis": "longitude", "Vertical axis": "latitude", "Split by": "species" },
    async () => {
      await dialog(page, "Add a panel").getByRole("region", { name: "Where" }).locator("circle").first().waitFor();
      await screenshot(page, "board-panel");
    },
  );
  const calls = { Show: "The sum", "Horizontal axis": "seen_on", "Vertical axis": "calling", "Split by": "species" };
  await addPanel(page, "Line", "Frogs calling", calls);
  await addPanel(page, "Bar", "By species", { "Horizontal axis": "species" });
  await addPanel(page, "Table", "Records", {});
  await shows(panel(page, "Share of wood frogs"), /^0\.4$/);
  await screenshot(page, "board");

  await page.getByRole("button", { name: "Share", exact: true }).click();
  await page.getByRole("button", { name: "Create link" }).click();
  const link = await page.getByRole("figure", { name: "the link" }).innerText();
  await screenshot(page, "board-share");

  const guest = await visit(t, qis, link.trim());
  const dots = panel(guest, "Where").locator("circle");
  await dots.first().waitFor();
  assert.equal(await dots.count(), 40);
  assert.equal(new Set(await dots.evaluateAll((all) => all.map((dot) => dot.getAttribute("fill")))).size, 2);
  assert.deepEqual(await panel(guest, "Where").getByRole("listitem").allInnerTexts(), ["green frog", "wood frog"]);
  assert.equal(await guest.getByRole("button", { name: /Edit|Add|Remove|Share/ }).count(), 0);
  let reloaded = false;
  guest.on("load", () => {
    reloaded = true;
  });
  qis.alter("INSERT INTO frog (species, latitude, longitude) VALUES ('wood frog', 45.5, -71)", "survey");
  await dots.nth(40).waitFor();
  await shows(panel(guest, "Sightings"), /^41$/);
  assert(!reloaded);
  await screenshot(guest, "board-shared");

  await page.getByRole("button", { name: "Revoke link" }).click();
  await shows(guest, "This link does not work");
  assert.equal(await dots.count(), 0);

  await page.goto("/console/boards/queries?query=survey_frog");
  await shows(page, "When there are 100 more rows");
  await shows(page, "After 2099-10-31");
  await page.getByRole("button", { name: "Pause" }).click();
  await page.getByRole("button", { name: "Resume" }).waitFor();
  await screenshot(page, "continual-queries");
  await page.getByRole("button", { name: "Edit" }).click();
  await page.getByLabel("Run it").selectOption({ label: "Every weekday at a set time" });
  await page.getByLabel("At", { exact: true }).fill("06:30");
  await page.getByRole("button", { name: "Save and run" }).click();
  await shows(page, "Every weekday at 06:30");
  await shows(page, "After 2099-10-31");
});

test("behind a login a link needs none, text stays text, and a table sorts and downloads inertly", async (t) => {
  const qis = await startWith(t, {
    "note.csv": "n,text\n2,=1+1\n10,<img src=x>\n",
    "qis.yaml": `
      sources: {lab: {url: note.csv}}
      roles: {reader: {features: [continual, boards, sharing], tables: {lab.note: {}}}}
      auth: {keys: [{key: reader-key-0123456789abcdef, role: reader}]}`,
  });
  const login = { Authorization: "Bearer reader-key-0123456789abcdef" };
  await qis.ask(`mutation { qisSaveContinualQuery(name: "notes", graphql: "{ lab_note { n text } }", trigger: "daily") { name } }`, login);
  const panels = `[{name: "Notes", kind: TABLE, query: "notes"}, {name: "Bars", kind: BAR, query: "notes", x: "text", y: "n", split: "text"}]`;
  const saved = await qis.ask<{ board: { id: string } }>(
    `mutation { board: qisSaveBoard(title: "Notes", panels: ${panels}) { id } }`,
    login,
  );
  const shared = await qis.ask<{ board: { token: string } }>(`mutation { board: qisShareBoard(id: "${saved.board.id}") { token } }`, login);

  const guest = await visit(t, qis, `/console/shared#${shared.board.token}`);
  await shows(panel(guest, "Bars"), "<img src=x>");
  const heading = guest.getByRole("button", { name: "n", exact: true });
  await heading.press("Enter");
  await heading.press("Enter");
  const downloading = guest.waitForEvent("download");
  await guest.getByRole("button", { name: "Download CSV" }).click();
  assert.equal(readFileSync(await (await downloading).path(), "utf8"), "\ufeffn,text\n10,<img src=x>\n2,'=1+1\n");

  await qis.ask(`mutation { qisRevokeBoard(id: "${saved.board.id}") { id } }`, login);
  await shows(guest, "This link does not work");
  await guest.reload();
  await shows(guest, "This link does not work");
});
