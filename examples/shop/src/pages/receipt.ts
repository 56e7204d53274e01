import type { ApolloClient } from "@apollo/client";
import { html } from "hono/html";
import { ReceiptDocument } from "../../generated/customer";
import { read } from "../client";
import { money, page, table } from "./layout";

export async function receiptPage(client: ApolloClient, id: number) {
  const { rental } = await read(client, ReceiptDocument, { id });
  if (!rental) return undefined;
  const rows = rental.lines.map((line) => [line.item?.name, line.quantity, money(line.daily_cents)]);
  return page(
    `Rental ${id}`,
    html`<p>For ${rental.customer?.name}, from ${rental.starts_on}. Days: ${rental.days}.</p>
      ${table(["Item", "Quantity", "Each, a day"], rows)}`,
  );
}
