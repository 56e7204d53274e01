import type { Catalog } from "../catalog/catalog";
import { Callout } from "../ui/states";
import { Conditions } from "./conditions";
import type { Part } from "./design";
import { repeaterOf, type Ways } from "./joins";
import { isGroupKey, isTotal, readsTable, rowCount, termOf, termWords } from "./terms";

interface TotalsProps {
  catalog: Catalog;
  ways: Ways;
  part: Part;
  /** The names that the design's parameters have. */
  parameters: string[];
  onChange(part: Part): void;
}

const list = new Intl.ListFormat("en");

/** How a part's rows are grouped, and the conditions on its totals. */
export function Totals({ catalog, ways, part, parameters, onChange }: TotalsProps) {
  const keys = part.outputs.filter(isGroupKey).map(termWords);
  const additive = part.outputs.filter(({ total }) => total === "sum" || total === "avg" || total === "count");
  const repeated = additive.flatMap((output) => {
    const read = part.tables.filter(({ alias }) => readsTable(output, alias)).map(({ alias }) => alias);
    const repeater = repeaterOf(ways, part, read);
    return repeater ? [`${termWords(output)} takes each value once for every matching row of ${repeater}.`] : [];
  });
  return (
    <div className="stack tight">
      <p className="muted small grouping">
        {keys.length > 0 ? `One row for each ${list.format(keys)}.` : "One row, for all the rows together."}
      </p>
      {repeated.length > 0 && <Callout tone="warn">{repeated.join("\n")}</Callout>}
      <Conditions
        catalog={catalog}
        part={part}
        parameters={parameters}
        noun="condition on a total"
        among={[...part.outputs.filter(isTotal).map(termOf), rowCount]}
        clauses={part.having}
        onChange={(having) => onChange({ ...part, having })}
      />
    </div>
  );
}
