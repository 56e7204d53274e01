import assert from "node:assert/strict";
import { execFile, spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";
import { buildSubgraphSchema } from "@apollo/subgraph";
import { buildSchema, parse, printType, validateSchema, type GraphQLObjectType, type GraphQLSchema } from "graphql";
import { createClient } from "graphql-sse";
import { createHandler as createEventHandler } from "graphql-sse/lib/use/http";
import { createHandler } from "graphql-http/lib/use/http";
import { useServer } from "graphql-ws/use/ws";
import { WebSocketServer } from "ws";
import { binary, introspect } from "./demo";
import { listen, startQis, startService, type Answer } from "./services";

const link = `extend schema @link(url: "https://specs.apollo.dev/federation/v2.3", import: [{name: "@key", as: "@id"}])`;

function subgraph(sdl: string, resolvers: object): GraphQLSchema {
  return buildSubgraphSchema([{ typeDefs: parse(sdl), resolvers: resolvers as never }]);
}

const products = (fields = "name: String! price: Int!") =>
  subgraph(`${link} type Query { products: [Product!]! } type Product @id(fields: "sku") { sku: ID! ${fields} }`, {
    Query: { products: () => [{ sku: "a", name: "Anvil", price: 90 }] },
    Product: { __resolveReference: ({ sku }: { sku: string }) => (sku === "a" ? { sku, name: "Anvil", price: 90 } : null) },
  });

/** A subgraph of Federation 1. */
const reviews = () =>
  subgraph(
    `type Subscription { reviewed(stars: Int!): Review! } type Review { stars: Int! product: Product }
     extend type Product @key(fields: "sku") { sku: ID! @external stars: Int }`,
    {
      Product: { stars: () => 4 },
      Subscription: {
        reviewed: {
          async *subscribe(_: unknown, { stars }: { stars: number }) {
            for (const more of [0, 1]) yield { reviewed: { stars: stars + more, product: { sku: "a" } } };
          },
        },
      },
    },
  );

const sales = "id,sku,buyer\n1,a,7\n2,gone,8\n3,a,7\n";

test("a subgraph drops a field, and the rest of the request is answered", async (t) => {
  const [first, second] = [await startService(t, products()), await startService(t, reviews())];
  const qis = await startQis(t, { sources: { products: { url: `graphql+${first.url}` }, reviews: { url: `graphql+${second.url}` } } });
  const query = "{ products { name price stars } }";
  assert.deepEqual(await qis.post(query), { data: { products: [{ name: "Anvil", price: 90, stars: 4 }] } });

  first.schema = products("name: String!");
  const answer = await qis.post(query);
  assert.deepEqual(answer.data, { products: [{ name: "Anvil", price: null, stars: 4 }] });
  assert.deepEqual(answer.extensions?.notices?.map(({ code, element }) => [code, element]), [["ELEMENT_REMOVED", "Product.price"]]);
  const price = ((await introspect(qis.url)).getType("Product") as GraphQLObjectType).getFields().price!;
  assert.equal(String(price.type), "Int");
  assert.match(price.deprecationReason ?? "", /removed from source products/);
});

function people(): GraphQLSchema {
  const schema = buildSchema(`
    schema { query: Root }
    scalar DateTime
    interface Node { id: ID! }
    "A \\"person\\"."
    type Person implements Node { id: ID! name(style: Style = PLAIN): String! born: DateTime old: Int @deprecated(reason: "Use born.") }
    type Subscription { plan: String }
    enum Style { PLAIN LOUD }
    input Filter @oneOf { name: String born: DateTime }
    type Root implements Node { id: ID! person(id: ID!): Person people(ids: [ID!]!): [Person]! node(id: ID!): Node echo(filter: Filter!): String subscription: Subscription }`);
  const person = (id: string) => (id === "7" ? { __typename: "Person", id, name: ({ style }: { style: string }) => (style === "LOUD" ? "SEVEN" : "Seven") } : null);
  const fields = schema.getQueryType()!.getFields();
  fields.person!.resolve = fields.node!.resolve = (_, { id }: { id: string }) => person(id);
  fields.people!.resolve = (_, { ids }: { ids: string[] }) => ids.map(person).reverse();
  fields.echo!.resolve = (_, { filter }: { filter: object }) => JSON.stringify(filter);
  fields.subscription!.resolve = () => ({ plan: "gold" });
  return schema;
}

test("a plain service is read by introspection, gets the source's prefix, and is joined to a file", async (t) => {
  const crm = await startService(t, people());
  const links = ["person", "people"].map((via) => ({ from: "shop.sales.buyer", to: "crm.Person.id", via, name: via }));
  const qis = await startQis(t, { sources: { crm: { url: `graphql+${crm.url}` }, shop: { url: "sales.csv" } }, links }, { "sales.csv": sales });
  const schema = await introspect(qis.url);
  assert.deepEqual(validateSchema(schema), []);
  assert.equal(
    printType(schema.getType("crm_Person")!),
    `"""A "person"."""\ntype crm_Person implements crm_Node {\n  born: crm_DateTime\n  id: ID!\n  name(style: crm_Style = PLAIN): String!\n  old: Int @deprecated(reason: "Use born.")\n}`,
  );
  const query = `query($born: crm_DateTime!) {
    crm_node(id: 7) { __typename ... on crm_Person { name(style: LOUD) } } crm_echo(filter: {born: $born}) crm_subscription { plan } }`;
  assert.deepEqual(await qis.post(query, { born: "1 May, at noon" }), {
    data: { crm_node: { __typename: "crm_Person", name: "SEVEN" }, crm_echo: `{"born":"1 May, at noon"}`, crm_subscription: { plan: "gold" } },
  });

  for (const via of ["person", "people"]) {
    crm.requests.length = 0;
    const seven = { who: { name: "Seven" } };
    assert.deepEqual(await qis.post(`{ shop_sales(order_by: {id: asc}) { who: ${via} { name } } }`), { data: { shop_sales: [seven, { who: null }, seven] } });
    assert.equal(crm.requests.length, 1);
  }
});

test("only the headers that a source lists are passed on", async (t) => {
  const service = await startService(t, products());
  const source = { url: `graphql+${service.url}`, forward: ["x-tenant", "Authorization"], headers: { "X-Key": "ours", Authorization: "for captures" } };
  const qis = await startQis(t, { sources: { products: source } });
  assert.equal(service.requests[0]?.authorization, "for captures");
  await qis.post("{ products { name } }", undefined, { "X-Tenant": "north", "X-Key": "theirs", Cookie: "secret" });
  const { "x-tenant": tenant, "x-key": key, cookie, authorization } = service.requests.at(-1)!;
  assert.deepEqual([tenant, key, cookie, authorization], ["north", "ours", undefined, undefined]);
});

for (const transport of ["graphql-transport-ws", "server-sent events"]) {
  test(`a subscription over ${transport} has the fields of other sources joined in`, async (t) => {
    const schema = reviews();
    const [plain, events] = [createHandler({ schema }), createEventHandler({ schema })];
    const server = createServer((request, response) => void (request.headers.accept === "text/event-stream" ? events : plain)(request, response));
    if (transport === "graphql-transport-ws") {
      const sockets = useServer({ schema }, new WebSocketServer({ server }));
      t.after(() => sockets.dispose());
    }
    const sources = {
      reviews: { url: `graphql+${await listen(t, server)}` },
      products: { url: `graphql+${(await startService(t, products())).url}` },
      shop: { url: "sales.csv" },
    };
    const links = [{ from: "shop.sales.sku", to: "products.Product.sku", reverse: "sales" }];
    const qis = await startQis(t, { sources, links }, { "sales.csv": sales });
    const client = createClient({ url: qis.url, retryAttempts: 0 });
    const received: Answer[] = [];
    const query = "subscription($n: Int!) { reviewed(stars: $n) { stars product { name sales(order_by: {id: desc}) { id } } } }";
    for await (const event of client.iterate({ query, variables: { n: 3 } })) received.push(event as Answer);
    const product = { name: "Anvil", sales: [{ id: 3 }, { id: 1 }] };
    assert.deepEqual(received, [3, 4].map((stars) => ({ data: { reviewed: { stars, product } } })));
  });
}

test("qis check forecasts a subgraph's new address or SDL file, and qis init lists the subgraphs", async (t) => {
  const [first, second] = [await startService(t, products()), await startService(t, reviews())];
  const sources = { products: { url: `graphql+${first.url}` }, reviews: { url: `graphql+${second.url}` } };
  const qis = await startQis(t, { sources, operations: "prices.graphql" }, { "prices.graphql": "query Prices { products { price stars } }" });
  const check = (sdl: string) => {
    writeFileSync(join(qis.folder, "next.graphql"), `${link} ${sdl}`);
    return spawnSync(binary(), ["check", "--against", "products=next.graphql"], { cwd: qis.folder, encoding: "utf8" });
  };
  const dropped = check(`type Query { products: [Product!]! } type Product @id(fields: "sku") { sku: ID! name: String! }`);
  assert.match(dropped.stdout, /REMOVED +Field Product.price was removed.*PARTIAL +operation Prices/s);
  assert.equal(dropped.status, 0);
  const keyless = check(`type Query { products: [Product!]! } type Product { name: String! price: Int! }`);
  assert.match(keyless.stdout, /BROKEN +operation Prices/);
  assert.equal(keyless.status, 1);
  const clashing = check(`type Query { products: [Product!]! } type Product @id(fields: "sku") { sku: ID! name: String! price: Int! stars: String }`);
  assert.match(clashing.stdout, /does not compose.*Product.stars is String in subgraph products, and Int in subgraph reviews/s);
  assert.equal(clashing.status, 1);

  // These two ask servers of this process, which must be free to answer.
  const run = async (...args: string[]) => (await promisify(execFile)(binary(), args, { cwd: qis.folder })).stdout;
  const moved = await startService(t, products("name: String! price: Float!"));
  assert.match(await run("check", "--against", `products=graphql+${moved.url}`), /RETYPED +Field Product.price changed from Int to Float.*REPAIRED/s);
  await run("init", "--config", "new.yaml", `products=graphql+${first.url}`);
  assert.match(readFileSync(join(qis.folder, "new.yaml"), "utf8"), /products: +# a GraphQL service, with the types: Product, Query/);
});
