import assert from "node:assert/strict";
import { test, type TestContext } from "node:test";
import { composeServices } from "@apollo/composition";
import { ApolloGateway } from "@apollo/gateway";
import { ApolloServer } from "@apollo/server";
import {
  ApolloServerPluginInlineTraceDisabled,
  ApolloServerPluginSchemaReportingDisabled,
  ApolloServerPluginUsageReportingDisabled,
} from "@apollo/server/plugin/disabled";
import { startStandaloneServer } from "@apollo/server/standalone";
import { buildSubgraphSchema } from "@apollo/subgraph";
import { parse } from "graphql";
import { ask, startDemo } from "./demo";

process.env.APOLLO_TELEMETRY_DISABLED = "true";

const productTypes = parse(`
  extend schema @link(url: "https://specs.apollo.dev/federation/v2.3", import: ["@key", "@shareable"])
  type Query { products: [Product!]!, productPage: PageInfo }
  type Product { name: String!, target: pharm_receptor, gene: genome_gene }
  type pharm_receptor @key(fields: "receptor_id") { receptor_id: Int!, products: [Product!]! }
  type genome_gene @key(fields: "symbol", resolvable: false) { symbol: String }
  type PageInfo @shareable { hasNextPage: Boolean!, hasPreviousPage: Boolean!, startCursor: String, endCursor: String }
`);

const products = [
  { name: "haloperidol", target: { receptor_id: 6 }, gene: { symbol: "DRD2" } },
  { name: "pirenzepine", target: { receptor_id: 1 }, gene: null },
  { name: "raclopride", target: { receptor_id: 6 }, gene: null },
];

const silent = () => [ApolloServerPluginUsageReportingDisabled(), ApolloServerPluginSchemaReportingDisabled(), ApolloServerPluginInlineTraceDisabled()];

async function listen(t: TestContext, server: ApolloServer): Promise<string> {
  const { url } = await startStandaloneServer(server, { listen: { host: "127.0.0.1", port: 0 } });
  t.after(() => server.stop());
  return url;
}

async function subgraph(name: string, url: string) {
  const { _service } = await ask<{ _service: { sdl: string } }>(url, "{ _service { sdl } }");
  return { name, url, typeDefs: parse(_service.sdl) };
}

test("Apollo's gateway resolves entities from qis beside a second subgraph", async (t) => {
  const demo = await startDemo(t);
  const resolvers = {
    Query: { products: () => products },
    pharm_receptor: { products: (key: { receptor_id: number }) => products.filter((product) => product.target.receptor_id === key.receptor_id) },
  };
  const second = await listen(t, new ApolloServer({ schema: buildSubgraphSchema([{ typeDefs: productTypes, resolvers }]), plugins: silent() }));
  const { supergraphSdl, errors } = composeServices([await subgraph("qis", demo.url), await subgraph("products", second)]);
  assert.ok(supergraphSdl, errors?.join("\n"));
  assert.doesNotMatch(supergraphSdl, /qisCapture/);
  const router = await listen(t, new ApolloServer({ gateway: new ApolloGateway({ supergraphSdl }), plugins: silent() }));

  const d2 = { name: "D2", gene: { symbol: "DRD2" } };
  assert.deepEqual(await ask(router, "{ products { target { name gene { symbol } } gene { receptors { name } } } }"), {
    products: [
      { target: d2, gene: { receptors: [{ name: "D2" }] } },
      { target: { name: "M1", gene: { symbol: "CHRM1" } }, gene: null },
      { target: d2, gene: null },
    ],
  });
  assert.deepEqual(await ask(router, "{ pharm_receptor_by_pk(receptor_id: 1) { name products { name } } }"), {
    pharm_receptor_by_pk: { name: "M1", products: [{ name: "pirenzepine" }] },
  });

  demo.dropColumn();
  await assert.rejects(ask(router, "{ products { target { name location } } }"), /ELEMENT_REMOVED/);
});
