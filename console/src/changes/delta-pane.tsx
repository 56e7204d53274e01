import { Link } from "wouter";
import { request } from "../api/client";
import { graphql } from "../api/graphql";
import { useAsk } from "../api/hooks";
import { addressOf, type Catalog, type Column, findElement, type Table } from "../catalog/catalog";
import { Grades } from "../catalog/dependents";
import { NoteFields, Notes } from "../catalog/notes";
import { Status } from "../ui/badge";
import { address, Section } from "../ui/page";
import { Loaded } from "../ui/states";
import { Time } from "../ui/time";
import { Decision } from "./decision";
import { type Delta, subjectOf } from "./deltas";
import { Undo } from "./undo";
import { type Usage, UsageFields, UsageTable } from "./usage";
import { pendingOf, Waiting } from "./waiting";

const Impact = graphql(
  `
  query Impact($source: String!, $since: Int!) {
    qis {
      deltas(source: $source, since: $since) { id annotations { ...NoteFields } affected { kind name status reasons } }
      deprecatedUsage { ...UsageFields }
    }
  }
`,
  [NoteFields, UsageFields],
);

const Annotate = graphql(`mutation AnnotateDelta($id: Int!, $note: QisNoteInput!) { qisAnnotateDelta(id: $id, note: $note) { id } }`);

const EditNote = graphql(`
  mutation EditDeltaNote($id: Int!, $noteId: String!, $revision: String!, $note: QisNoteInput!) {
    qisEditDeltaAnnotation(id: $id, noteId: $noteId, revision: $revision, note: $note) { id }
  }
`);

const RemoveNote = graphql(`
  mutation RemoveDeltaNote($id: Int!, $noteId: String!, $revision: String!) {
    qisRemoveDeltaAnnotation(id: $id, noteId: $noteId, revision: $revision) { id }
  }
`);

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
  const asked = useAsk(Impact, { source, since: version - 1 }, { every: 15_000, keepLast: true });
  const pending = pendingOf({ catalog, source, element });
  const changed = pending?.kind === "MEANING_CHANGED" ? pending : undefined;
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
          const dependents = found?.affected ?? [];
          const readers = dependents.flatMap(({ kind, name }) => (kind === "QUERY" ? [`${name}_row`] : kind === "VIEW" ? [name] : []));
          const usage = qis.deprecatedUsage.filter((use) => table && concerns(use, table, column, readers));
          return (
            <>
              <div className="columns narrow">
                <Section title="Affected queries">
                  {dependents.length > 0 ? (
                    <Grades label="Affected queries" dependents={dependents} />
                  ) : (
                    <p className="muted small">Nothing that is stored uses it.</p>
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
              {table && <Decision table={table} column={column} delta={delta} deltas={deltas} changed={changed} />}
              {!changed && <Waiting catalog={catalog} source={source} element={element} />}
              {table && <Undo table={table} column={column} />}
              <Notes
                notes={found?.annotations ?? []}
                add={(note) => request(Annotate, { id, note })}
                edit={(old, note) => request(EditNote, { id, ...old, note })}
                remove={(old) => request(RemoveNote, { id, ...old })}
              />
            </>
          );
        }}
      </Loaded>
    </>
  );
}
