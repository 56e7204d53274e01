import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import type { Page } from "playwright-core";
import { enter, rowsOf, save, tabTo, tick } from "./designing";
import { screenshot, shows, startWith, visit } from "./harness";

const countries = ["Peru", "Norway", "Türkiye", null];
const sales = Array.from({ length: 300 }, (_, i) => ({
  id: i + 1,
  customer: (i % 7) % 4,
  day: `2030-0${1 + (i % 3)}-${10 + (i % 11)}`,
  price: 1 + (i % 5),
  quantity: 1 + (i % 2),
}));
const revenueOf = (some: typeof sales) => some.reduce((sum, { price, quantity }) => sum + price * quantity, 0);

const shop = {
  "customer.csv": `id,country\n${countries.map((country, id) => `${id},${country ?? ""}\n`).join("")}`,
  "sale.csv": `id,customer,day,price,quantity\n${sales.map((sale) => `${Object.values(sale)}\n`).join("")}`,
  "qis.yaml": `
sources:
  c: {url: customer.csv, keys: {customer: [id]}}
  s: {url: sale.csv, keys: {sale: [id]}}
links: [{from: s.sale.customer, to: c.customer.id, name: buyer}]
`,
};

const numbers = (rows: Record<string, unknown>[]) =>
  rows.map((row) => Object.values(row).map((value) => (/^[\d.]+$/.test(String(value)) ? Number(value) : value)));

async function downloaded(page: Page): Promise<string[]> {
  const downloading = page.waitForEvent("download");
  await page.getByRole("button", { name: "Download CSV" }).click();
  return readFileSync(await (await downloading).path(), "utf8")
    .trimEnd()
    .split("\n");
}

test("the designer", async (t) => {
  const qis = await startWith(t, shop);
  const page = await visit(t, qis, "/console/queries/design");
  const button = (name: string) => page.getByRole("button", { name, exact: true });
  const store = (name: string, sql: string) => qis.ask(`mutation { qisSaveQuery(name: "${name}", sql: ${JSON.stringify(sql)}) { name } }`);

  await t.test("totals sales per country and month, tests the totals, and opens them again", async () => {
    await tick(page, "c.customer", "country");
    await tick(page, "s.sale", "day");
    await page.getByLabel("What to show of sale.day").selectOption("By month");
    await button("Computed column").click();
    await page.keyboard.insertText("sale.price * sale.quantity");
    await page.getByLabel("Name of column 3").fill("revenue");
    await page.getByLabel("What to show of column 3").selectOption("Sum");
    await tick(page, "s.sale", "price");
    await page.getByLabel("What to show of sale.price").selectOption("Average");
    await button("Count the rows").click();
    await shows(page, "One row for each customer.country and sale.day by month.");
    await button("Add condition on a total").click();
    await page.getByLabel("Parameter", { exact: true }).check();
    await page.getByLabel(":sum").fill("120");
    await button("Add sorting").click();
    await button("Add sorting").click();
    await shows(page.getByRole("table"), "2030-02-01");
    await screenshot(page, "designer-totals");
    const name = await save(page);

    const groups = countries.toSorted().flatMap((country) =>
      [1, 2, 3].map((month) => {
        const own = sales.filter(({ customer, day }) => countries[customer] === country && day.startsWith(`2030-0${month}`));
        const average = own.reduce((sum, { price }) => sum + price, 0) / own.length;
        return [country, `2030-0${month}-01`, revenueOf(own), average, own.length];
      }),
    );
    const rounded = (rows: unknown[][]) => rows.map((row) => row.with(3, Number(row[3]).toFixed(6)));
    const expected = rounded(groups.filter((group) => Number(group[2]) > 120));
    assert(expected.length > 2 && expected.length < groups.length);
    // The call is that of the value which was tried.
    const curl = await page.getByRole("figure").locator("pre").innerText();
    const rows = JSON.parse(execSync(`${curl} -s`, { encoding: "utf8" })).data[name];
    assert.deepEqual(Object.keys(rows[0]), ["country", "day_month", "revenue", "avg_price", "count"]);
    assert.deepEqual(rounded(numbers(rows)), expected);

    await page.getByRole("link", { name: "Edit" }).click();
    assert.equal(await page.getByLabel("Formula of column 3").inputValue(), "sale.price * sale.quantity");
    assert.equal(await page.getByLabel("What to show of sale.day").inputValue(), "month");
    await page.getByLabel("Formula of column 3").fill("sale.quantity * sale.price");
    assert.deepEqual(await rowsOf(qis, await save(page), "?sum=120"), rows);
  });

  await t.test("keeps the rows of totals that were written as SQL, or leaves them in SQL", async () => {
    const texts = [
      "SELECT price % 2 AS odd, count(*), count(DISTINCT day) AS days FROM s.sale GROUP BY odd HAVING min(id) > 1 ORDER BY count(*) DESC",
      "SELECT quantity, sum(price)\n  / count(*) AS mean FROM s.sale GROUP BY 1 HAVING sum(price) / count(*) <> 0 ORDER BY 1",
      "SELECT id, sum(price) OVER () AS whole, (SELECT max(id) FROM c.customer) AS top FROM s.sale WHERE id < 3 ORDER BY id",
    ];
    for (const [i, sql] of texts.entries()) {
      await store(`q${i}`, sql);
      const before = await rowsOf(qis, `q${i}`);
      await page.goto(`/console/queries/design?query=q${i}`);
      await page.getByLabel("Most rows").fill("99");
      assert.deepEqual(await rowsOf(qis, await save(page)), before, sql);
    }
    await store("hidden", "SELECT price, count(*) FROM s.sale GROUP BY price, quantity");
    await page.goto("/console/queries/design?query=hidden");
    await shows(page, "It stays in SQL: it does not group by just the columns that it shows");
  });

  await t.test("warns of a sum that a join repeats, by keyboard alone", async () => {
    await page.goto("/console/queries/design");
    await tabTo(page, page.getByRole("treeitem").first());
    for (const key of ["ArrowDown", "Enter", "ArrowDown", "Enter"]) await page.keyboard.press(key);
    await tabTo(page, page.getByLabel("What to show of customer.id"));
    await page.keyboard.type("Sum");
    await shows(page.getByRole("table"), /^6$/);
    await tick(page, "s.sale", "quantity");
    await shows(page, "Sum of customer.id takes each value once for every matching row of sale.");
    await enter(page, button("Start over"));
  });

  await t.test("keeps rows with no value under 'is not', and duplicates when a part is added", async () => {
    const result = page.getByRole("region", { name: "Result" });
    await page.goto("/console/queries/design?table=c.customer");
    await button("Remove customer.id").click();
    await button("Add condition").click();
    await page.getByLabel("Value", { exact: true }).fill("Peru");
    for (const operator of ["is not", "does not contain"]) {
      await page.getByLabel("Test", { exact: true }).selectOption(operator);
      await shows(result, "3 rows");
      await page.getByLabel("Keep empty ones").uncheck();
      await shows(result, "2 rows");
      await page.getByLabel("Keep empty ones").check();
    }
    await button("Add or take away other rows").click();
    await tick(page, "c.customer", "country");
    await shows(result, "7 rows");
    await save(page);
    await page.getByRole("link", { name: "Edit" }).click();
    assert(await page.getByLabel("Keep empty ones").isChecked());
    await page.getByLabel("Leave out duplicate rows").check();
    await shows(result, "4 rows");
  });

  await t.test("downloads all the rows, of which it shows the first", async () => {
    await page.goto("/console/queries/design?table=s.sale");
    await tick(page, "c.customer", "country");
    await page.getByRole("button", { name: "country", exact: true }).click();
    await shows(page, "The first 100 rows");
    const lines = await downloaded(page);
    assert.equal(lines[0], "\ufeffid,customer,day,price,quantity,country");
    assert.equal(lines.length, 301);
    assert(lines.some((line) => line.endsWith(",Türkiye")));
  });

  await t.test("starts a line at Enter after a whole name, and completes one that is not", async () => {
    await page.goto("/console/queries/design");
    await button("Write SQL").click();
    const editor = page.getByRole("textbox", { name: "SQL" });
    for (const [typed, offered] of [
      ["SELECT id FROM s.sale", "sale"],
      ["WHERE id IN (SELECT id FROM c.cust", "customer"],
    ] as const) {
      await editor.pressSequentially(typed);
      await page.getByRole("option", { name: offered, selected: true }).waitFor();
      await page.waitForTimeout(100); // the editor ignores keys just after it has offered something
      await page.keyboard.press("Enter");
    }
    assert.deepEqual(await editor.locator(".cm-line").allInnerTexts(), [
      "SELECT id FROM s.sale",
      "WHERE id IN (SELECT id FROM c.customer)",
    ]);
  });

  await t.test("gives a persisted operation with no name a curl that works", async () => {
    const text = "query ($id: Int!) { s_sale(where: {id: {_eq: $id}}) { price } }";
    const { operation } = await qis.ask<{ operation: { id: string } }>(
      `mutation { operation: qisRegisterOperation(graphql: "${text}") { id } }`,
    );
    await page.goto(`/console/queries?operation=${operation.id}&tab=call`);
    await page.getByLabel(":id").fill("2");
    const curl = await page.getByRole("figure").locator("pre").innerText();
    assert.deepEqual(numbers(JSON.parse(execSync(`${curl} -s`, { encoding: "utf8" })).data.s_sale), [[2]]);
  });
});
