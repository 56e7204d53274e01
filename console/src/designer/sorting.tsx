import { Plus, X } from "lucide-react";
import type { Catalog } from "../catalog/catalog";
import { Button, IconButton, Select } from "../ui/controls";
import { columnsOf, TermSelect } from "./column-select";
import { type Design, emptyPart, type SortKey, sortsByOutputs } from "./design";
import { isPlain, plain, sameTerm, termOf } from "./terms";

/** The order of the whole result, and how many of its rows are kept. */
export function Sorting({ catalog, design, onChange }: { catalog: Catalog; design: Design; onChange(design: Design): void }) {
  const { parts, order, limit } = design;
  const { outputs, tables } = parts[0] ?? emptyPart;
  const among = sortsByOutputs(parts) ? outputs : [...columnsOf(catalog, tables).map(plain), ...outputs.filter((term) => !isPlain(term))];
  const next = [...outputs, ...among].find((term) => !order.some((key) => sameTerm(key.term, term)));
  const setOrder = (keys: SortKey[]) => onChange({ ...design, order: keys });
  return (
    <div className="stack tight">
      {order.map((key, i) => (
        <fieldset key={i} className="row" aria-label={`Sort key ${i + 1}`}>
          {i > 0 && <span className="connective">then</span>}
          <TermSelect label="Column" among={among} value={key.term} onChange={(term) => setOrder(order.with(i, { ...key, term }))} />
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
          <Button kind="quiet" icon={Plus} onClick={() => setOrder([...order, { term: termOf(next), descending: false }])}>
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
