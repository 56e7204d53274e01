import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { test } from "node:test";
import { open, screenshot, shows, startWith, visit } from "./harness";

test("an endpoint that takes an argument asks for it, wherever its rows are read", async (t) => {
  const service = createServer(({ url = "" }, response) => {
    const owner = /^\/owners\/(\w+)\/visits/.exec(url)?.[1];
    response.setHeader("Content-Type", "application/json");
    response.end(JSON.stringify(owner ? [{ id: 1, reason: `${owner}'s cat` }] : [{ id: 1, name: "Tom" }]));
  }).listen(0, "127.0.0.1");
  t.after(() => service.close().closeAllConnections());
  await once(service, "listening");
  const qis = await startWith(t, {
    "qis.yaml": `
sources:
  vet:
    url: rest+http://127.0.0.1:${(service.address() as AddressInfo).port}
    endpoints:
      pet: {path: /pets, key: [id]}
      visit: {path: "/owners/{owner}/visits", example: {owner: ann}}`,
  });
  const page = await visit(t, qis, "/console/sources?source=vet");
  const tryOwner = async (owner: string) => {
    await page.getByLabel(":owner").fill(owner);
    await shows(page.getByRole("table"), `${owner}'s cat`);
  };
  await page.getByRole("table", { name: "Tables" }).waitFor();
  await screenshot(page, "rest-source");
  await page.getByRole("link", { name: "Plan" }).click();
  await page.getByRole("button", { name: "Show the plan" }).click();
  await shows(page.getByRole("list", { name: "Plan" }), "vet");
  await page.getByRole("link", { name: "Tables" }).click();
  await page.getByRole("link", { name: "visit", exact: true }).click();
  await page.getByRole("link", { name: "Rows" }).click();
  await tryOwner("bob");
  await screenshot(page, "rest-rows");
  await page.getByRole("link", { name: "Make a query" }).click();
  await page.getByRole("textbox", { name: "SQL" }).waitFor();
  await tryOwner("cy");
  await screenshot(page, "rest-designer");

  await open(page, "queries/design?table=vet.pet");
  await shows(page.getByRole("table"), "Tom");
  assert.equal(await page.getByRole("treeitem", { name: "vet.visit" }).count(), 0);

  await open(page, "data?field=vet_pet");
  await shows(page.getByRole("table", { name: "vet_pet" }), "Tom");
  assert.deepEqual(await page.getByRole("columnheader").allInnerTexts(), ["id", "name"]);
  await page.getByRole("link", { name: "vet_visit" }).click();
  await tryOwner("di");

  await open(page, "boards/queries");
  await page.getByRole("button", { name: "New query" }).click();
  await page.getByLabel("Table or stored query").selectOption("vet_visit");
  await page.getByLabel("owner", { exact: true }).fill("ed");
  await page.getByLabel("reason").waitFor();
  await page.getByRole("button", { name: "Save and run" }).click();
  await shows(page.getByRole("table"), "ed's cat");
});
