import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import type { Page } from "playwright-core";
import { newTab, screenshot, shows, startDemo, startWith, tabTo, visit } from "./harness";

/** The words of titles that a phone's screen breaks across lines, and how far the page is wider than that screen. */
async function faultsOnAPhone(page: Page): Promise<string[]> {
  await page.setViewportSize({ width: 390, height: 800 });
  const faults = await page.evaluate(() => {
    const found: string[] = [];
    for (const title of document.querySelectorAll("h1, h2, h3, tbody th")) {
      const texts = document.createTreeWalker(title, NodeFilter.SHOW_TEXT);
      for (let text = texts.nextNode(); text; text = texts.nextNode()) {
        for (const word of (text.textContent ?? "").matchAll(/\w+/g)) {
          const range = new Range();
          range.setStart(text, word.index);
          range.setEnd(text, word.index + word[0].length);
          if (range.getClientRects().length > 1) found.push(word[0]);
        }
      }
    }
    const main = document.querySelector("main") as HTMLElement;
    return main.scrollWidth > main.clientWidth ? [...found, `${main.scrollWidth} px wide`] : found;
  });
  await page.setViewportSize({ width: 1366, height: 768 });
  return faults;
}

test("a curator's day in the demo", async (t) => {
  const qis = await startDemo(t);
  const page = await visit(t, qis, "/console/sources?source=pharm&tab=notes");
  const dialog = page.getByRole("dialog");
  const button = (name: string) => page.getByRole("button", { name, exact: true });
  const look = async (name: string) => {
    await screenshot(page, name);
    assert.deepEqual(await faultsOnAPhone(page), [], name);
  };

  await t.test("a note is saved once, and only the one that was seen is edited or removed", async () => {
    type Notes = { qis: { source: { annotations: { id: string; text: string }[] } } };
    const notes = async () =>
      (await qis.ask<Notes>(`{ qis { source(name: "pharm") { annotations { id text } } } }`)).qis.source.annotations;
    const texts = async () => (await notes()).map(({ text }) => text);
    for (const text of ["one", "two", "three"]) {
      await button("Add note").click();
      await page.getByLabel("Text").fill(text);
      if (text === "one") await button("Save note").dblclick();
      else await button("Save note").evaluate((save: HTMLElement) => [save.click(), save.click()]);
      await shows(page.getByRole("article"), text);
    }
    assert.deepEqual(await texts(), ["one", "two", "three"]);
    const [one, , three] = await notes();

    await button("Remove note").nth(1).click();
    await qis.ask(`mutation { qisRemoveAnnotation(source: "pharm", noteId: "${one?.id}") { version } }`);
    await button("Remove").click();
    await dialog.waitFor({ state: "detached" });
    assert.deepEqual(await texts(), ["three"]);

    await button("Edit note").click();
    await page.getByLabel("Text").fill("mine");
    await qis.ask(`mutation { qisEditAnnotation(source: "pharm", noteId: "${three?.id}", note: {text: "theirs"}) { version } }`);
    await button("Save note").click();
    await shows(page.getByRole("article", { name: "The note as it is now" }), "theirs");
    assert.deepEqual(await texts(), ["theirs"]);
    await look("note-conflict");
    await button("Save note anyway").click();
    await page.getByRole("form", { name: "Note" }).waitFor({ state: "detached" });
    assert.deepEqual(await notes(), [{ id: three?.id, text: "mine" }]);
  });

  await t.test("a change of meaning shows its evidence, and each decision is undone", async () => {
    const transmitter = async () =>
      (await qis.ask<{ pharm_receptor: { transmitter: string }[] }>("{ pharm_receptor(limit: 1) { transmitter } }")).pharm_receptor[0]
        ?.transmitter;
    qis.alter(`ALTER TABLE receptor RENAME mechanism TO swapped; ALTER TABLE receptor RENAME transmitter TO mechanism;
      ALTER TABLE receptor RENAME swapped TO transmitter`);
    assert.equal(await transmitter(), null);
    await page.goto("/console/changes?source=pharm&element=receptor.transmitter");
    await shows(page, "sampled rows");
    await shows(page.getByRole("textbox", { name: "Expression" }), "mechanism");
    await shows(page.getByRole("table", { name: "Preview" }), "acetylcholine");
    await look("meaning");
    await tabTo(button("Restore field"), "Enter");
    await tabTo(button("Undo the expression…"));
    assert.equal(await transmitter(), "acetylcholine");
    await page.keyboard.press("Enter");
    await tabTo(button("Undo"), "Enter");
    await button("Take the new values").click();
    await button("Accept it as it is").click();
    await button("Undo the acceptance…").waitFor();
    assert.equal(await transmitter(), "metabotropic");
    await look("accepted");
  });

  await t.test("a CSV is added, has versions of its own, and is linked to as a list", async () => {
    const file = join(qis.folder, "paper.csv");
    writeFileSync(file, "gene,title\nDRD1,First\nDRD1,Second\n");
    await page.getByRole("link", { name: "Sources" }).click();
    await button("Add source").click();
    await dialog.getByLabel("Name").fill("papers");
    await dialog.getByLabel("Address").fill("paper.csv");
    await dialog.getByRole("button", { name: "Add source" }).dblclick();
    const version = page.getByRole("link", { name: /^Version \d+$/ });
    await page.waitForURL(/source=papers/);
    const first = await version.innerText();
    await look("source");
    await version.click();
    await shows(page, "papers has not changed");

    await page.goto("/console/sources?source=genome&table=gene&tab=relations");
    await button("Add link").click();
    await dialog.getByLabel("Column").selectOption("symbol");
    await dialog.getByLabel("Refers to").fill("papers.paper.gene");
    await dialog.getByLabel("Field that follows it").fill("papers");
    await dialog.getByLabel("It leads to a list of rows").click();
    await dialog.getByRole("button", { name: "Add link" }).click();
    await shows(dialog.getByRole("alert"), "tick “It leads to a list of rows”");
    await look("list-link");
    await dialog.getByLabel("It leads to a list of rows").check();
    await dialog.getByRole("button", { name: "Add link" }).click();
    await shows(page.getByRole("row", { name: "papers.paper" }), "many");

    writeFileSync(file, "gene,title,year\nDRD1,First,1990\n");
    await qis.ask(`mutation { qisCapture(source: "papers") { version } }`);
    await page.goto("/console/changes?tab=compare&source=papers");
    await page.getByRole("cell", { name: "+ year" }).waitFor();
    assert.equal(await page.getByLabel("Earlier version").getByRole("option").first().innerText(), `${first} (first)`);
    await page.getByRole("columnheader", { name: first, exact: true }).waitFor();
  });

  await t.test("a service shows its types, its plans, its changes and its conflicts", async () => {
    await page.goto("/console/sources?source=studies");
    await shows(page.getByRole("table", { name: "Types" }).getByRole("row", { name: "Method" }), "methods");
    await look("service");
    await tabTo(page.getByRole("link", { name: "Plan" }), "Enter");
    await tabTo(button("Show the plan"), "Enter");
    const steps = page.getByRole("list", { name: "Plan" }).locator("strong");
    await steps.first().waitFor();
    assert.deepEqual(await steps.allInnerTexts(), ["studies", "methods"]);
    await page.getByLabel("GraphQL query").fill("{ studies { neuron { expressions { receptor { name } } } } }");
    await button("Show the plan").click();
    await shows(steps, "pharm");
    assert.equal(await steps.first().innerText(), "studies");
    await look("plan");
    await page.getByLabel("GraphQL query").fill(`mutation { qisCapture(source: "pharm") { version } }`);
    await button("Show the plan").click();
    await shows(page.getByRole("alert"), "Give one query");

    await page.getByRole("treeitem", { name: "studies.Study", exact: true }).click();
    await shows(page.getByRole("table", { name: "Members" }).getByRole("row", { name: "year" }), "Int!");
    await look("type");
    const schema = join(qis.folder, "studies.graphql");
    const dropped = readFileSync(schema, "utf8").replace("  year: Int!\n", "");
    writeFileSync(schema, dropped);
    await page.getByRole("link", { name: "studies", exact: true }).click();
    await page.getByRole("navigation", { name: "Tabs" }).getByRole("link", { name: "Changes" }).click();
    await page.getByRole("link", { name: "studies.Study.year" }).click();
    await button("It is gone").waitFor();
    assert.equal(await button("Compute it").count(), 0);

    writeFileSync(schema, dropped.replace("type Query {", "type Query {\n  methods: Int"));
    await qis.ask(`mutation { qisCapture(source: "studies") { version } }`);
    await page.goto("/console/sources?source=studies&tab=schema");
    await shows(page.getByRole("status").filter({ hasText: "in conflict" }), "Query.methods");
    await look("conflict");
  });

  await t.test("a gzipped release keeps its settings, and a local concept is renamed, moved and retired", async () => {
    const obo = "[Term]\nid: CL:0000540\nname: cell\n[Term]\nid: CL:2\nname: soma\nrelationship: part_of CL:0000540\n";
    const upload = (buffer: Buffer) => dialog.getByLabel("File", { exact: true }).setInputFiles({ name: "cl", mimeType: "", buffer });
    const card = page.getByRole("region", { name: "cl", exact: true });
    await qis.ask(`mutation { qisSaveOntology(name: "cl", text: ${JSON.stringify(obo)}) { size }
      qisCreateConcept(label: "odd cell", parents: ["NEURO:0002"]) { id } }`);
    await page.goto("/console/concepts?tab=vocabularies");
    await card.getByRole("button", { name: "Settings" }).click();
    await dialog.getByLabel("Relations").fill("part_of");
    await look("vocabulary-dialog");
    await button("Save").click();
    await shows(card, "is_a, part_of");
    await button("Load a vocabulary…").click();
    await dialog.getByLabel("Name").fill("cl");
    await upload(gzipSync(`${obo}[Term]\nid: CL:3\nname: axon\nrelationship: part_of CL:0000540\n`));
    await button("Load").click();
    await shows(card, "3 concepts");
    await look("vocabularies");

    await page.getByRole("link", { name: "Browse" }).click();
    await page.getByRole("searchbox").pressSequentially("CL_0000540");
    await page.getByRole("link", { name: "cell CL:0000540" }).click();
    await page.getByRole("definition").getByRole("link", { name: "axon" }).click();
    await page.goBack();
    await page.getByRole("heading", { name: "cell", exact: true }).waitFor();
    assert.equal(await page.getByRole("searchbox").inputValue(), "CL_0000540");

    await page.goto("/console/concepts?concept=LOCAL:0000001");
    await button("Edit…").click();
    await dialog.getByLabel("Name", { exact: true }).fill("rare cell");
    await button("Remove neuron").click();
    await dialog.getByRole("searchbox").fill("soma");
    await tabTo(button("Choose soma"));
    await look("concept-dialog");
    await page.keyboard.press("Enter");
    await tabTo(button("Save"), "Enter");
    await page.getByRole("heading", { name: "rare cell", exact: true }).waitFor();
    assert.deepEqual(await page.getByRole("definition").allInnerTexts(), ["soma"]);
    await look("local-concept");
    await button("Retire…").click();
    await dialog.getByRole("searchbox").fill("axon");
    await button("Choose axon").click();
    await button("Retire").click();
    await shows(page, "It has been retired");
    assert.deepEqual(await page.getByRole("definition").allInnerTexts(), ["axon"]);
  });
});

test("a frozen source is down, with what reads it, until it thaws", async (t) => {
  const site = await startWith(t, { "ward.csv": "name\nEast\n", "qis.yaml": "sources: {clinic: {url: ward.csv}}" }, "source-server");
  const qis = await startWith(t, {
    "qis.yaml": `
sources: {clinic: {url: "qis+${site.origin}/clinic", check_timeout: 1s}}
queries: {wards: {sql: SELECT name FROM clinic.ward}}`,
  });
  const page = await visit(t, qis, "/console/sources?source=clinic");
  await page.getByRole("link", { name: "ward" }).waitFor();
  site.freeze(true);
  await page.getByRole("button", { name: "Check for changes" }).click();
  await shows(page.getByRole("alert"), "does not answer");
  await page.getByRole("link", { name: "Notes" }).click();
  await page.getByRole("button", { name: "Add note" }).click();
  await page.getByLabel("Heading").fill("Reported");
  await page.keyboard.press("Enter");
  await shows(page.getByRole("article"), "Reported");
  await screenshot(page, "frozen");
  const overview = await newTab(page, "/console");
  await shows(overview.getByRole("row", { name: "wards" }), "Source down");
  await screenshot(overview, "frozen-overview");

  site.freeze(false);
  await Promise.all([page.getByRole("alert").waitFor({ state: "detached" }), shows(overview, "None is broken or partial")]);

  await site.stop();
  await page.getByRole("button", { name: "Add source" }).click();
  await page.getByLabel("Name").fill("shop");
  await page.getByLabel("Address").fill(`${site.origin.replace("http://", "postgres://reader@")}/shop`);
  await page.keyboard.press("Enter");
  await shows(page.getByRole("dialog"), "Nothing listens at its address");
  assert.doesNotMatch(await page.getByRole("dialog").innerText(), /dial tcp/);
  await screenshot(page, "refused");
});
