import assert from "node:assert/strict";
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import type { Page } from "playwright-core";
import { screenshot, shows, startDemo, startWith, visit } from "./harness";

async function downloaded(page: Page, button: string): Promise<string> {
  const [file] = await Promise.all([page.waitForEvent("download"), page.getByRole("button", { name: button }).click()]);
  return readFileSync(await file.path(), "utf8");
}

const markup = "<img src=x onerror=alert(1)>";

const shop = {
  "customer.csv": `customer_id,${markup}\n1,${markup}\n2,=1+1\n3,-4\n`,
  "sale.csv": "id,customer_id\n1,1\n2,2\n3,2\n",
  "qis.yaml": "sources:\n  crm: {url: customer.csv, keys: {customer: [customer_id]}}\nadded_sources: {folder: .}\n",
};

test("a source is added, linked as suggested, annotated and drawn, and its text stays text", async (t) => {
  const qis = await startWith(t, shop);
  const page = await visit(t, qis, "/console/sources");
  await page.getByRole("button", { name: "Add source" }).click();
  const dialog = page.getByRole("dialog");
  await dialog.getByLabel("Name").fill("shop");
  await dialog.getByLabel("Address").fill("sales.csv");
  await dialog.getByRole("button", { name: "Test" }).click();
  await shows(dialog.getByRole("alert"), "no such file");
  await dialog.getByLabel("Address").fill("sale.csv");
  await dialog.getByRole("button", { name: "Test" }).click();
  await shows(dialog, "Found 1 table");
  await screenshot(page, "add-source");
  await dialog.getByRole("button", { name: "Add source" }).click();

  await page.waitForURL(/source=shop/);
  await page.getByRole("link", { name: "Suggested links" }).click();
  await page.getByRole("row", { name: "shop.sale.customer_id" }).getByRole("button").click();
  await screenshot(page, "link");
  await dialog.getByRole("button", { name: "Add link" }).click();
  await shows(page, "No links to suggest");
  assert.deepEqual(await qis.ask("{ shop_sale(limit: 1) { customer { customer_id } } }"), {
    shop_sale: [{ customer: { customer_id: 1 } }],
  });

  await page.goto("/console/sources?source=crm&table=customer&tab=rows");
  await page.getByRole("cell", { name: markup }).waitFor();
  assert.match(await downloaded(page, "Download CSV"), /\n2,'=1\+1\n3,-4\n$/);
  await page.getByRole("link", { name: "Diagram" }).click();
  const picture = await downloaded(page, "Export SVG");
  assert.match(picture, /^<svg.*sale/s);
  assert.match(picture, /&lt;img/);

  await page.getByRole("treeitem", { name: `crm.customer.${markup}` }).click();
  await page.getByRole("button", { name: "Add note" }).click();
  await page.getByLabel("Text").fill(`Not ${markup}`);
  await page.getByRole("button", { name: "Save note" }).click();
  await page.getByRole("button", { name: "Edit note" }).click();
  await page.getByLabel("Heading").fill("Careful");
  await page.getByRole("button", { name: "Save note" }).click();
  await shows(page.getByRole("article"), "Careful");
  await page.reload();
  await shows(page.getByRole("article"), `Not ${markup}`);
  await screenshot(page, "column");
  assert.equal(await page.locator("main img").count(), 0);
});

test("the tree is searched and walked by keyboard", async (t) => {
  const page = await visit(t, await startDemo(t), "/console/sources");
  await page.getByRole("button", { name: "Export SVG" }).waitFor();
  await screenshot(page, "sources");
  // Each letter makes a new tree a moment later, which would take the focus away.
  await page.getByRole("searchbox").fill("transmit");
  await page.getByRole("treeitem", { name: "pharm.receptor.transmitter" }).waitFor();
  for (const key of ["Tab", "End", "Enter"]) await page.keyboard.press(key);
  await page.waitForURL(/table=receptor&column=transmitter/);
  await page.getByRole("table", { name: "Mappings" }).waitFor();
  await screenshot(page, "column-mapped");
  for (const key of ["ArrowLeft", "Enter"]) await page.keyboard.press(key);
  await page.getByRole("table", { name: "Columns" }).waitFor();
  await screenshot(page, "table");
});

test("a large schema is drawn around one table", async (t) => {
  const qis = await startDemo(t);
  const tables = Array.from(
    { length: 300 },
    (_, i) => `CREATE TABLE t${i + 1} (id INTEGER PRIMARY KEY, up INTEGER REFERENCES t${i >> 2});`,
  );
  qis.alter(`CREATE TABLE t0 (id INTEGER PRIMARY KEY); ${tables.join("")}`);
  await qis.ask(`mutation { qisCapture(source: "pharm") { version } }`);
  const page = await visit(t, qis, "/console/sources");
  await shows(page, "too many to read at once");
  await page.goto("/console/sources?source=pharm&table=t7&tab=diagram");
  const drawn = (await downloaded(page, "Export SVG")).match(/(?<=>pharm\.)t\d+(?=<)/g);
  assert.deepEqual([...new Set(drawn)].sort(), ["t1", "t29", "t30", "t31", "t32", "t7"]);
  await screenshot(page, "neighbourhood");
});

test("a source that is down shows as an error, or as a notice where others still answer", async (t) => {
  const qis = await startDemo(t);
  rmSync(join(qis.folder, "pharm.db"));
  const page = await visit(t, qis, "/console");
  await shows(page.getByRole("row", { name: "pharm" }), "Down");
  await screenshot(page, "down");
  await page.goto("/console/queries?view=genes&tab=rows");
  await shows(page, "Partial result.");
  await shows(page.getByRole("table", { name: "genes" }), "DRD1");
  await screenshot(page, "partial");
  await page.goto("/console/queries?query=receptorsAt");
  await page.getByRole("alert").getByRole("button", { name: "Try again" }).waitFor();
  await page.goto("/console/concepts?concept=NEURO:0026&rows=cells.neuron");
  await shows(page.getByRole("table", { name: "cells.neuron" }), "dopamine");
});
