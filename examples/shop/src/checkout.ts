import { CombinedGraphQLErrors, type ApolloClient } from "@apollo/client";
import type { GraphQLFormattedError } from "graphql";
import { CheckoutDocument, CheckoutFormDocument } from "../generated/customer";
import { read } from "./client";

/** What was typed, by the name of each input. */
export type Form = Partial<Record<string, string>>;

/** Why a checkout was refused, and the input to mark if one is at fault. */
export interface Problem {
  field?: string;
  message: string;
}

export const quantityField = (itemId: number) => `quantity-${itemId}`;

/** What to say when the database refuses a value, by table and column. */
const problems: Partial<Record<string, Problem>> = {
  "shop_customer.email": { field: "email", message: "Another customer has this address." },
  "shop_rental.days": { field: "days", message: "Rent for 1 to 30 days." },
  "shop_line.quantity": { field: "items", message: "A quantity cannot be negative." },
  "shop_item.stock": { field: "items", message: "We do not have that many." },
};

function problemOf({ message, extensions }: GraphQLFormattedError): Problem {
  return problems[`${extensions?.table}.${extensions?.columns}`] ?? { message };
}

/** Saves the customer, the rental and its lines, and takes the items from stock: all of it, or nothing. */
export async function checkOut(client: ApolloClient, form: Form): Promise<{ rentalId: number } | Problem> {
  const { items } = await read(client, CheckoutFormDocument, {});
  const lines = (items ?? [])
    .map((item) => ({ item_id: item.id, daily_cents: item.daily_cents, quantity: Number(form[quantityField(item.id)] ?? 0) }))
    .filter((line) => line.quantity !== 0);
  if (lines.length === 0) return { field: "items", message: "Choose something to rent." };

  const variables = {
    customer: { name: form.name, email: form.email },
    startsOn: form.starts_on ?? "",
    days: Number(form.days),
    lines,
    stock: lines.map((line) => ({ where: { id: { _eq: line.item_id } }, _inc: { stock: -line.quantity } })),
  };
  try {
    const { data } = await client.mutate({ mutation: CheckoutDocument, variables });
    if (!data?.rental) throw new Error("qis sent neither a rental nor errors");
    return { rentalId: data.rental.id };
  } catch (error) {
    // The first error is the cause. Any others only say that their field was undone.
    if (CombinedGraphQLErrors.is(error) && error.errors[0]) return problemOf(error.errors[0]);
    throw error;
  }
}
