// Saved work that several people, or several tabs, have a hand in.
import assert from "node:assert/strict";
import { createHmac } from "node:crypto";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { test } from "node:test";
import type { Page } from "playwright-core";
import { enter, rowsOf, save, tabTo } from "./designing";
import { screenshot, shows, startWith, visit } from "./harness";

const keyOf = (name: string) => `${name}-key-0123456789abcdef`;
const as = (name: string) => ({ Authorization: `Bearer ${keyOf(name)}` });
const frogs = (count: number) =>
  `id,pond,species,mass\n${Array.from({ length: count }, (_, i) => `${i},pond ${i % 3},${i % 2 ? "wood" : "green"},${10 + (i % 6)}\n`).join("")}`;

const ponds = {
  "frog.csv": frogs(144),
  "qis.yaml": `
sources: {lab: {url: frog.csv, keys: {frog: [id]}}}
roles: {watcher: {features: [continual, boards, webhooks], tables: {lab.frog: {}}}}
webhook_hosts: [127.0.0.1]
auth:
  keys:
    - {name: root, key: ${keyOf("root")}, role: admin}
    - {name: ann, key: ${keyOf("ann")}, role: curator}
    - {name: bob, key: ${keyOf("bob")}, role: watcher}
`,
};

const button = (page: Page, name: string) => page.getByRole("button", { name, exact: true });
const panel = (page: Page, name: string) => page.getByRole("main").getByRole("region", { name, exact: true });

test("colleagues", async (t) => {
  const qis = await startWith(t, ponds);
  const signedIn = async (name: string) => {
    const page = await visit(t, qis, "/console", /401/);
    await page.locator("input[type=password]").fill(keyOf(name));
    await page.keyboard.press("Enter");
    await page.getByRole("link", { name: "Boards" }).waitFor();
    return page;
  };
  const [root, bob] = [await signedIn("root"), await signedIn("bob")];
  const annSaves = (more: string) => qis.ask(`mutation { qisSaveQuery(name: "heavy", ${more}) { name } }`, as("ann"));
  const heavy = (limit: number) => `sql: "SELECT frog.id\\nFROM lab.frog\\nLIMIT ${limit}"`;
  const countOf = async (name: string) => (await rowsOf(qis, name, "", as("ann"))).length;

  await t.test("a save that would replace a revision made meanwhile says so first, even at a double click", async () => {
    await annSaves(`${heavy(1)}, author: "ann"`);
    await root.goto("/console/queries/design?query=heavy");
    await root.getByLabel("Most rows").fill("3");
    await button(root, "Save…").click();
    await root.getByLabel("Description").fill("Three frogs");
    await annSaves(`${heavy(2)}, cache: "5m"`);
    await button(root, "Save").dblclick();
    await shows(root, "It has been revised since you began, by key:ann.");
    await screenshot(root, "save-conflict");
    assert.equal(await countOf("heavy"), 2);
    await button(root, "Replace").click();
    await root.waitForURL(/tab=call/);
    assert.equal(await countOf("heavy"), 3);
  });

  await t.test("the history shows who changed what, and restores a revision by keyboard", async () => {
    await enter(root, root.getByRole("link", { name: "History" }));
    const third = root.getByRole("region", { name: "Revision 3" });
    await shows(third, "key:root");
    assert.deepEqual(await third.locator("del").allInnerTexts(), ["LIMIT 2", "5m0s"]);
    assert.deepEqual(await third.locator("ins").allInnerTexts(), ["LIMIT 3", "Three frogs"]);
    await screenshot(root, "query-history");
    await enter(root, root.getByRole("region", { name: "Revision 2" }).getByRole("button", { name: "Restore…" }));
    await enter(root, button(root, "Restore"));
    await root.getByRole("region", { name: "Revision 4" }).waitFor();
    await shows(root, "Cached for 5m");
    assert.equal(await countOf("heavy"), 2);
  });

  await t.test("work on a query that is deleted can be saved as a copy, also after a reload", async () => {
    await root.goto("/console/queries/design?query=heavy");
    await root.getByLabel("Most rows").fill("5");
    await qis.ask(`mutation { qisDeleteQuery(name: "heavy") { name } }`, as("ann"));
    await button(root, "Save…").click();
    await button(root, "Save").click();
    await shows(root, "Someone has deleted it since you began.");
    await root.reload();
    await shows(root, "Someone has deleted heavy.");
    assert.equal(await countOf(await save(root)), 5);
  });

  await t.test("a role downloads all its rows", async () => {
    await bob.goto("/console/data");
    const downloading = bob.waitForEvent("download");
    await enter(bob, button(bob, "Download CSV"));
    assert.equal(readFileSync(await (await downloading).path(), "utf8"), `\ufeff${frogs(144)}`);
  });

  await t.test("a webhook that is set up in the console gets a signed post of the one row that went", async (t) => {
    const receiver = createServer().listen(0, "127.0.0.1");
    t.after(() => receiver.close().closeAllConnections());
    await once(receiver, "listening");
    // Someone else has the name already.
    await qis.ask(
      `mutation { qisSaveContinualQuery(name: "frogs", graphql: "{ lab_frog { id } }", trigger: "daily") { name } }`,
      as("ann"),
    );
    await bob.goto("/console/boards/queries");
    await button(bob, "New query").click();
    await button(bob, "Write GraphQL").click();
    await bob.getByLabel("GraphQL").fill("{ lab_frog { id pond species mass } }");
    await button(bob, "Pick the data").click();
    await button(bob, "Write GraphQL").click();
    await bob.getByLabel("Name").fill("frogs");
    await bob.getByLabel("Tell me").selectOption("CONDITION");
    await bob.getByLabel("Tell me if").fill("count(*) < 144");
    await bob.getByText("Time zone, webhook and outages").click();
    await bob.getByLabel("Post news to").fill(`http://127.0.0.1:${(receiver.address() as AddressInfo).port}/frogs`);
    await bob.getByLabel("Signing secret").fill("s3cret");
    await button(bob, "Save and run").dblclick();
    await shows(bob, "144 rows");

    await bob.getByRole("link", { name: "Runs" }).click();
    for (const number of [2, 3]) {
      await qis.ask(`mutation { qisRunContinualQuery(name: "frogs") { name } }`, as("bob"));
      const latest = `{ qis { continualQuery(name: "frogs") { runs } } }`;
      while ((await qis.ask<{ qis: { continualQuery: { runs: number } } }>(latest, as("bob"))).qis.continualQuery.runs < number);
    }
    await shows(bob, "Runs 2–3");
    await screenshot(bob, "continual-runs");

    writeFileSync(join(qis.folder, "frog.csv"), frogs(143));
    while ((await qis.ask<{ lab_frog: unknown[] }>("{ lab_frog { id } }", as("bob"))).lab_frog.length > 143);
    const posted = once(receiver, "request");
    await button(bob, "Run now").click();
    const [request, response] = await posted;
    const body = await text(request);
    response.end();
    const signature = createHmac("sha256", "s3cret").update(`${request.headers["qis-timestamp"]}.${body}`).digest("hex");
    assert.equal(request.headers["qis-signature"], `sha256=${signature}`);
    const { message, changes } = JSON.parse(body);
    assert.equal(message, "frogs meets its condition, and has 143 rows: 0 added, 0 changed, 1 removed.");
    assert.deepEqual([changes[0].added, changes[0].removed], [[], [{ id: 143, pond: "pond 2", species: "wood", mass: 15 }]]);
  });

  await t.test("a double click makes one board, whose panels are made by keyboard", async () => {
    await bob.goto("/console/boards");
    await button(bob, "New board").click();
    await bob.getByLabel("Title").fill("Ponds");
    await button(bob, "Create").dblclick();
    await enter(bob, button(bob, "Add panel"));
    await enter(bob, button(bob, "Bar"));
    const choices = { "Data from": "frogs", Show: "The av", "Horizontal axis": "pond", "Vertical axis": "mass", "Split by": "species" };
    for (const [label, option] of Object.entries(choices)) {
      await tabTo(bob, bob.getByLabel(label, { exact: true }));
      await bob.keyboard.type(option);
    }
    await enter(bob, button(bob, "Add to board"));
    const chart = panel(bob, "Average of mass by pond");
    await bob.getByRole("dialog").waitFor({ state: "detached" });
    await chart.locator("[aria-label=bar] rect").nth(5).waitFor();
    // A chart may be drawn again at any time, so its bars are found and measured in one step.
    const lefts = await chart.evaluate((card) =>
      [...card.querySelectorAll("[aria-label=bar] rect")].map((bar) => bar.getBoundingClientRect().left),
    );
    assert.equal(new Set(lefts).size, 6, "bars of averages stand side by side");
    assert.equal((await qis.ask<{ qis: { boards: unknown[] } }>("{ qis { boards { id } } }", as("bob"))).qis.boards.length, 1);
  });

  await t.test("two edits of one panel conflict, and an edit of another does not", async () => {
    await root.goto(bob.url());
    for (const page of [bob, root]) await button(page, "Edit").click();
    await root.getByLabel("Title").fill("By root");
    await button(root, "Save").click();
    await panel(root, "By root").waitFor();
    await bob.getByLabel("Title").fill("By bob");
    await button(bob, "Save").click();
    await shows(bob, "Someone has changed this panel since you began.");

    await button(root, "Add panel").click();
    await button(root, "Figure").click();
    await root.getByLabel("Data from").selectOption({ label: "A formula over other figures" });
    await root.getByLabel("Formula", { exact: true }).fill("1/2 * 2469135780246913578");
    await root.getByLabel("Title").fill("Long");
    await button(root, "Add to board").click();
    await bob.getByRole("region", { name: "Long", includeHidden: true }).waitFor({ state: "attached" });
    await button(bob, "Replace").click();
    await panel(root, "By bob").waitFor();

    await root.setViewportSize({ width: 390, height: 800 });
    const figure = panel(root, "Long").getByText("1,234,567,890,123,456,789");
    const fits = (p: HTMLElement) => p.scrollWidth <= p.clientWidth && p.clientHeight < 2 * Number.parseFloat(getComputedStyle(p).fontSize);
    assert(await figure.evaluate(fits), "a long figure takes one line");
    await root.setViewportSize({ width: 1366, height: 768 });
  });

  await t.test("an admin's new schedule leaves a query its owner's, whose own edit then conflicts", async () => {
    await bob.goto("/console/boards/queries");
    await button(bob, "Edit").click();
    await root.goto("/console/boards/queries");
    await root.getByRole("link", { name: /key:bob/ }).click();
    await shows(root, "When count(*) < 144");
    await button(root, "Edit").click();
    await root.getByLabel("Run it").selectOption({ label: "Once a week" });
    await button(root, "Save and run").click();
    await shows(root.getByRole("link", { name: /key:bob/ }), "Once a week");
    await button(bob, "Save and run").click();
    await shows(bob, "Someone has changed this query since you began.");
    const contents = await qis.ask("{ qis { boards { contents { error } } } }", as("bob"));
    assert.deepEqual(contents, { qis: { boards: [{ contents: [{ error: null }, { error: null }] }] } });
  });

  await t.test("an edit outlasts the deletion of its continual query, and is saved as a new one", async () => {
    await bob.getByLabel("Tell me if").fill("count(*) < 7");
    await bob.getByText("Time zone, webhook and outages").click();
    await bob.getByLabel("Post news to").fill("");
    await qis.ask(`mutation { qisDeleteContinualQuery(name: "frogs") }`, as("bob"));
    await button(bob, "Replace and run").click();
    await shows(bob, "Someone has deleted this query since you began.");
    await shows(bob, "No continual queries yet");
    await button(bob, "Save as a new query").click();
    await shows(bob, "When count(*) < 7");
  });
});
