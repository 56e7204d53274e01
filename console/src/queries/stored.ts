import { graphql, type ResultOf } from "../api/graphql";
import { address } from "../ui/page";
import { ParameterFields } from "./parameters";

export const StoredQuery = graphql(
  `
  query StoredQuery($name: String!) {
    qis {
      query(name: $name) {
        name status reasons sql description author declared cache refresh revision
        parameters { ...ParameterFields }
        columns { name type }
      }
    }
  }
`,
  [ParameterFields],
);

export type Stored = NonNullable<ResultOf<typeof StoredQuery>["qis"]["query"]>;

/** The designer, on a stored query, on a table's columns, or empty. */
export function designerAddress(start: { query?: string; table?: string } = {}): string {
  return address("/queries/design", start);
}
