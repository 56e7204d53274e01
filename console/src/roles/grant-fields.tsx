import { Trash2 } from "lucide-react";
import { useId } from "react";
import { type Catalog, isCurrent } from "../catalog/catalog";
import { Check, Field, IconButton } from "../ui/controls";
import { NameList } from "../ui/name-list";
import { wordsOf } from "../ui/words";
import type { Grant } from "./definition";
import { Presets } from "./presets";

type Write = NonNullable<Grant["write"]>[number];

const operations: Write["operation"][] = ["INSERT", "UPDATE", "DELETE"];

interface GrantFieldsProps {
  catalog: Catalog;
  grant: Grant;
  onChange(grant: Grant): void;
  onRemove(): void;
}

/** One entry of a role's tables. Each change spreads what was there, so that parts which are not shown stay. */
export function GrantFields({ catalog, grant, onChange, onRemove }: GrantFieldsProps) {
  const tables = useId();
  const columns = catalog.tables
    .get(grant.table)
    ?.columns.filter(isCurrent)
    .map(({ name }) => name);
  const writes = grant.write ?? [];
  const allow = (operation: Write["operation"], allowed: boolean) => {
    const write = allowed ? [...writes, { operation }] : writes.filter((other) => other.operation !== operation);
    onChange({ ...grant, write, writeRows: write.length > 0 ? grant.writeRows : null, set: write.some(givesValues) ? grant.set : [] });
  };
  return (
    <fieldset className="card grant" aria-label={grant.table || "New table"}>
      <div className="row">
        <div className="grow">
          <Field label="Table">
            <input
              value={grant.table}
              list={tables}
              required
              autoFocus={grant.table === ""}
              autoComplete="off"
              placeholder="source.table, a view, or source.*"
              onChange={({ target }) => onChange({ ...grant, table: target.value })}
            />
          </Field>
        </div>
        <IconButton icon={Trash2} label={`Remove ${grant.table || "this table"}`} onClick={onRemove} />
      </div>
      <datalist id={tables}>
        {[...catalog.tables.values()].filter(isCurrent).map(({ id }) => (
          <option key={id} value={id} />
        ))}
      </datalist>
      <Columns verb="read" chosen={grant.columns} known={columns} onChange={(chosen) => onChange({ ...grant, columns: chosen })} />
      <Rule label="Rows that it reads" rule={grant.rows} onChange={(rows) => onChange({ ...grant, rows })} />
      <div className="row">
        {operations.map((operation) => (
          <Check
            key={operation}
            label={wordsOf(operation)}
            value={writes.some((write) => write.operation === operation)}
            onChange={(allowed) => allow(operation, allowed)}
          />
        ))}
      </div>
      {writes.map(
        (write, i) =>
          write.operation !== "DELETE" && (
            <Columns
              key={write.operation}
              verb={write.operation.toLowerCase()}
              chosen={write.columns}
              known={grant.columns ?? columns}
              onChange={(chosen) => onChange({ ...grant, write: writes.with(i, { ...write, columns: chosen }) })}
            />
          ),
      )}
      {writes.length > 0 && (
        <Rule label="Rows that it writes" rule={grant.writeRows} onChange={(writeRows) => onChange({ ...grant, writeRows })} />
      )}
      {writes.some(givesValues) && <Presets presets={grant.set ?? []} onChange={(set) => onChange({ ...grant, set })} />}
    </fieldset>
  );
}

const givesValues = ({ operation }: Write) => operation !== "DELETE";

interface ColumnsProps {
  verb: string;
  /** Null for all. An empty list is never taken for that. */
  chosen?: string[] | null;
  known?: string[];
  onChange(chosen: string[] | null): void;
}

function Columns({ verb, chosen, known, onChange }: ColumnsProps) {
  return (
    <div className="stack tight">
      <Check label={`It may ${verb} only some columns`} value={!!chosen} onChange={(some) => onChange(some ? [] : null)} />
      {chosen && <NameList aria-label={`Columns to ${verb}`} names={chosen} suggestions={known} onChange={onChange} />}
    </div>
  );
}

function Rule({ label, rule, onChange }: { label: string; rule?: string | null; onChange(rule: string | null): void }) {
  return (
    <Field label={label}>
      <textarea
        className="formula"
        rows={1}
        spellCheck={false}
        placeholder="All, or such as: owner = :sub"
        value={rule ?? ""}
        onChange={({ target }) => onChange(target.value || null)}
      />
    </Field>
  );
}
