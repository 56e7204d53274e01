// Serves some subgraphs through Apollo Gateway or Hive Gateway: server.ts apollo|hive NAME=URL...
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { composeServices } from "@apollo/composition";
import { parse } from "graphql";

process.env.APOLLO_TELEMETRY_DISABLED = "true";

const [router, ...subgraphs] = process.argv.slice(2);

async function compose(): Promise<string> {
  const services = [];
  for (const subgraph of subgraphs) {
    const [name, url] = subgraph.split("=");
    const body = JSON.stringify({ query: "{_service{sdl}}" });
    const response = await fetch(url, { method: "POST", headers: { "content-type": "application/json" }, body });
    const { data } = (await response.json()) as { data: { _service: { sdl: string } } };
    services.push({ name, url, typeDefs: parse(data._service.sdl) });
  }
  const composed = composeServices(services);
  if (composed.errors) throw new AggregateError(composed.errors);
  return composed.supergraphSdl;
}

async function startApollo(supergraphSdl: string): Promise<number> {
  const { ApolloGateway } = await import("@apollo/gateway");
  const { ApolloServer } = await import("@apollo/server");
  const { startStandaloneServer } = await import("@apollo/server/standalone");
  const server = new ApolloServer({ gateway: new ApolloGateway({ supergraphSdl }) });
  const { url } = await startStandaloneServer(server, { listen: { host: "127.0.0.1", port: 0 } });
  return Number(new URL(url).port);
}

async function startHive(supergraph: string): Promise<number> {
  const { createGatewayRuntime } = await import("@graphql-hive/gateway-runtime");
  // No contender may merge the equal fetches of requests that overlap in time.
  const transportEntries = { "*.http": { options: { deduplicateInflightRequests: false } } };
  const server = createServer(createGatewayRuntime({ supergraph, transportEntries, logging: "error" }));
  await new Promise<void>((listening) => server.listen(0, "127.0.0.1", listening));
  return (server.address() as AddressInfo).port;
}

const start = router === "apollo" ? startApollo : startHive;
console.log(`http://127.0.0.1:${await start(await compose())}/graphql`);
