import { Link } from "wouter";
import type { graphql } from "../api/graphql";
import { Status } from "../ui/badge";
import { address } from "../ui/page";
import { Callout } from "../ui/states";
import { sentence } from "../ui/words";
import { quoteName, splitName } from "./names";

type Kind = ReturnType<typeof graphql.scalar<"QisDependentKind">>;
type Role = ReturnType<typeof graphql.scalar<"QisUseRole">>;

const kinds: Record<Kind, string> = {
  QUERY: "Query",
  VIEW: "View",
  OPERATION: "Operation",
  CONTINUAL_QUERY: "Continual query",
  ROLE: "Role",
  EXPORT: "Export",
  BOARD: "Board",
  LINK: "Link",
  MAPPING: "Mapping",
  RESTORED_COLUMN: "Restored column",
};

const roles: Record<Role, string> = {
  READ: "reads it",
  OUTPUT: "shows it",
  FILTER: "filters by it",
  JOIN: "joins on it",
  GROUP: "groups by it",
  SORT: "sorts by it",
  COMPARE: "compares by it",
};

/** A stored query, a view or a persisted operation, and how it fares. */
export interface Dependent {
  kind: Kind;
  name: string;
  status: ReturnType<typeof graphql.scalar<"QisQueryStatus">>;
  reasons: string[];
}

/** Lists an answer's queries, views, operations and roles as one. */
export function dependentsOf(lists: {
  queries: Omit<Dependent, "kind">[];
  views: Omit<Dependent, "kind">[];
  operations: (Omit<Dependent, "kind" | "name"> & { id: string })[];
  continualQueries?: Omit<Dependent, "kind">[];
  roles?: Omit<Dependent, "kind">[];
}): Dependent[] {
  return [
    ...lists.queries.map((query) => ({ ...query, kind: "QUERY" as const })),
    ...lists.views.map((view) => ({ ...view, kind: "VIEW" as const })),
    ...lists.operations.map((operation) => ({ ...operation, kind: "OPERATION" as const, name: operation.id })),
    ...(lists.continualQueries ?? []).map((query) => ({ ...query, kind: "CONTINUAL_QUERY" as const })),
    ...(lists.roles ?? []).map((role) => ({ ...role, kind: "ROLE" as const })),
  ];
}

/** The page of "source.table" or "source.table.column". */
export function elementAddress(name: string): string {
  const [source, ...rest] = splitName(name);
  return address("/sources", { source, element: rest.map(quoteName).join(".") });
}

export function dependentAddress(kind: Kind, name: string): string {
  if (kind === "CONTINUAL_QUERY") return address("/boards/queries", { query: name });
  if (kind === "ROLE") return address("/roles", { role: name });
  if (kind === "EXPORT") return address("/sources", { source: name });
  if (kind === "BOARD") return address("/boards", { board: name });
  if (kind === "LINK") return address("/sources", { link: name });
  if (kind === "MAPPING" || kind === "RESTORED_COLUMN") return elementAddress(name);
  return address("/queries", { [kind.toLowerCase()]: name });
}

export function Dependents({ uses }: { uses: { kind: Kind; query: string; role: Role }[] }) {
  if (uses.length === 0) return <p className="muted small">Nothing that is stored.</p>;
  const users = new Map(uses.map((use) => [dependentAddress(use.kind, use.query), use]));
  const how = ({ kind, query }: (typeof uses)[number]) =>
    [...new Set(uses.filter((use) => use.kind === kind && use.query === query).map((use) => roles[use.role]))].join(", ");
  return (
    <table>
      <tbody>
        {[...users].map(([href, user]) => (
          <tr key={href}>
            <th>
              <Link href={href}>{user.query}</Link>
            </th>
            <td className="muted">
              {kinds[user.kind]} that {how(user)}
            </td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

/** Why a query, view or operation is not as it was written. */
export function Reasons({ status, reasons }: Pick<Dependent, "status" | "reasons">) {
  if (reasons.length === 0) return null;
  return (
    <Callout
      tone={status === "BROKEN" ? "bad" : status === "PARTIAL" ? "warn" : "info"}
      action={<Link href="/changes">See the changes</Link>}
    >
      {reasons.map(sentence).join("\n")}
    </Callout>
  );
}

export function Grades({ label, dependents }: { label: string; dependents: (Omit<Dependent, "status"> & { status: string })[] }) {
  return (
    <table aria-label={label}>
      <tbody>
        {dependents.map(({ kind, name, status, reasons }) => (
          <tr key={dependentAddress(kind, name)}>
            <th className="grow">
              <Link href={dependentAddress(kind, name)}>{name}</Link>
              {kind !== "QUERY" && <span className="muted small"> {kinds[kind].toLowerCase()}</span>}
              <p className="muted small lines">{reasons.map(sentence).join("\n")}</p>
            </th>
            <td className="number">
              <Status of={status} />
            </td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
