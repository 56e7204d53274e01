import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import { test } from "node:test";
import { rowsOf, save, tick } from "./designing";
import { screenshot, shows, startDemo, startWith, visit } from "./harness";

test("a query across two sources is made by clicks alone, saved, and answers at its route", async (t) => {
  const qis = await startDemo(t);
  const page = await visit(t, qis, "/console");
  await page.getByRole("link", { name: "Queries", exact: true }).click();
  await page.getByRole("table", { name: "neuronsSensing" }).waitFor();
  await screenshot(page, "queries");
  await page.getByRole("link", { name: "New query" }).click();
  await shows(page, "Tick columns in the tree");
  await screenshot(page, "designer-empty");

  await tick(page, "cells.neuron", "name");
  await tick(page, "pharm.receptor", "name");
  await tick(page, "pharm.receptor", "transmitter");
  await shows(page.getByRole("region", { name: "From" }), "cells.expression");
  await page.getByRole("button", { name: "Add condition" }).click();
  const condition = page.getByRole("group", { name: "Condition 1" });
  await condition.getByLabel("Column").selectOption("receptor.transmitter");
  assert(await page.getByRole("button", { name: "Save…" }).isDisabled());
  await condition.getByLabel("Parameter").check();
  await shows(page, "Give a value for :transmitter");
  await page.getByRole("button", { name: "Add sorting" }).click();
  await page.getByRole("button", { name: "Add sorting" }).click();
  await page.getByRole("group", { name: "Sort key 2" }).getByLabel("Direction").selectOption("descending");

  assert.equal(await save(page), "neuronWithReceptor");
  const rows = await rowsOf(qis, "neuronWithReceptor", "?transmitter=dopamine");
  const expected = await rowsOf(qis, "neuronsSensing", "?transmitter=dopamine");
  const order = (a: unknown, b: unknown) => Number(String(a) > String(b)) - Number(String(a) < String(b));
  expected.sort((a, b) => order(a.neuron, b.neuron) || order(b.receptor, a.receptor));
  assert(expected.length > 2);
  assert.deepEqual(
    rows,
    expected.map(({ neuron, receptor }) => ({ name: neuron, receptor_name: receptor, transmitter: "dopamine" })),
  );

  await shows(page, "Give a value for :transmitter to see the call");
  await page.getByLabel(":transmitter").fill("dopamine");
  const snippet = page.getByRole("figure").locator("pre");
  assert.deepEqual(JSON.parse(execSync(`${await snippet.innerText()} -s`, { encoding: "utf8" })).data.neuronWithReceptor, rows);
  await page.getByRole("button", { name: "JavaScript" }).click();
  const script = `const console = { log: (rows) => process.stdout.write(JSON.stringify(rows)) };\n${await snippet.innerText()}`;
  assert.deepEqual(JSON.parse(execSync("node --input-type=module", { input: script, encoding: "utf8" })), rows);
  await screenshot(page, "snippet");

  await page.getByRole("link", { name: "Edit" }).click();
  await page.getByLabel(":transmitter").fill("GABA");
  await shows(page.getByRole("table"), "GABA");
  await screenshot(page, "designer");
  await page.getByRole("button", { name: "Save…" }).click();
  await page.getByLabel("Make “GABA” its default").check();
  await screenshot(page, "save");
  await page.getByRole("button", { name: "Save", exact: true }).click();
  await page.waitForURL(/tab=call/);
  assert.equal((await rowsOf(qis, "neuronWithReceptor"))[0]?.transmitter, "GABA");
});

const travel = {
  "city.csv": "id,name\n1,Oslo\n2,Lima\n3,100% Pune\n4,Xi'an\n",
  "trip.csv": "id,src,dst,unit cost\n1,1,2,10\n2,2,3,20\n3,3,1,30\n",
  "note.csv": "code,order\n1,cold\nx,none\n",
  "lone.csv": "name,size\nLima,10\nRome,3\n",
  "qis.yaml": `
sources:
  a: {url: city.csv, keys: {city: [id]}}
  b: {url: trip.csv, keys: {trip: [id]}}
  c: {url: note.csv}
  d: {url: lone.csv}
links:
  - {from: b.trip.src, to: a.city.id, name: origin}
  - {from: b.trip.dst, to: a.city.id, name: destination}
  - {from: c.note.code, to: a.city.id, name: city, cast: text}
`,
};

test("a table joins twice by two relations, by text, or by columns that the user chooses", async (t) => {
  const qis = await startWith(t, travel);
  const page = await visit(t, qis, "/console/queries/design");
  await tick(page, "b.trip", "unit cost");
  await tick(page, "b.trip", "origin", "name");
  await tick(page, "b.trip", "destination", "name");
  await tick(page, "c.note", "order");
  await page.getByLabel("Rows kept in the join of note").selectOption("LEFT");
  await tick(page, "d.lone", "size");
  await shows(page, "Choose how lone joins the other tables");
  await page.getByRole("button", { name: "Choose how it joins…" }).click();
  await page.getByLabel("Column that it equals").selectOption("destination.name");
  await screenshot(page, "join");
  await page.getByRole("button", { name: "Join", exact: true }).click();
  const name = await save(page);
  assert.deepEqual(await rowsOf(qis, name), [{ unit_cost: 10, name: "Oslo", destination_name: "Lima", order: "cold", size: 10 }]);

  await page.getByRole("link", { name: "Edit" }).click();
  await page.getByRole("button", { name: "Remove lone.size" }).click();
  await shows(page.getByRole("region", { name: "Result" }), "3 rows");
  await page.reload();
  await shows(page.getByRole("region", { name: "Result" }), "3 rows");
  await page.getByRole("button", { name: "Save…" }).click();
  await page.getByRole("button", { name: "Save", exact: true }).click();
  await shows(page.getByRole("alert"), "size");
  await page.getByRole("button", { name: "Save anyway" }).click();
  await page.waitForURL(/tab=call/);
  assert.equal((await rowsOf(qis, name)).length, 3);
});

test("parts combine from the top down, and what is typed stays text", async (t) => {
  const qis = await startWith(t, travel);
  const page = await visit(t, qis, "/console/queries/design");
  await tick(page, "d.lone", "name");
  await page.getByRole("button", { name: "Add or take away other rows" }).click();
  await tick(page, "a.city", "name");
  await page.getByRole("button", { name: "Add or take away other rows" }).click();
  await page.getByLabel("How it combines").selectOption("INTERSECT");
  await tick(page, "a.city", "name");
  await page.getByRole("button", { name: "Add condition" }).click();
  await page.getByLabel("Test", { exact: true }).selectOption("contains");
  await page.getByLabel("Value").fill("%");
  await page.getByRole("button", { name: "Or…" }).click();
  await page.getByLabel("Value").last().focus();
  await page.locator(`option[value="Xi'an"]`).last().waitFor({ state: "attached" });
  await page.getByLabel("Value").last().fill("Xi'an");
  await page.getByRole("button", { name: "Add sorting" }).click();
  await shows(page, "2 rows");
  await page.getByRole("button", { name: "SQL", exact: true }).click();
  await screenshot(page, "parts");
  assert.deepEqual(await rowsOf(qis, await save(page)), [{ name: "100% Pune" }, { name: "Xi'an" }]);
});

test("a stored query keeps its rows through the designer, or opens as SQL", async (t) => {
  const qis = await startWith(t, travel);
  const texts = [
    "select NAME from CITY where not (id < 2 or name like 'L%') order by id desc limit 1",
    "SELECT DISTINCT c.name AS n FROM b.trip t RIGHT JOIN a.city c ON t.src = c.id WHERE t.id IS NULL OR t.id IN (1, 2) ORDER BY n",
    "(SELECT name FROM d.lone UNION ALL SELECT name FROM a.city) INTERSECT SELECT name FROM a.city WHERE id BETWEEN 2 AND 3 ORDER BY name",
    "SELECT name FROM a.city WHERE NOT strpos(lower(name), lower('l')) = 1 AND name <> '' ORDER BY name",
  ];
  const store = (name: string, sql: string) => qis.ask(`mutation { qisSaveQuery(name: "${name}", sql: ${JSON.stringify(sql)}) { name } }`);
  const page = await visit(t, qis, "/console");
  for (const [i, sql] of texts.entries()) {
    await store(`q${i}`, sql);
    const before = await rowsOf(qis, `q${i}`);
    await page.goto(`/console/queries/design?query=q${i}`);
    await page.getByLabel("Leave out duplicate rows").click();
    await page.getByRole("button", { name: "Undo" }).click();
    const most = await page.getByLabel("Most rows").inputValue();
    await page.getByLabel("Most rows").fill("7");
    await page.getByLabel("Most rows").fill(most);
    await shows(page, "Not saved");
    assert.deepEqual(await rowsOf(qis, await save(page)), before, sql);
  }

  await store("total", "SELECT * FROM a.city");
  await page.goto("/console/queries/design?query=total");
  await shows(page, "It stays in SQL");
  const editor = page.getByRole("textbox", { name: "SQL" });
  const typeOver = async (text: string) => {
    await editor.press("ControlOrMeta+a");
    await page.keyboard.insertText(text);
  };
  await typeOver("SELECT nmae FROM a.city");
  await shows(page.getByRole("alert"), "nmae");
  await typeOver("SELECT name FROM d.");
  await editor.pressSequentially("lo");
  await page.getByRole("option", { name: "lone" }).waitFor();
  await screenshot(page, "sql");
  await page.getByRole("option", { name: "lone" }).click();
  await shows(page.getByRole("table"), "Rome");
  await page.getByRole("button", { name: "Point and click" }).click();
  await shows(page.getByRole("region", { name: "From" }), "d.lone");

  await page.getByRole("button", { name: "Save…" }).click();
  await page.getByLabel("Name", { exact: true }).fill("q0");
  await shows(page.getByRole("dialog"), "There is a query of that name");
  await page.getByRole("button", { name: "Replace" }).waitFor();
});

test("a condition names a concept, and opens as one again", async (t) => {
  const qis = await startDemo(t);
  const page = await visit(t, qis, "/console/queries/design");
  await tick(page, "pharm.receptor", "transmitter");
  await page.getByLabel("Leave out duplicate rows").check();
  await page.getByRole("button", { name: "Add sorting" }).click();
  await page.getByRole("button", { name: "Add condition" }).click();
  await page.getByLabel("Test", { exact: true }).selectOption("is a kind of");
  const concept = page.getByLabel("Concept", { exact: true });
  await concept.fill("monoam");
  await concept.fill((await page.locator("datalist option").first().getAttribute("value")) ?? "");
  const rows = await rowsOf(qis, await save(page));
  assert.deepEqual(
    rows.map((row) => row.transmitter),
    ["dopamine", "noradrenaline", "serotonin"],
  );
  await page.getByRole("link", { name: "Edit" }).click();
  assert.match(await concept.inputValue(), /NEURO:0025/);
});

test("a merge view shows its conflicts and what would resolve them", async (t) => {
  const page = await visit(t, await startDemo(t), "/console/queries?view=genes");
  await page.getByRole("table", { name: "Conflicts in name" }).waitFor();
  await shows(page, "Proposal.");
  await screenshot(page, "conflicts");
});
