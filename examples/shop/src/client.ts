import { ApolloClient, CombinedGraphQLErrors, InMemoryCache, type OperationVariables, type TypedDocumentNode } from "@apollo/client";
import { BatchHttpLink } from "@apollo/client/link/batch-http";
import { HTTPException } from "hono/http-exception";
import { headersFor, type Gateway, type Role } from "./gateway";

/** A client with an empty cache. Operations that start together travel in one request. */
export function connect(gateway: Gateway, role: Role): ApolloClient {
  return new ApolloClient({
    link: new BatchHttpLink({ uri: gateway.url, headers: headersFor(gateway, role) }),
    cache: new InMemoryCache({ dataIdFromObject: ({ nodeId }) => (typeof nodeId === "string" ? nodeId : undefined) }),
  });
}

/** What qis refuses as input, such as a made-up cursor, is the visitor's mistake and not the server's. */
function rethrow(error: unknown): never {
  const isBadInput = CombinedGraphQLErrors.is(error) && error.errors[0]?.extensions?.code === "BAD_USER_INPUT";
  throw isBadInput ? new HTTPException(400, { message: error.message }) : error;
}

/** Gives a query's data, or throws its errors. */
export async function read<Data, Variables extends OperationVariables>(
  client: ApolloClient,
  query: TypedDocumentNode<Data, Variables>,
  variables: NoInfer<Variables>,
): Promise<Data> {
  const { data } = await client.query({ query, variables }).catch(rethrow);
  if (!data) throw new Error("qis sent neither data nor errors");
  return data;
}
