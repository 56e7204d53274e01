export const tent = { id: 1, cents: 1200 };
export const stove = { id: 4, cents: 300 };

/** The variables of a checkout of one kind of item. */
export function order(item: { id: number; cents: number }, quantity: number) {
  return {
    customer: { name: "Visitor", email: "visitor@example.org" },
    startsOn: "2024-08-02",
    days: 3,
    lines: [{ item_id: item.id, quantity, daily_cents: item.cents }],
    stock: [{ where: { id: { _eq: item.id } }, _inc: { stock: -quantity } }],
  };
}
