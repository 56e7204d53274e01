import { Plus, X } from "lucide-react";
import type { Catalog } from "../catalog/catalog";
import { Button, IconButton, Select } from "../ui/controls";
import { ColumnSelect, columnsOf } from "./column-select";
import { type Design, type SortKey, sameColumn, sortable } from "./design";

/** The order of the whole result, and how many of its rows are kept. */
export function Sorting({ catalog, design, onChange }: { catalog: Catalog; design: Design; onChange(design: Design): void }) {
  const { parts, order, limit } = design;
  const among = sortable(design) ?? columnsOf(catalog, parts[0]?.tables ?? []);
  const next = [...(parts[0]?.outputs ?? []), ...among].find((column) => !order.some((key) => sameColumn(key.column, column)));
  const setOrder = (keys: SortKey[]) => onChange({ ...design, order: keys });
  return (
    <div className="stack tight">
      {order.map((key, i) => (
        <fieldset key={i} className="row" aria-label={`Sort key ${i + 1}`}>
          {i > 0 && <span className="connective">then</span>}
          <ColumnSelect
            label="Column"
            among={among}
            value={key.column}
            onChange={(column) => setOrder(order.with(i, { ...key, column }))}
          />
          <Select
            label="Direction"
            value={key.descending ? "down" : "up"}
            options={{ up: "ascending", down: "descending" }}
            onChange={(direction) => setOrder(order.with(i, { ...key, descending: direction === "down" }))}
          />
          <IconButton icon={X} label="Remove this sort key" onClick={() => setOrder(order.toSpliced(i, 1))} />
        </fieldset>
      ))}
      <div className="row">
        {next && (
          <Button
            kind="quiet"
            icon={Plus}
            onClick={() => setOrder([...order, { column: { alias: next.alias, name: next.name }, descending: false }])}
          >
            Add sorting
          </Button>
        )}
        <span className="grow" />
        <label className="check">
          Most rows
          <input
            className="limit"
            inputMode="numeric"
            placeholder="all"
            maxLength={9}
            value={limit ?? ""}
            onChange={({ target: { value } }) => /^\d*$/.test(value) && onChange({ ...design, limit: value === "" ? null : Number(value) })}
          />
        </label>
      </div>
    </div>
  );
}
