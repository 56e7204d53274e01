import assert from "node:assert/strict";
import { test } from "node:test";
import { type Qis, screenshot, shows, startDemo, visit } from "./harness";

async function mappedValues(qis: Qis, element: string): Promise<Record<string, string>> {
  type Mappings = { qis: { mappings: { value: string; concept: { label: string } }[] } };
  const { mappings } = (await qis.ask<Mappings>(`{ qis { mappings(element: "${element}") { value concept { label } } } }`)).qis;
  return Object.fromEntries(mappings.map(({ value, concept }) => [value, concept.label]));
}

test("a concept is found, placed in its hierarchy, and followed to its rows", async (t) => {
  const page = await visit(t, await startDemo(t), "/console/concepts");
  await page.getByRole("searchbox").fill("monoam");
  await page.getByRole("link", { name: "NEURO:0025" }).click();
  await shows(page.getByRole("definition"), "dopamine");
  await page.getByRole("searchbox").fill("");
  await page.getByRole("treeitem", { name: "monoamine", selected: true }).waitFor();
  await page.getByRole("treeitem", { name: "serotonin" }).waitFor();

  await page
    .getByRole("region", { name: "pharm.receptor" })
    .getByRole("link", { name: /Show \d+ rows/ })
    .click();
  await page.reload();
  const rows = page.getByRole("table", { name: "pharm.receptor" });
  await shows(rows, "serotonin");
  assert.doesNotMatch(await rows.innerText(), /glutamate/);
  await screenshot(page, "concept");

  await page.getByRole("link", { name: "pharm.receptor.transmitter" }).first().click();
  await shows(page.getByRole("table", { name: "Mappings" }), "From qis.yaml");
  await page.goto("/console/concepts?concept=NO:1");
  await shows(page, "No loaded vocabulary has the concept NO:1");
});

test("proposals are reviewed, and mappings are edited beside their column", async (t) => {
  const qis = await startDemo(t);
  const page = await visit(t, qis, "/console/concepts?tab=proposals");
  await shows(page, "No proposal waits for review");
  await page.getByRole("button", { name: "Propose mappings" }).click();
  const mitral = page.getByRole("row", { name: "“Mitral cell”" });
  await mitral.waitFor();
  await screenshot(page, "proposals");
  await mitral.getByRole("button", { name: "Reject" }).click();
  await mitral.waitFor({ state: "detached" });
  const before = Object.keys(await mappedValues(qis, "cells.neuron.name")).length;
  await page.getByLabel("Tick all that have no rival").check();
  await page.getByRole("button", { name: /Accept \d+ ticked/ }).click();
  await shows(page, "Accepted.");
  const accepted = await mappedValues(qis, "cells.neuron.name");
  assert(Object.keys(accepted).length > before && !("Mitral cell" in accepted));

  await page.goto("/console/sources?source=cells&table=neuron&column=name");
  await page.getByRole("button", { name: "Map its values" }).click();
  await page.getByRole("button", { name: "Map Mitral cell" }).click();
  await page.getByRole("button", { name: "Map", exact: true }).first().waitFor();
  await screenshot(page, "mapping");
  await page.getByRole("button", { name: "Map", exact: true }).first().click();
  await shows(page.getByRole("table", { name: "Mappings" }), "“Mitral cell”");
  assert.equal((await mappedValues(qis, "cells.neuron.name"))["Mitral cell"], "mitral cell");
  await page.getByRole("button", { name: "Remove the mapping of Mitral cell" }).click();

  await page.getByRole("button", { name: "Map Mitral cell" }).click();
  await page.getByRole("searchbox", { name: "Search by name" }).fill("NEURO:0002");
  await page
    .getByRole("row", { name: /^neuron NEURO:0002/ })
    .getByRole("button", { name: "Add under it" })
    .click();
  await shows(page.getByRole("table", { name: "Mappings" }), "“Mitral cell”");
  assert.equal((await mappedValues(qis, "cells.neuron.name"))["Mitral cell"], "Mitral cell");
});

test("a vocabulary is loaded from a file, and a bad one is refused", async (t) => {
  const page = await visit(t, await startDemo(t), "/console/concepts?tab=vocabularies");
  const load = async (text: string) => {
    await page.getByLabel("File", { exact: true }).setInputFiles({ name: "pond.obo", mimeType: "text/plain", buffer: Buffer.from(text) });
    await page.getByRole("button", { name: "Load", exact: true }).click();
  };
  await page.getByRole("button", { name: "Load a vocabulary…" }).click();
  await page.getByLabel("Name").fill("pond");
  await load("no vocabulary at all");
  await page.getByRole("dialog").getByRole("alert").waitFor();
  await load("format-version: 1.2\n\n[Term]\nid: POND:1\nname: frog\n");
  await shows(page.getByRole("region", { name: "pond" }), "1 concept");
  await screenshot(page, "vocabularies");
});
