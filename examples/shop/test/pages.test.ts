import assert from "node:assert/strict";
import { after, test } from "node:test";
import { createApp } from "../src/app";
import { startScratchGateway } from "../src/gateway";

const gateway = await startScratchGateway();
after(gateway.stop);
const app = createApp(gateway);

async function get(path: string): Promise<string> {
  const response = await app.request(path);
  assert.equal(response.status, 200);
  return response.text();
}

/** The text of each row of a page's tables, less the headings. */
function rows(page: string): string[] {
  return Array.from(page.matchAll(/<tr><td>.*?<\/tr>/g), ([row]) => row.replace(/(<[^>]*>)+/g, " ").trim());
}

async function checkOut(changes: Record<string, string>): Promise<Response> {
  const form = { name: "Visitor", email: "visitor@example.org", starts_on: "2024-08-02", days: "3", "quantity-1": "1", ...changes };
  return app.request("/checkout", { method: "POST", headers: { origin: "http://localhost" }, body: new URLSearchParams(form) });
}

test("search finds every word in names, descriptions and tags", async () => {
  assert.deepEqual(rows(await get("/?q=TENT+carry")), ["Down sleeping bag €6.00 8", "Ridge tent €12.00 4"]);
  assert.deepEqual(rows(await get("/?q=%25")), ["Down sleeping bag €6.00 8"]);
  assert.deepEqual(rows(await get("/?q=_")), []);
});

test("search has pages", async () => {
  const first = await get("/");
  assert.match(first, /6 found/);
  const next = /href="([^"]+)">More/.exec(first)?.[1]?.replace("&amp;", "&");
  assert.ok(next);
  const second = await get(next);
  assert.deepEqual(rows(second), ["Head torch €1.50 12", "Ridge tent €12.00 4"]);
  assert.doesNotMatch(second, /More/);
  assert.equal((await app.request("/?after=nonsense")).status, 400);
});

test("a customer sees an item, and nobody else's rentals", async () => {
  const page = await get("/items/1");
  assert.match(page, /It weighs 2400 g/);
  assert.match(page, /Tags: light to carry, sleeping/);
  assert.deepEqual(rows(page), []);
  assert.equal((await app.request("/rentals/1")).status, 404);
  assert.equal((await app.request("/items/99")).status, 404);
});

test("the dashboard has figures by month, item and customer", async () => {
  assert.deepEqual(rows(await get("/dashboard")), [
    ...["2024-05 2 5", "2024-06 1 7", "2024-07 3 20"],
    ...["Down sleeping bag 9 8", "Ridge tent 4 4", "Gas stove 2 6"],
    ...["Sample Customer 1 3", "Sample Customer 2 2"],
  ]);
});

test("a refused checkout marks its field, and writes nothing", async () => {
  const state = async () => [await get("/dashboard"), await get("/checkout")];
  const before = await state();
  const refusals: [Record<string, string>, RegExp][] = [
    [{ email: "one@example.org" }, /value="one@example.org" aria-invalid="true"[^]*Another customer has/],
    [{ days: "31" }, /value="31" aria-invalid="true"[^]*1 to 30 days/],
    [{ "quantity-5": "2" }, /We do not have that many/],
    [{ "quantity-5": "-2" }, /cannot be negative/],
    [{ "quantity-1": "" }, /Choose something/],
    [{ starts_on: "soon" }, /role="alert">[^<]*soon/],
  ];
  for (const [changes, expected] of refusals) {
    const response = await checkOut(changes);
    assert.equal(response.status, 422);
    assert.match(await response.text(), expected);
  }
  assert.deepEqual(await state(), before);
});

// The tests above expect the sample as it is, so those that write come last.
test("a checkout adds the customer once, and takes items from stock", async () => {
  const first = await checkOut({ "quantity-4": "2" });
  assert.equal(first.headers.get("location"), "/rentals/7");
  assert.deepEqual(rows(await get("/rentals/7")), ["Gas stove 2 €3.00", "Ridge tent 1 €12.00"]);

  await checkOut({ name: "Renamed" });
  assert.ok(rows(await get("/dashboard")).includes("Renamed 2"));
  const item = await get("/items/1");
  assert.match(item, /2 in stock/);
  assert.deepEqual(rows(item), ["2024-08-02 3 1", "2024-08-02 3 1"]);
});

test("what people type stays text", async () => {
  const markup = `"><script>alert(1)</script>`;
  const receipt = (await checkOut({ name: markup })).headers.get("location");
  assert.ok(receipt);
  for (const path of [receipt, "/checkout", "/dashboard", `/?${new URLSearchParams({ q: markup })}`]) {
    const page = await get(path);
    assert.match(page, /&quot;&gt;&lt;script&gt;/);
    assert.doesNotMatch(page, /<script>/);
  }
});
