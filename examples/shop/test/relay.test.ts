import assert from "node:assert/strict";
import { after, test } from "node:test";
import relay, { type Environment, type GraphQLResponse, type GraphQLTaggedNode, type OperationType } from "relay-runtime";
import Checkout, { type Checkout as CheckoutType } from "../generated/relay/customer/__generated__/Checkout.graphql";
import CheckoutForm, { type CheckoutForm as CheckoutFormType } from "../generated/relay/customer/__generated__/CheckoutForm.graphql";
import Item, { type Item as ItemType } from "../generated/relay/customer/__generated__/Item.graphql";
import ItemLines, { type ItemLines$data } from "../generated/relay/customer/__generated__/ItemLines.graphql";
import ItemLinesRefetch, { type ItemLinesRefetch as RefetchType } from "../generated/relay/customer/__generated__/ItemLinesRefetch.graphql";
import ItemSummary, { type ItemSummary$data } from "../generated/relay/customer/__generated__/ItemSummary.graphql";
import ItemWithLines, { type ItemWithLines as ItemWithLinesType } from "../generated/relay/customer/__generated__/ItemWithLines.graphql";
import Receipt, { type Receipt as ReceiptType } from "../generated/relay/customer/__generated__/Receipt.graphql";
import Search, { type Search as SearchType } from "../generated/relay/customer/__generated__/Search.graphql";
import Months, { type Months as MonthsType } from "../generated/relay/staff/__generated__/Months.graphql";
import PopularItems, { type PopularItems as PopularItemsType } from "../generated/relay/staff/__generated__/PopularItems.graphql";
import Regulars, { type Regulars as RegularsType } from "../generated/relay/staff/__generated__/Regulars.graphql";
import { headersFor, startScratchGateway, type Role } from "../src/gateway";
import { order, stove, tent } from "./order";

const gateway = await startScratchGateway();
after(gateway.stop);

function connect(role: Role): Environment {
  const network = relay.Network.create(async ({ text }, variables) => {
    const body = JSON.stringify({ query: text, variables });
    const response = await fetch(gateway.url, { method: "POST", headers: headersFor(gateway, role), body });
    return (await response.json()) as GraphQLResponse;
  });
  return new relay.Environment({ network, getDataID: (row) => row.nodeId });
}

async function read<Query extends OperationType>(environment: Environment, query: GraphQLTaggedNode, variables: Query["variables"]) {
  const data = await relay.fetchQuery<Query>(environment, query, variables).toPromise();
  assert.ok(data);
  return data;
}

/** What useFragment would give: the fragment's data, as the store has it now. */
function readFragment<Data>(environment: Environment, fragment: GraphQLTaggedNode, reference: unknown): Data {
  const selector = relay.getSingularSelector(relay.getFragment(fragment), reference);
  assert.ok(selector);
  return environment.lookup(selector).data as Data;
}

function checkOut(environment: Environment, variables: CheckoutType["variables"]): Promise<CheckoutType["response"]> {
  return new Promise((onCompleted, onError) => {
    relay.commitMutation<CheckoutType>(environment, { mutation: Checkout, variables, onCompleted, onError });
  });
}

test("Relay reads the dashboard", async () => {
  const staff = connect("staff");
  const { months } = await read<MonthsType>(staff, Months, {});
  assert.deepEqual(months?.map((month) => month.aggregate.count), [2, 1, 3]);
  const { items } = await read<PopularItemsType>(staff, PopularItems, {});
  assert.deepEqual(items?.map((item) => item.name), ["Down sleeping bag", "Ridge tent", "Gas stove"]);
  const { customers } = await read<RegularsType>(staff, Regulars, {});
  assert.deepEqual(customers?.map((customer) => customer.name), ["Sample Customer 1", "Sample Customer 2"]);
});

test("Relay's store has one record for a row, which a checkout changes", async () => {
  const customer = connect("customer");
  const { items } = await read<SearchType>(customer, Search, { where: { name: { _eq: "Ridge tent" } } });
  const { item } = await read<ItemType>(customer, Item, { id: tent.id });
  const stocks = () => [items?.nodes[0], item].map((row) => readFragment<ItemSummary$data>(customer, ItemSummary, row).stock);
  assert.deepEqual(stocks(), [4, 4]);

  const { rental } = await checkOut(customer, order(tent, 1));
  assert.deepEqual(stocks(), [3, 3]);
  assert.ok(rental);
  const receipt = await read<ReceiptType>(customer, Receipt, { id: rental.id });
  assert.deepEqual(receipt.rental?.lines.map((line) => line.item?.name), ["Ridge tent"]);
  const { customers } = await read<CheckoutFormType>(customer, CheckoutForm, {});
  assert.deepEqual(customers, [rental.customer]);
});

test("Relay refetches a fragment through node, and adds a page to its connection", async () => {
  const customer = connect("customer");
  await checkOut(customer, order(stove, 1));
  await checkOut(customer, order(stove, 2));
  const { item } = await read<ItemWithLinesType>(customer, ItemWithLines, { id: stove.id });
  const shown = () => readFragment<ItemLines$data>(customer, ItemLines, item);
  const state = () => {
    const { stock, lines_connection: lines } = shown();
    return { stock, total: lines.totalCount, loaded: lines.edges.length };
  };
  assert.deepEqual(state(), { stock: 3, total: 2, loaded: 2 });

  // Another client's checkout is not in this store until the refetch.
  await checkOut(connect("customer"), order(stove, 3));
  const { nodeId } = shown();
  await read<RefetchType>(customer, ItemLinesRefetch, { nodeId });
  assert.deepEqual(state(), { stock: 0, total: 3, loaded: 2 });

  const { hasNextPage, endCursor } = shown().lines_connection.pageInfo;
  assert.ok(hasNextPage);
  await read<RefetchType>(customer, ItemLinesRefetch, { nodeId, after: endCursor });
  assert.deepEqual(shown().lines_connection.edges.map((edge) => edge.node.quantity), [1, 2, 3]);
});
