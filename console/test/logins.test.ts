import assert from "node:assert/strict";
import { createHmac } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import type { Page } from "playwright-core";
import { newTab, screenshot, shows, startWith, visit } from "./harness";

const secret = "0123456789abcdef0123456789abcdef";

const clinic = {
  "history.csv": "id,doctor,diagnosis\n1,ann,gout\n2,bob,mumps\n",
  "qis.yaml": `
sources:
  clinic: {url: history.csv}
roles:
  doctor: {tables: {clinic.history: {rows: "doctor = :sub"}}}
auth:
  jwt: {issuer: clinic, audience: qis, secret: "${secret}"}
`,
};

function token(sub: string, role: string, seconds = 3600): string {
  const claims = { iss: "clinic", aud: "qis", sub, role, exp: Math.floor(Date.now() / 1000) + seconds };
  const signed = [{ alg: "HS256" }, claims].map((part) => Buffer.from(JSON.stringify(part)).toString("base64url")).join(".");
  return `${signed}.${createHmac("sha256", secret).update(signed).digest("base64url")}`;
}

async function signIn(page: Page, login: string, stay = false): Promise<void> {
  await page.getByLabel("Stay signed in").setChecked(stay);
  await page.getByLabel("Key or token").fill(`Bearer ${login}`);
  await page.keyboard.press("Enter");
  await page.getByRole("button", { name: "Sign out" }).waitFor();
}

/** Replaces the text of one of GraphiQL's editors, by a paste, which closes no brackets. */
async function write(page: Page, editor: string, text: string): Promise<void> {
  await page.locator(`${editor} .view-lines:visible`).click();
  await page.keyboard.press("Control+A");
  await page.evaluate((pasted) => navigator.clipboard.writeText(pasted), text);
  await page.keyboard.press("Control+V");
}

const stored = (page: Page) => page.evaluate(() => JSON.stringify([{ ...localStorage }, { ...sessionStorage }]));

test("GraphiQL follows its Headers pane, keeps its tabs through a change, and leaves nothing after a sign-out", async (t) => {
  const qis = await startWith(t, clinic);
  const page = await visit(t, qis, "/console/data", /status of 401/);
  await page.context().grantPermissions(["clipboard-write"]);
  const root = token("root", "admin");
  await signIn(page, root, true);
  await shows(page, "mumps");
  const designer = await newTab(page, "/console/queries/design?table=clinic.history");
  await designer.getByRole("treeitem", { name: "clinic.history", exact: true }).waitFor();
  await designer.evaluate(() => sessionStorage.setItem("qis:draft:any", "root's draft"));

  const graphiql = await newTab(page, "/graphiql");
  const result = graphiql.locator(".graphiql-response");
  await write(graphiql, ".graphiql-query-editor", "subscription RootsOwn { clinic_history { diagnosis } }");
  await graphiql.getByRole("button", { name: "Headers" }).click();
  const subscribe = async (headers: object, own: string, other: RegExp) => {
    await write(graphiql, ".graphiql-editor-tool", JSON.stringify(headers));
    await graphiql.getByRole("button", { name: /^Execute/ }).click();
    await shows(result, own);
    assert.doesNotMatch(await result.innerText(), other);
    await graphiql.getByRole("button", { name: /^Stop/ }).click();
  };
  await subscribe({ "Qis-Role": "doctor", "Qis-Claims": { sub: "ann" } }, "gout", /mumps/);
  await subscribe({ authorization: `Bearer ${token("bob", "doctor")}` }, "mumps", /gout/);

  // A new stored query changes the examples too.
  await graphiql.waitForFunction(() => localStorage.getItem("qis:graphiql:jwt:root:graphiql:tabState")?.includes("RootsOwn"));
  writeFileSync(join(qis.folder, "history.csv"), "id,doctor\n1,ann\n2,bob\n");
  await qis.ask(`mutation { qisCapture(source: "clinic") { version } qisSaveQuery(name: "one", sql: "SELECT 1 AS n") { name } }`, {
    Authorization: `Bearer ${root}`,
  });
  await graphiql.reload();
  await shows(graphiql.getByRole("tablist"), "RootsOwn");
  await graphiql.getByRole("button", { name: "Show History" }).click();
  await shows(graphiql.getByRole("region", { name: "History" }), "RootsOwn");
  await screenshot(graphiql, "graphiql");

  await page.getByRole("button", { name: "Sign out" }).click();
  for (const tab of [page, designer, graphiql]) {
    await tab.getByLabel("Key or token").waitFor();
    assert.doesNotMatch(await stored(tab), /root|eyJ/i);
  }
});

test("a token that expires goes back to the login, where its user's work is kept for them alone", async (t) => {
  const page = await visit(t, await startWith(t, clinic), "/console", /status of 401/);
  await page.getByLabel("Key or token").waitFor();
  const expire = () => page.evaluate((expired) => sessionStorage.setItem("qis:credential", expired), token("ann", "doctor", -120));
  await signIn(page, token("ann", "doctor"));
  await shows(page, "gout");
  await page.evaluate(() => sessionStorage.setItem("qis:draft:any", "ann's draft"));
  await expire();
  await page.getByRole("link", { name: "Concepts" }).click();
  await shows(page.getByRole("alert"), "expired");
  await signIn(page, token("ann", "doctor"));
  assert.match(await stored(page), /ann's draft/);

  await page.getByRole("link", { name: "Data" }).click();
  await shows(page, "gout");
  await expire();
  await page.reload();
  await signIn(page, token("bob", "doctor"));
  await shows(page, "mumps");
  assert.doesNotMatch(await stored(page), /ann's|jwt:ann/);
});
