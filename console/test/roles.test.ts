import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import type { Locator } from "playwright-core";
import { screenshot, shows, startWith, tabTo, visit } from "./harness";

const admin = "admin-0123456789abcdef0123456789";
const asAdmin = { Authorization: `Bearer ${admin}` };

const clinic = {
  "history.csv": "id,doctor,diagnosis,secret\n1,åsa,gout,s1\n2,bob,mumps,s2\n",
  "qis.yaml": `
sources:
  clinic: {url: .}
queries:
  one: {sql: SELECT 1 AS n}
auth:
  keys: [{key: ${admin}, role: admin}]
`,
};

async function type(control: Locator, text: string): Promise<void> {
  await tabTo(control, "Control+A");
  await control.page().keyboard.insertText(text);
}

test("an admin makes a role and its key by keyboard, sees what it sees, and overwrites nobody unawares", async (t) => {
  const qis = await startWith(t, clinic);
  const page = await visit(t, qis, "/console/roles", /status of 401/);
  const dialog = page.getByRole("dialog");
  const press = (name: string) => tabTo(page.getByRole("button", { name, exact: true }), "Enter");
  await page.getByLabel("Key or token").fill(admin);
  await page.keyboard.press("Enter");

  await press("New role…");
  await type(dialog.getByLabel("Name"), "läkare");
  await press("Add a table");
  await type(dialog.getByLabel("Table", { exact: true }), "clinic.history");
  await tabTo(dialog.getByLabel("It may read only some columns"), "Space");
  await press("Save role");
  await shows(dialog.getByRole("alert"), "columns is empty: name some, or allow all");
  await type(dialog.getByLabel("Columns to read"), "id");
  await page.keyboard.press("Enter");
  await type(dialog.getByLabel("Columns to read"), "diagnosis");
  await type(dialog.getByLabel("Rows that it reads"), "doctor = :staff.name");
  await screenshot(page, "role-dialog");
  await press("Save role");

  const seen = page.getByRole("region", { name: "What it sees" });
  await shows(page.getByRole("row", { name: "clinic.history" }), "id, diagnosis");
  assert.equal(await seen.getByLabel("Claims").inputValue(), '{"staff": {"name": ""}}');
  await type(seen.getByLabel("Claims"), '{"staff": {"name": "åsa"}}');
  await page.keyboard.press("Enter");
  await shows(seen, "gout");
  assert.doesNotMatch(await seen.innerText(), /mumps|secret/);
  await screenshot(page, "role");

  await t.test("a save keeps every part, and is refused after another's", async () => {
    const parts = `description inherits queries operations fields routines features persistedOnly
      tables { table columns rows writeRows write { operation columns } set { column value } }`;
    const read = async () => (await qis.ask<{ qis: { roles: object[] } }>(`{ qis { roles { ${parts} } } }`, asAdmin)).qis.roles.at(-1);
    await page.getByRole("button", { name: "Edit…" }).click();
    await qis.ask(
      `mutation { qisSaveRole(name: "läkare", description: "Theirs.", queries: ["one"], routines: ["clinic.*"], features: [BOARDS], persistedOnly: false,
        tables: [{table: "clinic.*"}, {table: "clinic.history", columns: ["diagnosis"], rows: "doctor = :sub",
          write: [{operation: INSERT}], set: [{column: "doctor", value: ":sub"}]}]) { name } }`,
      asAdmin,
    );
    const theirs = await read();
    await dialog.getByRole("button", { name: "Save role" }).dblclick({ delay: 60 });
    await shows(dialog.getByRole("alert"), "has been changed");
    await dialog.getByRole("button", { name: "Save role anyway" }).waitFor();
    assert.deepEqual(await read(), theirs);
    await page.keyboard.press("Escape");

    await page.getByRole("button", { name: "Edit…" }).click();
    await dialog.getByLabel("What it is for").fill("Mine.");
    assert.equal(await dialog.getByLabel("To the SQL value").inputValue(), ":sub");
    await dialog.getByLabel("To the SQL value").scrollIntoViewIfNeeded();
    await screenshot(page, "role-presets");
    await dialog.getByRole("button", { name: "Save role" }).click();
    await dialog.waitFor({ state: "detached" });
    assert.deepEqual(await read(), { ...theirs, description: "Mine." });

    await page.getByRole("button", { name: "Edit…" }).click();
    await dialog.getByRole("button", { name: "Always write a value" }).last().click();
    await dialog.getByLabel("Always sets the column").last().fill("secret");
    await dialog.getByLabel("To the SQL value").last().fill("'none'");
    await dialog.getByRole("button", { name: "Remove the value of doctor" }).click();
    await dialog.getByRole("button", { name: "Save role" }).click();
    await dialog.waitFor({ state: "detached" });
    assert.match(JSON.stringify(await read()), /"set":\[{"column":"secret","value":"'none'"}\]/);
  });

  await t.test("a key is made, edited, given a new secret and revoked", async () => {
    const diagnoses = (key: string) => qis.ask("{ clinic_history { diagnosis } }", { Authorization: `Bearer ${key}` });
    await page.getByRole("link", { name: "Keys" }).click();
    await press("New key…");
    await type(dialog.getByLabel("Name"), "ward");
    await tabTo(dialog.getByLabel("Role"), "End");
    await type(dialog.getByLabel("Claims"), '{"n": 9007199254740993, "sub": "bob", "text": "9007199254740993"}');
    await screenshot(page, "key-dialog");
    await press("Create key");
    const first = await dialog.locator("pre").innerText();
    await screenshot(page, "key-secret");
    await press("Done");
    assert.deepEqual(await diagnoses(first), { clinic_history: [{ diagnosis: "mumps" }] });

    await press("Edit ward");
    const claims = await dialog.getByLabel("Claims").inputValue();
    await type(dialog.getByLabel("Claims"), claims.replace("bob", "åsa"));
    await page.keyboard.press("Enter");
    await shows(page.getByRole("row", { name: "ward" }), '{"n":9007199254740993,"sub":"åsa","text":"9007199254740993"}');
    await screenshot(page, "keys");
    await page.getByRole("button", { name: "Give ward a new secret" }).click();
    await dialog.getByRole("button", { name: "Make a new secret" }).dblclick();
    const second = await dialog.locator("pre").innerText();
    await press("Done");
    assert.deepEqual(await diagnoses(second), { clinic_history: [{ diagnosis: "gout" }] });
    await assert.rejects(diagnoses(first));
    await page.getByRole("button", { name: "Revoke ward" }).click();
    await press("Revoke");
    await shows(page.getByRole("row", { name: "ward" }), "Revoked");
    await assert.rejects(diagnoses(second));
  });

  await t.test("a new table waits for an admin, and a file's question for an answer", async () => {
    writeFileSync(join(qis.folder, "copy.csv"), "id,crp\n1,9\n2,100\n3,<5\n");
    await qis.ask(`mutation { qisCapture(source: "clinic") { version } }`, asAdmin);
    await page.goto("/console");
    const waiting = page.getByRole("table", { name: "Changes to decide" });
    await waiting.getByRole("row", { name: "Waits for an admin" }).getByRole("link").click();
    await shows(page, "For role läkare");
    await screenshot(page, "waits");
    await press("Accept it as it is");
    await shows(page, "Nothing about it waits");
    assert.equal(
      (await qis.ask<{ clinic_copy: [] }>("{ clinic_copy { id } }", { ...asAdmin, "Qis-Role": "l\xc3\xa4kare" })).clinic_copy.length,
      3,
    );

    await page.getByRole("link", { name: "clinic.copy.crp Question" }).click();
    const question = page.getByRole("region", { name: "How is it to be read?" });
    await question.waitFor();
    await screenshot(page, "question");
    const read = () => qis.ask("{ qis { questions { element } } }", asAdmin);
    const guessed = await read();
    await question.getByRole("button").nth(1).click();
    await page.getByRole("button", { name: "Undo the answer…" }).waitFor();
    assert.notDeepEqual(await read(), guessed);
    await press("Undo the answer…");
    await press("Undo");
    await question.waitFor();
  });
});
