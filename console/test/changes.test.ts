import assert from "node:assert/strict";
import { test } from "node:test";
import { screenshot, shows, startDemo, visit } from "./harness";

test("a split column is seen, restored, and its query is whole again", async (t) => {
  const qis = await startDemo(t);
  const call = async () =>
    (await fetch(`${qis.origin}/operations/receptorsOfNeuron`, { headers: { "apollographql-client-name": "atlas" } })).json();
  const whole = await call();
  const locations = () => qis.ask("{ pharm_receptor { location } }");
  const allLocations = await locations();
  const page = await visit(t, qis, "/console");
  await shows(page, "Nothing waits for you");
  await screenshot(page, "overview-calm");

  qis.alter(`
    ALTER TABLE receptor ADD COLUMN chromosome TEXT;
    ALTER TABLE receptor ADD COLUMN band TEXT;
    UPDATE receptor SET chromosome = CAST(CAST(location AS INTEGER) AS TEXT);
    UPDATE receptor SET band = substr(location, length(chromosome) + 1);
    UPDATE receptor SET chromosome = location, band = NULL WHERE rowid = (SELECT max(rowid) FROM receptor WHERE location IS NOT NULL);
    ALTER TABLE receptor DROP COLUMN location`);
  await shows(page.getByRole("row", { name: "receptorsOfNeuron" }), "Partial");
  assert.equal((await call()).extensions.notices[0].code, "ELEMENT_REMOVED");
  await page.reload();
  await shows(page.getByRole("region", { name: "Deprecated fields still in use" }), "atlas");
  await screenshot(page, "overview");

  await page.getByRole("link", { name: "pharm.receptor.location" }).click();
  const affected = page.getByRole("table", { name: "Affected queries" });
  await shows(affected.getByRole("row", { name: "receptorsOfNeuron" }), "Partial");
  await shows(affected.getByRole("row", { name: "receptorsAt" }), "Broken");
  await shows(page.getByRole("region", { name: "Affected clients" }), "atlas");

  await page.getByRole("textbox", { name: "Expression" }).fill("chromosome || bnad");
  await shows(page.getByRole("alert"), "bnad");
  assert(await page.getByRole("button", { name: "Restore field" }).isDisabled());
  await page.getByRole("textbox", { name: "Expression" }).fill("");
  await page.getByRole("button", { name: "Join them with spaces" }).click();
  await shows(page.getByRole("table", { name: "Preview" }), "11 q23");
  await page.getByRole("textbox", { name: "Expression" }).fill("");
  await page.getByRole("button", { name: "Join them as one word" }).click();
  await shows(page.getByRole("table", { name: "Preview" }), "11q23");
  await screenshot(page, "changes");
  await page.getByRole("button", { name: "Restore field" }).click();

  await shows(affected.getByRole("row", { name: "receptorsOfNeuron" }), "Repaired");
  await shows(page, "It is restored");
  assert.deepEqual(await call(), whole);
  assert.deepEqual(await locations(), allLocations, "a row with only one part keeps that");

  await page.getByRole("link", { name: "Compare versions" }).click();
  await page.getByRole("cell", { name: "− location" }).waitFor();
  await page.getByRole("cell", { name: "+ band" }).waitFor();
  await screenshot(page, "versions");
  await page.getByRole("link", { name: "History" }).click();
  await shows(page.getByRole("table", { name: "History" }), "pharm.receptor.location");
  await screenshot(page, "history");
});

test("a rename is confirmed, and a column in use is retired only on a second word", async (t) => {
  const qis = await startDemo(t);
  qis.alter("ALTER TABLE receptor RENAME COLUMN transmitter TO ligand; ALTER TABLE receptor DROP COLUMN location");
  await qis.ask(`mutation { qisCapture(source: "pharm") { version } }`);
  const page = await visit(t, qis, "/console/changes?source=pharm&element=receptor.transmitter");
  await page.getByRole("button", { name: "Confirm rename to receptor.ligand" }).waitFor();
  await screenshot(page, "rename");
  await page.getByRole("button", { name: "Confirm rename to receptor.ligand" }).click();
  await shows(page.getByRole("row", { name: "neuronsSensing" }), "Repaired");

  await page.getByRole("navigation", { name: "Need a decision" }).getByRole("link", { name: "receptor.location" }).click();
  await page.getByRole("button", { name: "It is gone" }).click();
  await page.getByRole("button", { name: "Retire…" }).click();
  await page.getByRole("button", { name: "Retire", exact: true }).click();
  await shows(page.getByRole("dialog"), "stored query receptorsAt");
  await screenshot(page, "retire");
  await page.getByRole("button", { name: "Retire anyway" }).click();
  await shows(page, "It has been retired");
  assert.equal(await page.getByRole("navigation", { name: "Need a decision" }).count(), 0);
});
