import { useState } from "react";
import { type Column, elementOf, type Table, targetOf } from "../catalog/catalog";
import { splitName } from "../catalog/names";
import { Segments } from "../ui/controls";
import { Card } from "../ui/page";
import { Callout } from "../ui/states";
import type { Delta } from "./deltas";
import { Rename, useRenameProposals } from "./rename";
import { Restore } from "./restore";
import { RetireButton } from "./retire";
import { Acceptance, type Pending } from "./waiting";

interface DecisionProps {
  table: Table;
  column?: Column;
  delta: Delta;
  deltas: Delta[];
  /** The evidence, where the column is missing because its meaning has changed. */
  changed?: Pending;
}

/** What a curator can do about an element, as it stands today. */
export function Decision(props: DecisionProps) {
  const { table, column } = props;
  const { status, renamedTo } = column ?? table;
  const target = targetOf(table, column);
  if (status === "RETIRED" || table.status === "RETIRED")
    return <Callout tone="info">It has been retired, and is out of the schema.</Callout>;
  if (column && table.status === "REMOVED") return <Callout tone="info">Its table has since been removed.</Callout>;
  if (status === "REMOVED") return <Removed {...props} />;
  if (status === "RENAMED") {
    return (
      <Callout tone="good" action={<RetireButton {...target} words="Retire the old name…" />}>
        The old name still works, as an alias of <strong>{renamedTo}</strong>.
      </Callout>
    );
  }
  if (status === "RESTORED" && column) {
    return (
      <>
        <Callout tone="good">
          It is restored, as <code>{column.expression}</code>
        </Callout>
        <details>
          <summary>Change the expression</summary>
          <Restore table={table} column={column} />
        </details>
      </>
    );
  }
  return column?.supersededFields.map((field) => (
    <Callout key={field} tone="warn" action={<RetireButton source={table.source} element={elementOf(table, { name: field })} />}>
      The field <strong>{field}</strong> converts values to its earlier type. Retire it once clients have moved to{" "}
      <strong>{column.field}</strong>.
    </Callout>
  ));
}

type Way = "rename" | "restore" | "accept" | "retire";

function Removed({ table, column, delta, deltas, changed }: DecisionProps) {
  const target = targetOf(table, column);
  const proposals = useRenameProposals(table.source, target.element);
  const [chosen, setChosen] = useState<Way>();
  const arrivals = deltas
    .filter((other) => other.kind === "ADDED" && other.source === table.source && other.version >= delta.version)
    .filter((other) => other.element.startsWith(`${table.name}.`))
    .map((other) => splitName(other.element).at(-1) ?? "");
  const computable = column && !table.typeKind;
  // One newcomer suggests a rename, and several a split.
  const renamed = !changed && (!computable || (proposals.length > 0 && arrivals.length < 2));
  const way = chosen ?? (renamed ? "rename" : "restore");
  const ways = changed
    ? { restore: "Compute the old values", accept: "Take the new values", retire: "It is gone" }
    : { rename: "It was renamed", ...(computable && { restore: "Compute it" }), retire: "It is gone" };
  return (
    <Card title="What became of it?" actions={<Segments<Way> label="What became of it" value={way} onChange={setChosen} options={ways} />}>
      {changed && changed.message !== delta.message && <p>{changed.message}</p>}
      {way === "rename" && <Rename table={table} column={column} proposals={proposals} />}
      {way === "restore" && column && (
        <Restore table={table} column={column} arrivals={changed ? [] : arrivals} proposed={changed?.proposedSql} />
      )}
      {way === "accept" && changed && <Acceptance source={table.source} pending={changed} revision={target.revision} />}
      {way === "retire" && (
        <div className="row">
          <p className="grow">Until it is retired, it stays in the schema as deprecated, so that clients' requests remain valid.</p>
          <RetireButton {...target} />
        </div>
      )}
    </Card>
  );
}
