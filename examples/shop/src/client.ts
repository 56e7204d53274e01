import { ApolloClient, InMemoryCache, type OperationVariables, type TypedDocumentNode } from "@apollo/client";
import { BatchHttpLink } from "@apollo/client/link/batch-http";
import { headersFor, type Gateway, type Role } from "./gateway";

/** A client with an empty cache. Operations that start together travel in one request. */
export function connect(gateway: Gateway, role: Role): ApolloClient {
  return new ApolloClient({
    link: new BatchHttpLink({ uri: gateway.url, headers: headersFor(gateway, role) }),
    cache: new InMemoryCache({ dataIdFromObject: ({ nodeId }) => (typeof nodeId === "string" ? nodeId : undefined) }),
  });
}

/** Gives a query's data, or throws its errors. */
export async function read<Data, Variables extends OperationVariables>(
  client: ApolloClient,
  query: TypedDocumentNode<Data, Variables>,
  variables: NoInfer<Variables>,
): Promise<Data> {
  const { data } = await client.query({ query, variables });
  if (!data) throw new Error("qis sent neither data nor errors");
  return data;
}
