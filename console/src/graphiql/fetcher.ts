import { createGraphiQLFetcher, type Fetcher } from "@graphiql/toolkit";
import { CloseCode, createClient } from "graphql-ws";
import { authorization } from "../api/credential";

const endpoint = new URL("graphql", location.href).href;

/** The Headers pane outranks the console's login, however it spells a name. */
function headersWith(pane: Record<string, unknown> = {}): Record<string, string> {
  const all = Object.entries({ "apollographql-client-name": "GraphiQL", ...authorization(), ...pane });
  return Object.fromEntries(all.map(([name, value]) => [name.toLowerCase(), typeof value === "string" ? value : JSON.stringify(value)]));
}

/** A socket logs in once, so each subscription has its own, with the headers that a query would have. It opens only if it is used. */
export const fetcher: Fetcher = (parameters, options) => {
  const headers = headersWith(options?.headers);
  const wsClient = createClient({
    url: endpoint.replace(/^http/, "ws"),
    connectionParams: headers,
    shouldRetry: (cause) => cause instanceof CloseEvent && cause.code !== CloseCode.Forbidden,
  });
  return createGraphiQLFetcher({ url: endpoint, wsClient, enableIncrementalDelivery: false })(parameters, { ...options, headers });
};
