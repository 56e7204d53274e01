import { Link } from "wouter";
import { request } from "../api/client";
import { graphql } from "../api/graphql";
import { useAsk } from "../api/hooks";
import { addressOf, type Catalog, type Column, findElement, type Table } from "../catalog/catalog";
import { dependentsOf, Grades } from "../catalog/dependents";
import { NoteFields, Notes } from "../catalog/notes";
import { useSession } from "../shell/session";
import { Status } from "../ui/badge";
import { address, Section } from "../ui/page";
import { Loaded } from "../ui/states";
import { Time } from "../ui/time";
import { Decision } from "./decision";
import { type Delta, subjectOf } from "./deltas";
import { type Usage, UsageFields, UsageTable } from "./usage";

const Impact = graphql(
  `
  query Impact($source: String!, $since: Int!, $element: String!, $served: Boolean!) {
    qis {
      deltas(source: $source, since: $since) {
        id
        annotations { ...NoteFields }
        affectedQueries { name status reasons }
        affectedViews { name status reasons }
        affectedContinualQueries
      }
      uses(source: $source, element: $element) @include(if: $served) { kind query }
      operations { id status reasons }
      continualQueries { name status reasons }
      deprecatedUsage { ...UsageFields }
    }
  }
`,
  [NoteFields, UsageFields],
);

const AffectedRoles = graphql(`
  query AffectedRoles($source: String!, $since: Int!) { qis { deltas(source: $source, since: $since) { id affectedRoles { name status reasons } } } }
`);

const Annotate = graphql(`mutation AnnotateDelta($id: Int!, $note: QisNoteInput!) { qisAnnotateDelta(id: $id, note: $note) { id } }`);
const RemoveNote = graphql(`mutation RemoveDeltaNote($id: Int!, $index: Int!) { qisRemoveDeltaAnnotation(id: $id, index: $index) { id } }`);

/** Whether a deprecated field is a table's or column's own, or a like-named one of something that reads it. */
function concerns({ field }: Usage, table: Table, column: Column | undefined, readers: string[]): boolean {
  const [type = "", name = ""] = field.split(".");
  const roots = ["", "_by_pk", "_aggregate", "_groups", "_connection"].map((suffix) => table.field + suffix);
  if (!column) return type === table.field || roots.includes(name) || readers.includes(type);
  return (type === table.field && [column.field, ...column.supersededFields].includes(name)) || readers.includes(type);
}

export function DeltaPane({ catalog, delta, deltas }: { catalog: Catalog; delta: Delta; deltas: Delta[] }) {
  const { id, source, element, version } = delta;
  const { table, column } = findElement(catalog, source, element);
  const asked = useAsk(Impact, { source, element, since: version - 1, served: !!table }, { every: 15_000, keepLast: true });
  const ofRoles = useAsk(AffectedRoles, { source, since: version - 1 }, { enabled: useSession().can("roles") });
  const roles = ofRoles.data?.data.qis.deltas.find((other) => other.id === id)?.affectedRoles;
  return (
    <>
      <header className="stack tight">
        <div className="row">
          <h2>{table ? <Link href={addressOf(table, column)}>{subjectOf(delta)}</Link> : subjectOf(delta)}</h2>
          <Status of={delta.kind} />
          <span className="muted small grow">
            <Time at={delta.at} />
          </span>
          <Link href={address("/changes", { tab: "compare", source, from: version - 1, to: version })}>
            Compare versions {version - 1} and {version}
          </Link>
        </div>
        <p>{delta.message}</p>
      </header>
      <Loaded asked={asked}>
        {({ qis }) => {
          const found = qis.deltas.find((other) => other.id === id);
          const queries = found?.affectedQueries ?? [];
          const views = found?.affectedViews ?? [];
          const operations = qis.operations.filter(({ id }) => qis.uses?.some((use) => use.kind === "OPERATION" && use.query === id));
          const continualQueries = qis.continualQueries.filter(({ name }) => found?.affectedContinualQueries.includes(name));
          const dependents = dependentsOf({ queries, views, operations, continualQueries, roles });
          const readers = [...queries.map(({ name }) => `${name}_row`), ...views.map(({ name }) => name)];
          const usage = qis.deprecatedUsage.filter((use) => table && concerns(use, table, column, readers));
          return (
            <>
              <div className="columns narrow">
                <Section title="Affected queries">
                  {dependents.length > 0 ? (
                    <Grades label="Affected queries" dependents={dependents} />
                  ) : (
                    <p className="muted small">No stored query, view or persisted operation uses it.</p>
                  )}
                </Section>
                <Section title="Affected clients">
                  {usage.length > 0 ? (
                    <UsageTable usage={usage} />
                  ) : (
                    <p className="muted small">No client has asked for a field that this change deprecated.</p>
                  )}
                </Section>
              </div>
              {table && <Decision table={table} column={column} delta={delta} deltas={deltas} />}
              <Notes
                notes={found?.annotations ?? []}
                add={(note) => request(Annotate, { id, note })}
                remove={(index) => request(RemoveNote, { id, index })}
              />
            </>
          );
        }}
      </Loaded>
    </>
  );
}
