import assert from "node:assert/strict";
import { test } from "node:test";
import { open, screenshot, startDemo, visit } from "./harness";
import { keyboardFaults } from "./keyboard";

test("on each screen, Tab reaches every control, and each has a name", async (t) => {
  const qis = await startDemo(t);
  qis.alter("ALTER TABLE receptor DROP COLUMN location");
  const { board } = await qis.ask<{ board: { id: string } }>(`mutation {
    qisCapture(source: "pharm") { version }
    qisRegisterOperation(id: "frogs", graphql: "query Frogs($most: Int = 5) { survey_frog(limit: $most) { species } }") { id }
    qisSaveContinualQuery(name: "frogs", graphql: "{ survey_frog { species calling } }", trigger: "daily") { name }
    board: qisSaveBoard(title: "Frogs", panels: [{name: "calls", kind: BAR, query: "frogs", x: "species", y: "calling"}]) { id }
  }`);
  /** Each screen's address, and the button that opens its dialog. */
  const screens: Record<string, [string, string?]> = {
    overview: ["overview"],
    federation: ["sources", "Add source"],
    table: ["sources?source=pharm&table=receptor&tab=relations", "Add link"],
    column: ["sources?source=pharm&table=receptor&column=name"],
    service: ["sources?source=studies&tab=plan"],
    change: ["changes?source=pharm&element=receptor.location"],
    comparison: ["changes?tab=compare&source=pharm"],
    query: ["queries?query=receptorsAt&tab=history"],
    view: ["queries?view=genes&tab=definition"],
    operation: ["queries?operation=frogs&tab=call"],
    designer: ["queries/design?table=cells.neuron"],
    data: ["data"],
    concept: ["concepts?concept=NEURO:0026"],
    vocabularies: ["concepts?tab=vocabularies"],
    boards: ["boards"],
    board: [`boards?board=${board.id}`, "Add panel"],
    continual: ["boards/queries", "New query"],
    roles: ["roles", "New role…"],
    keys: ["roles?tab=keys", "New key…"],
    login: ["login"],
  };
  const page = await visit(t, qis, "/console");
  const faults: string[] = [];
  const check = async (name: string) => {
    await page.waitForFunction(() => document.querySelector("h1") && !document.querySelector(".loading"));
    faults.push(...(await keyboardFaults(page)).map((fault) => `${name}: ${fault}`));
    await screenshot(page, `screen-${name}`);
  };
  await page.getByRole("heading", { name: "Overview" }).waitFor();
  for (const [name, [address, opener]] of Object.entries(screens)) {
    await open(page, address);
    await check(name);
    if (!opener) continue;
    await page.getByRole("button", { name: opener }).first().press("Enter");
    await check(`${name}-dialog`);
    await page.keyboard.press("Escape");
  }
  assert.deepEqual(faults, []);

  await page.locator("form").evaluate((form) => form.append(Object.assign(document.createElement("button"), { tabIndex: -1 })));
  assert.equal((await keyboardFaults(page)).length, 2, "the check finds a control that fails it");
});
