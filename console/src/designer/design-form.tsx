import { Plus } from "lucide-react";
import { type ReactNode, useId } from "react";
import type { Catalog } from "../catalog/catalog";
import { Button, Check, Segments, Select } from "../ui/controls";
import { Empty } from "../ui/states";
import { columnsOf } from "./column-select";
import { Conditions } from "./conditions";
import {
  type Combine,
  type Design,
  dropsDuplicates,
  emptyPart,
  isGrouped,
  type Part,
  sortsByOutputs,
  testsOf,
  withDuplicates,
  withParts,
} from "./design";
import type { Ways } from "./joins";
import { Outputs } from "./outputs";
import { Sorting } from "./sorting";
import { Tables } from "./tables";
import { isPlain, plain } from "./terms";
import { Totals } from "./totals";

const combines: Record<Combine, string> = {
  "UNION ALL": "Add its rows",
  UNION: "Add its rows, without duplicates",
  INTERSECT: "Keep only rows that it has too, without duplicates",
  "INTERSECT ALL": "Keep only rows that it has too, one for one",
  EXCEPT: "Take its rows away, without duplicates",
  "EXCEPT ALL": "Take its rows away, one for one",
};

interface DesignFormProps {
  catalog: Catalog;
  ways: Ways;
  design: Design;
  /** The place of the part that is being edited. */
  active: number;
  onActive(place: number): void;
  onChange(design: Design): void;
}

export function DesignForm({ catalog, ways, design, active, onActive, onChange }: DesignFormProps) {
  const { parts } = design;
  const part = parts[active] ?? emptyPart;
  const setPart = (next: Part) => onChange(withParts(design, parts.with(active, next)));
  const setParts = (next: Part[], place: number) => {
    onChange(withParts(design, next));
    onActive(place);
  };
  const parameters = parts.flatMap(testsOf).flatMap((test) => test.parameter ?? []);
  const addPart = () => setParts([...parts, { ...emptyPart, combine: dropsDuplicates(design) ? "UNION" : "UNION ALL" }], parts.length);
  const headings = active > 0 ? parts[0]?.outputs : undefined;
  const shared = { catalog, part, onChange: setPart };
  return (
    <>
      {parts.length > 1 && (
        <div className="row">
          <Segments
            label="Part"
            value={String(active)}
            options={Object.fromEntries(parts.map((_, i) => [i, `Part ${i + 1}`]))}
            onChange={(place) => onActive(Number(place))}
          />
          {active > 0 && (
            <Select label="How it combines" value={part.combine} options={combines} onChange={(combine) => setPart({ ...part, combine })} />
          )}
          <span className="grow" />
          <Button kind="quiet" onClick={() => setParts(parts.toSpliced(active, 1), Math.max(active - 1, 0))}>
            Remove this part
          </Button>
        </div>
      )}
      {part.tables.length === 0 ? (
        <Empty title="Tick columns in the tree">
          {headings
            ? `This part needs one for each of ${headings.map(({ as }) => as).join(", ")}, in that order.`
            : "Take them from any tables and sources. The joins follow from the foreign keys and links."}
        </Empty>
      ) : (
        <div className="design">
          <Step title="Show">
            <Outputs {...shared} headings={headings} sortedBy={sortedBy(design, active)} />
          </Step>
          <Step title="From">
            <Tables {...shared} ways={ways} />
          </Step>
          <Step title="Where">
            <Conditions
              catalog={catalog}
              part={part}
              parameters={parameters}
              noun="condition"
              among={columnsOf(catalog, part.tables).map(plain)}
              clauses={part.where}
              onChange={(where) => setPart({ ...part, where })}
            />
          </Step>
          {isGrouped(part) && (
            <Step title="Totals">
              <Totals {...shared} ways={ways} parameters={parameters} />
            </Step>
          )}
          <Step title={parts.length > 1 ? "Sort all" : "Sort"}>
            <Sorting catalog={catalog} design={design} onChange={onChange} />
          </Step>
          <Step title="Combine">
            <div className="row">
              <Button kind="quiet" icon={Plus} onClick={addPart}>
                Add or take away other rows
              </Button>
              <span className="grow" />
              <Check
                label="Leave out duplicate rows"
                value={dropsDuplicates(design)}
                onChange={(dropped) => onChange(withDuplicates(design, dropped))}
              />
            </div>
          </Step>
        </div>
      )}
    </>
  );
}

/** The columns of a part that the sorting needs. */
export function sortedBy({ parts, order }: Design, active: number) {
  return active === 0 && !sortsByOutputs(parts) ? order.map(({ term }) => term).filter(isPlain) : [];
}

function Step({ title, children }: { title: string; children: ReactNode }) {
  const heading = useId();
  return (
    <section aria-labelledby={heading}>
      <h3 id={heading}>{title}</h3>
      {children}
    </section>
  );
}
