import assert from "node:assert/strict";
import { after, test } from "node:test";
import { CheckoutDocument, ItemDocument, SearchDocument } from "../generated/customer";
import { connect, read } from "../src/client";
import { startScratchGateway } from "../src/gateway";
import { dashboardPage } from "../src/pages/dashboard";
import { order, tent } from "./order";

const gateway = await startScratchGateway();
after(gateway.stop);

test("a checkout changes the stock in every cached query, with no refetch", async (t) => {
  const requests = t.mock.method(globalThis, "fetch");
  const client = connect(gateway, "customer");
  const search = () => read(client, SearchDocument, { where: { name: { _eq: "Ridge tent" } } });
  const detail = () => read(client, ItemDocument, { id: tent.id });
  assert.equal((await search()).items?.nodes[0]?.stock, 4);
  const { item } = await detail();
  assert.ok(item && item.nodeId in (client.extract() as object));

  await client.mutate({ mutation: CheckoutDocument, variables: order(tent, 3) });
  assert.equal((await search()).items?.nodes[0]?.stock, 1);
  assert.equal((await detail()).item?.stock, 1);
  assert.equal(requests.mock.callCount(), 3);
});

test("the dashboard's three queries are one request", async (t) => {
  const requests = t.mock.method(globalThis, "fetch");
  await dashboardPage(connect(gateway, "staff"));
  const batches = requests.mock.calls.map((call) => JSON.parse(String(call.arguments[1]?.body)) as { operationName: string }[]);
  const names = batches.map((batch) => batch.map((request) => request.operationName));
  assert.deepEqual(names, [["Months", "PopularItems", "Regulars"]]);
});

test("a customer cannot choose the price", async () => {
  const cheap = connect(gateway, "customer").mutate({ mutation: CheckoutDocument, variables: order({ ...tent, cents: 5 }, 1) });
  await assert.rejects(cheap, /outside those that you may write/);
});
