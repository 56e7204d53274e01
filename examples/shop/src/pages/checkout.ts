import type { ApolloClient } from "@apollo/client";
import { html } from "hono/html";
import { CheckoutFormDocument } from "../../generated/customer";
import { quantityField, type Form, type Problem } from "../checkout";
import { read } from "../client";
import { money, page, table } from "./layout";

export async function checkoutPage(client: ApolloClient, typed: Form, problem?: Problem) {
  const { items, customers } = await read(client, CheckoutFormDocument, {});
  const known = customers?.[0];
  const form: Form = { name: known?.name, email: known?.email, ...typed };

  const alert = (field?: string) => problem && problem.field === field && html`<span role="alert">${problem.message}</span>`;
  const input = (label: string, field: string, type: string) => html`<p>
    <label for="${field}">${label}</label>
    <input id="${field}" name="${field}" type="${type}" value="${form[field]}" aria-invalid="${String(problem?.field === field)}" required />
    ${alert(field)}
  </p>`;
  const rows = items?.map((item) => {
    const field = quantityField(item.id);
    const quantity = html`<input name="${field}" type="number" min="0" value="${form[field]}" aria-label="${item.name}" />`;
    return [item.name, money(item.daily_cents), item.stock, quantity];
  });

  return page(
    "Checkout",
    html`<form method="post" action="/checkout">
      ${table(["Item", "A day", "In stock", "Quantity"], rows)}
      ${alert("items")}
      ${input("Name", "name", "text")}
      ${input("Email", "email", "email")}
      ${input("From", "starts_on", "date")}
      ${input("Days", "days", "number")}
      <button>Rent</button> ${alert()}
    </form>`,
  );
}
