import { Link } from "wouter";
import { graphql } from "../api/graphql";
import { useAsk, useChange } from "../api/hooks";
import { type Catalog, type Column, elementOf, type Table, targetOf, viewSource } from "../catalog/catalog";
import { Dependents } from "../catalog/dependents";
import { RetireButton } from "../changes/retire";
import { Undo } from "../changes/undo";
import { Waiting } from "../changes/waiting";
import { ElementMappings } from "../concepts/mappings";
import { Button, Field } from "../ui/controls";
import { Dialog } from "../ui/dialog";
import { useOpen } from "../ui/hooks";
import { address, Section } from "../ui/page";
import { Callout, Loaded, Problem } from "../ui/states";
import { ElementNotes } from "./element-notes";

interface ElementProps {
  table: Table;
  column?: Column;
}

const Deprecate = graphql(`
  mutation Deprecate($source: String!, $element: String!, $reason: String!, $revision: String!) {
    qisDeprecateField(source: $source, element: $element, reason: $reason, revision: $revision) { version }
  }
`);

const ElementUses = graphql(`
  query ElementUses($source: String!, $element: String!) { qis { uses(source: $source, element: $element) { kind query role } } }
`);

/** Says why a table or column is deprecated, or offers to deprecate it. */
export function Deprecation({ table, column }: ElementProps) {
  const { status, deprecation } = column ?? table;
  const target = targetOf(table, column);
  const [open, show, close] = useOpen();
  const deprecate = useChange(Deprecate, "Saved.", close);
  const curated = table.source !== viewSource && status !== "RETIRED";
  if (deprecation) {
    const actions =
      status === "LIVE" && table.status === "LIVE" ? (
        <>
          <Button onClick={() => deprecate.mutate({ ...target, reason: "" })}>Take back</Button>
          <RetireButton {...target} />
        </>
      ) : (
        <Link href={address("/changes", { source: target.source, element: target.element })}>See the change</Link>
      );
    return (
      <>
        <Callout tone="warn" action={curated && actions}>
          <strong>Deprecated.</strong> {deprecation}
        </Callout>
        <Problem error={deprecate.error} />
      </>
    );
  }
  return (
    curated && (
      <div>
        <Button onClick={show}>Deprecate…</Button>
        {open && (
          <Dialog
            title={`Deprecate ${target.element}`}
            action="Deprecate"
            change={deprecate}
            onSubmit={(text) => deprecate.mutate({ ...target, reason: text("reason") })}
            onClose={close}
          >
            <Field label="What clients are told" hint="It goes on working, and the overview lists who still asks for it.">
              <input name="reason" required pattern=".*\S.*" placeholder="Use … instead." />
            </Field>
          </Dialog>
        )}
      </div>
    )
  );
}

/** What waits for a decision about a table or column, and the way to take back the last one. */
export function Decisions({ catalog, table, column }: ElementProps & { catalog: Catalog }) {
  if (table.source === viewSource) return null;
  const { source, element } = targetOf(table, column);
  return (
    <>
      {(column ?? table).status !== "REMOVED" && <Waiting catalog={catalog} source={source} element={element} />}
      <Undo table={table} column={column} />
    </>
  );
}

/** What curators have said of a table or column. */
export function Meaning({ table, column }: ElementProps) {
  if (table.source === viewSource) return null;
  return (
    <>
      {!table.typeKind && <ElementMappings table={table} column={column} />}
      <ElementNotes source={table.source} table={table} column={column} />
    </>
  );
}

export function Uses({ table, column }: ElementProps) {
  const asked = useAsk(ElementUses, { source: table.source, element: elementOf(table, column) });
  return (
    <Section title="Used by">
      <Loaded asked={asked}>{({ qis }) => <Dependents uses={qis.uses ?? []} />}</Loaded>
    </Section>
  );
}
