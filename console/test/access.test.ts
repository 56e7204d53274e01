import assert from "node:assert/strict";
import { test } from "node:test";
import type { Page } from "playwright-core";
import { screenshot, shows, startWith, visit } from "./harness";

const keys = {
  admin: "admin-0123456789abcdef0123456789",
  curator: "curator-0123456789abcdef01234567",
  doctor: "doctor-0123456789abcdef012345678",
};

const clinic = (anonymous: string) => ({
  "history.csv": "id,doctor,diagnosis,secret\n1,ann,gout,s1\n2,bob,mumps,s2\n3,ann,flu,s3\n",
  "ward.csv": "name\nEast\n",
  "qis.yaml": `
sources:
  clinic: {url: history.csv, keys: {history: [id]}}
  site: {url: ward.csv}
queries:
  wards: {sql: "SELECT name FROM site.ward WHERE name LIKE :pattern", params: {pattern: {default: "%"}}}
roles:
  doctor:
    tables:
      clinic.history: {columns: [id, diagnosis], rows: "doctor = :sub"}
    queries: [wards]
  visitor:
    tables: {site.ward: {}}
auth:
  ${anonymous}
  keys:
    - {key: ${keys.admin}, role: admin}
    - {key: ${keys.curator}, role: curator}
    - {key: ${keys.doctor}, role: doctor, claims: {sub: ann}}
`,
});

/** The browser logs each refused request by itself. */
const refusals = /status of 401/;

async function signIn(page: Page, key: string): Promise<void> {
  await page.getByLabel("Key or token").fill(key);
  await page.keyboard.press("Enter");
}

async function viewsOf(page: Page): Promise<string[]> {
  await page.getByRole("link", { name: "GraphiQL" }).waitFor();
  return (await page.getByRole("navigation", { name: "Views", exact: true }).first().getByRole("link").allInnerTexts()).filter(
    (name) => !/Boards|GraphiQL/.test(name),
  );
}

test("each role signs in, and sees what it may", async (t) => {
  const page = await visit(t, await startWith(t, clinic("")), "/console/sources", refusals);
  await signIn(page, "not the key");
  await page.getByRole("alert").waitFor();
  await screenshot(page, "login");

  await signIn(page, keys.doctor);
  await shows(page, "The role doctor cannot use this view");
  assert.deepEqual(await viewsOf(page), ["Data", "Concepts"]);
  await page.getByRole("link", { name: "Data" }).click();
  await shows(page.getByRole("table", { name: "wards" }), "East");
  await page.getByLabel(":pattern").fill("W%");
  await shows(page, "No rows");
  await page.getByRole("link", { name: "clinic_history" }).click();
  await shows(page, "2 rows");
  assert.doesNotMatch(await page.locator("body").innerText(), /mumps|secret|site_ward/);
  await screenshot(page, "data");
  await page.getByRole("link", { name: "Concepts" }).click();
  await shows(page, "No vocabulary is loaded");
  assert.equal(await page.getByRole("link", { name: "Proposed mappings" }).count(), 0);

  await page.getByRole("button", { name: "Sign out" }).click();
  await signIn(page, keys.curator);
  await shows(page, "Sources up");
  assert.deepEqual(await viewsOf(page), ["Overview", "Sources", "Changes", "Queries", "Concepts"]);
  await page.goto("/console/sources?source=clinic&table=history&tab=rows");
  await shows(page, "mumps");
  assert.equal(await page.getByRole("button", { name: "Add source" }).count(), 0);
  await page.goto("/console/queries?query=wards&tab=call");
  await shows(page, "Authorization: Bearer $QIS_KEY");

  await page.getByRole("button", { name: "Sign out" }).click();
  await signIn(page, keys.admin);
  await page.getByRole("link", { name: "Roles" }).click();
  await shows(page.getByRole("row", { name: "clinic.history" }), "doctor = :sub");
  await screenshot(page, "roles");
});

test("a visitor needs no login, and a revoked key goes back to it", async (t) => {
  const qis = await startWith(t, clinic("anonymous: visitor"));
  const asAdmin = { Authorization: `Bearer ${keys.admin}` };
  const made = await qis.ask<{ qisCreateKey: { secret: string } }>(
    `mutation { qisCreateKey(name: "cy", role: "curator") { secret } }`,
    asAdmin,
  );
  const page = await visit(t, qis, "/console", refusals);
  await shows(page.getByRole("table", { name: "site_ward" }), "East");
  await page.getByRole("link", { name: "Sign in" }).click();
  await signIn(page, made.qisCreateKey.secret);
  await shows(page, "Sources up");
  await qis.ask(`mutation { qisRevokeKey(name: "cy") }`, asAdmin);
  await page.getByRole("button", { name: "Go on without signing in" }).click();
  await shows(page.getByRole("table", { name: "site_ward" }), "East");
});
