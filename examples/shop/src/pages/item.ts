import type { ApolloClient } from "@apollo/client";
import { html } from "hono/html";
import { ItemDocument } from "../../generated/customer";
import { quantityField } from "../checkout";
import { read } from "../client";
import { money, page, table } from "./layout";

export async function itemPage(client: ApolloClient, id: number) {
  const { item } = await read(client, ItemDocument, { id });
  if (!item) return undefined;
  const rentals = item.lines.map((line) => [line.rental?.starts_on, line.rental?.days, line.quantity]);
  return page(
    item.name,
    html`<p>${item.description} It weighs ${item.grams} g.</p>
      <p>Tags: ${item.tags.map((tag) => tag.name).join(", ")}</p>
      <p>${money(item.daily_cents)} a day, ${item.stock} in stock. <a href="/checkout?${quantityField(item.id)}=1">Rent one</a></p>
      ${rentals.length > 0 && html`<h2>Your rentals</h2> ${table(["From", "Days", "Quantity"], rentals)}`}`,
  );
}
