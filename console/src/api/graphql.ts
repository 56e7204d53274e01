import { initGraphQLTada } from "gql.tada";
import type { introspection } from "./schema";

/** Types a document by the curator API's schema. `npm run check` writes ./schema, and validates each document. */
export const graphql = initGraphQLTada<{
  introspection: introspection;
  scalars: { DateTime: string; JSON: unknown };
  disableMasking: true;
}>();

export type { ResultOf, VariablesOf } from "gql.tada";
