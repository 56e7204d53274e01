import { ArrowRight, Plus, Trash2 } from "lucide-react";
import { useId, useState } from "react";
import { Link } from "wouter";
import { graphql } from "../api/graphql";
import { useAsk, useChange } from "../api/hooks";
import {
  type Catalog,
  elementOf,
  findElement,
  isCurrent,
  isServed,
  type Relation,
  type Table,
  tableId,
  viewSource,
} from "../catalog/catalog";
import { quoteName, splitName } from "../catalog/names";
import { RetireButton } from "../changes/retire";
import { Badge } from "../ui/badge";
import { Button, Check, Field, IconButton } from "../ui/controls";
import { Dialog } from "../ui/dialog";
import { ForceDialog } from "../ui/force-dialog";
import { useOpen } from "../ui/hooks";
import { address } from "../ui/page";
import { Callout, Empty, Loaded } from "../ui/states";

const Suggestions = graphql(`
  query Suggestions($source: String, $tries: Int!) {
    qis { suggestedLinks(source: $source, tries: $tries) { complete links { from to cast named sampled found } } }
  }
`);

const AddLink = graphql(`
  mutation AddLink($from: String!, $to: String!, $cast: Boolean!, $many: Boolean!, $name: String, $reverse: String) {
    qisAddLink(from: $from, to: $to, cast: $cast, many: $many, name: $name, reverse: $reverse) { version }
  }
`);

const RemoveLink = graphql(`
  mutation RemoveLink($source: String!, $table: String!, $name: String!, $force: Boolean!) {
    qisRemoveLink(source: $source, table: $table, name: $name, force: $force) { version }
  }
`);

interface Ends {
  from: string;
  to: string;
  cast: boolean;
}

export function SuggestedLinks({ catalog, source }: { catalog: Catalog; source?: string }) {
  const [tries, setTries] = useState(200);
  const [accepting, setAccepting] = useState<Ends>();
  const asked = useAsk(Suggestions, { source, tries });
  return (
    <>
      <Loaded asked={asked} waiting="Comparing columns with keys…">
        {({ qis: { suggestedLinks: found } }) => (
          <>
            {found && !found.complete && (
              <Callout tone="warn" action={<Button onClick={() => setTries(tries * 5)}>Try more</Button>}>
                Not every candidate was tried: there are more than {tries.toLocaleString("en")}, or a source did not answer.
              </Callout>
            )}
            {found?.links.length ? (
              <table aria-label="Suggested links">
                <thead>
                  <tr>
                    <th>Column</th>
                    <th>Seems to refer to</th>
                    <th colSpan={2}>Evidence</th>
                  </tr>
                </thead>
                <tbody>
                  {found.links.map((link) => (
                    <tr key={`${link.from} ${link.to}`}>
                      <th>{link.from}</th>
                      <td>{link.to}</td>
                      <td className="muted">
                        {link.found} of {link.sampled} values found{link.named && ", and the names agree"}
                      </td>
                      <td className="number">
                        <Button onClick={() => setAccepting(link)}>Accept…</Button>
                      </td>
                    </tr>
                  ))}
                </tbody>
              </table>
            ) : (
              <Empty title="No links to suggest">No column without a relation has the values of another table's key.</Empty>
            )}
          </>
        )}
      </Loaded>
      {accepting && <LinkDialog catalog={catalog} ends={accepting} onClose={() => setAccepting(undefined)} />}
    </>
  );
}

export function Relations({ catalog, table }: { catalog: Catalog; table: Table }) {
  const [adding, add, stopAdding] = useOpen();
  const relations = table.relations.filter(isServed);
  return (
    <>
      {relations.length === 0 ? (
        <p className="muted">No foreign key or link leads from here.</p>
      ) : (
        <table aria-label="Relations">
          <thead>
            <tr>
              <th>Field</th>
              <th>Leads to</th>
              <th>On</th>
              <th colSpan={2}>Comes from</th>
            </tr>
          </thead>
          <tbody>
            {relations.map((relation) => (
              <RelationRow key={relation.name} table={table} relation={relation} />
            ))}
          </tbody>
        </table>
      )}
      {table.source !== viewSource && (
        <div>
          <Button icon={Plus} onClick={add}>
            Add link
          </Button>
        </div>
      )}
      {adding && <LinkDialog catalog={catalog} table={table} onClose={stopAdding} />}
    </>
  );
}

function RelationRow({ table, relation }: { table: Table; relation: Relation }) {
  const [removing, ask, close] = useOpen();
  const remove = useChange(RemoveLink, "Removed the link.", close);
  const { name, targetSource, targetTable } = relation;
  return (
    <tr>
      <th>{name}</th>
      <td>
        <span className="muted">{relation.many ? "many " : "one "}</span>
        <Link href={address("/sources", { source: targetSource, table: targetTable, tab: "relations" })}>
          {tableId(targetSource, targetTable)}
        </Link>
      </td>
      <td>
        <code>{relation.columns.map((column, i) => `${column} = ${relation.targetColumns[i]}`).join(", ")}</code>
      </td>
      <td className="muted">
        {relation.curated ? "A curator" : relation.link ? "qis.yaml" : "A foreign key"}{" "}
        {relation.status === "REMOVED" && <Badge tone="bad">Dropped</Badge>}
      </td>
      <td className="number">
        {relation.status === "REMOVED" && <RetireButton source={table.source} element={elementOf(table, relation)} />}
        {relation.curated && <IconButton icon={Trash2} label={`Remove the link ${name}`} onClick={ask} />}
        {removing && (
          <ForceDialog
            title={`Remove the link ${name}?`}
            action="Remove"
            change={remove}
            onSubmit={(force) => remove.mutate({ source: table.source, table: table.name, name, force })}
            onClose={close}
          >
            Its fields leave the schema in both directions, and requests that name them will fail.
          </ForceDialog>
        )}
      </td>
    </tr>
  );
}

interface LinkDialogProps {
  catalog: Catalog;
  /** A suggestion, or else the table to link from. */
  ends?: Ends;
  table?: Table;
  onClose(): void;
}

/** Whether a name is that of a column which is neither its table's key nor unique. */
function mayRepeat(catalog: Catalog, name: string): boolean {
  const [source = "", ...rest] = splitName(name);
  const { table, column } = findElement(catalog, source, rest.map(quoteName).join("."));
  return !!column && !column.unique && String(table?.key) !== column.name;
}

function LinkDialog({ catalog, ends, table, onClose }: LinkDialogProps) {
  const [cast, setCast] = useState(ends?.cast ?? false);
  const [to, setTo] = useState(ends?.to ?? "");
  const [ticked, setTicked] = useState<boolean>();
  const add = useChange(AddLink, "Added the link.", onClose);
  const repeats = mayRepeat(catalog, to.trim());
  const many = ticked ?? repeats;
  const keys = useId();
  const child = ends ? (splitName(ends.from).at(-2) ?? "") : (table?.path.at(-1) ?? "");
  return (
    <Dialog
      title={ends ? "Accept this link" : `Link ${table?.id} to another table`}
      action="Add link"
      change={add}
      onSubmit={(text) =>
        add.mutate({ from: ends?.from ?? text("from"), to: to.trim(), cast, many, name: text("name"), reverse: text("reverse") })
      }
      onClose={onClose}
    >
      {ends && (
        <p className="row">
          <code>{ends.from}</code> <ArrowRight /> <code>{ends.to}</code>
        </p>
      )}
      {table && (
        <>
          <Field label="Column">
            <select name="from">
              {table.columns.filter(isCurrent).map((column) => (
                <option key={column.name} value={`${table.source}.${elementOf(table, column)}`}>
                  {column.name}
                </option>
              ))}
            </select>
          </Field>
          <Field label="Refers to" hint="A column, as source.table.column.">
            <input value={to} onChange={(event) => setTo(event.target.value)} list={keys} required autoComplete="off" />
          </Field>
          <datalist id={keys}>
            {catalog.sources
              .flatMap((source) => source.tables.filter((other) => isCurrent(other) && other.key.length === 1))
              .map((other) => (
                <option key={other.id} value={`${other.source}.${elementOf(other, { name: other.key[0] ?? "" })}`} />
              ))}
          </datalist>
        </>
      )}
      <div className="fields">
        <Field label="Field that follows it" hint="Leave it empty for qis to name it.">
          <input name="name" />
        </Field>
        <Field label="Field that leads back" hint="Leave it empty for none.">
          <input name="reverse" defaultValue={/^[A-Za-z]\w*$/.test(child) ? child.replace(/s?$/, "s") : ""} />
        </Field>
      </div>
      <Check label="It leads to a list of rows" value={many} onChange={setTicked} />
      {repeats && <p className="muted small">{to} is not a key, so several rows may have the same value.</p>}
      <Check label="Compare the two as text" value={cast} onChange={setCast} />
    </Dialog>
  );
}
