import type { ApolloClient } from "@apollo/client";
import { html } from "hono/html";
import { MonthsDocument, PopularItemsDocument, RegularsDocument } from "../../generated/staff";
import { read } from "../client";
import { page, table } from "./layout";

export async function dashboardPage(client: ApolloClient) {
  const [{ months }, { items }, { customers }] = await Promise.all([
    read(client, MonthsDocument, {}),
    read(client, PopularItemsDocument, {}),
    read(client, RegularsDocument, {}),
  ]);
  const monthRows = months?.map(({ key, aggregate }) => [key.starts_on?.slice(0, 7), aggregate.count, aggregate.sum?.days]);
  const itemRows = items?.map((item) => [item.name, item.lines_aggregate.aggregate?.sum?.quantity, item.stock]);
  const customerRows = customers?.map((customer) => [customer.name, customer.rentals_aggregate.aggregate?.count]);
  return page(
    "Dashboard",
    html`<h2>By month</h2>
      ${table(["Month", "Rentals", "Days"], monthRows)}
      <h2>Most rented</h2>
      ${table(["Item", "Rented", "In stock"], itemRows)}
      <h2>Regulars</h2>
      ${table(["Customer", "Rentals"], customerRows)}`,
  );
}
