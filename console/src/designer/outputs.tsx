import { ChevronLeft, CopyPlus, Plus, X } from "lucide-react";
import { type Catalog, isCurrent } from "../catalog/catalog";
import { Status } from "../ui/badge";
import { Button, IconButton, Select } from "../ui/controls";
import { type Output, outputOf, type Part, withOutput } from "./design";
import { withoutOutputs } from "./joins";
import {
  defaultName,
  type Period,
  periods,
  periodsFor,
  rowCount,
  sameTerm,
  type Term,
  type Total,
  termWords,
  totals,
  totalsFor,
} from "./terms";
import { columnOf } from "./write-sql";

interface OutputsProps {
  catalog: Catalog;
  part: Part;
  /** The first part's columns, which name those of any other. */
  headings?: Output[];
  sortedBy: Term[];
  onChange(part: Part): void;
}

const blankFormula: Term = { column: null, formula: "", total: null, period: null };

/** The columns of a part, to name, total, order and remove. */
export function Outputs(props: OutputsProps) {
  const { part, onChange } = props;
  const append = (term: Term) => onChange({ ...part, outputs: [...part.outputs, outputOf(term, part.outputs)] });
  // A key that a move leaves as it is keeps the focus on what was moved.
  const originOf = ({ column }: Term) => (column ? `${column.alias}.${column.name}` : "");
  return (
    <div className="stack tight">
      <ul className="outputs">
        {part.outputs.map((output, i) => {
          const earlier = part.outputs.slice(0, i).filter((other) => originOf(other) === originOf(output));
          return <OutputEditor key={`${originOf(output)} ${earlier.length}`} {...props} output={output} place={i} />;
        })}
      </ul>
      <div className="row">
        {!part.outputs.some((output) => sameTerm(output, rowCount)) && (
          <Button kind="quiet" icon={Plus} onClick={() => append(rowCount)}>
            Count the rows
          </Button>
        )}
        <Button kind="quiet" icon={Plus} onClick={() => append(blankFormula)}>
          Computed column
        </Button>
      </div>
    </div>
  );
}

function OutputEditor({ catalog, part, headings, sortedBy, onChange, output, place }: OutputsProps & { output: Output; place: number }) {
  const { outputs } = part;
  const column = output.column && columnOf(catalog, part, output.column);
  const origin = output.formula === null ? termWords({ ...output, total: null, period: null }) : `column ${place + 1}`;
  const change = (changes: Partial<Output>) => onChange(withOutput(part, place, { ...output, ...changes }));

  const type = output.column ? (column?.type ?? "String") : undefined;
  const offered = {
    each: "Each value",
    ...Object.fromEntries([...totalsFor(type), output.total ?? []].flat().map((total) => [total, totals[total]])),
    ...Object.fromEntries([...periodsFor(type), output.period ?? []].flat().map((period) => [period, periods[period]])),
  };
  const summarize = (choice: string) => {
    const term = { ...output, total: choice in totals ? (choice as Total) : null, period: choice in periods ? (choice as Period) : null };
    // A name that the user has not chosen follows what the column shows.
    const others = outputs.toSpliced(place, 1);
    const isGiven = [defaultName(output), outputOf(output, others).as].includes(output.as);
    change(isGiven ? outputOf(term, others) : term);
  };
  const another = totalsFor(type)
    .map((total) => ({ ...output, total }))
    .find((term) => !outputs.some((other) => sameTerm(other, term)));
  const isRowCount = sameTerm(output, rowCount);
  return (
    <li>
      <div>
        {headings ? (
          <strong>{headings[place]?.as ?? "One too many"}</strong>
        ) : (
          <input
            className="name"
            aria-label={`Name of ${origin}`}
            title="Its name in the result"
            value={output.as}
            placeholder={defaultName(output)}
            size={Math.max((output.as || defaultName(output)).length, 4)}
            onChange={(event) => change({ as: event.target.value })}
          />
        )}
        {output.formula === null ? (
          <span className="muted">{origin}</span>
        ) : (
          <input
            className="formula"
            aria-label={`Formula of ${origin}`}
            aria-invalid={output.formula.trim() === ""}
            placeholder="SQL, such as price * quantity"
            autoFocus={output.formula === ""}
            spellCheck={false}
            value={output.formula}
            size={Math.max(output.formula.length, 28)}
            onChange={(event) => change({ formula: event.target.value })}
          />
        )}
        {!isRowCount && (
          <Select<string>
            label={`What to show of ${origin}`}
            value={output.total ?? output.period ?? "each"}
            options={offered}
            onChange={summarize}
          />
        )}
      </div>
      {column && !isCurrent(column) && <Status of={column.status} />}
      {output.total && !isRowCount && another && (
        <IconButton
          icon={CopyPlus}
          label={`Add another total of ${origin}`}
          onClick={() => onChange({ ...part, outputs: outputs.toSpliced(place + 1, 0, outputOf(another, outputs)) })}
        />
      )}
      {place > 0 && (
        <IconButton
          icon={ChevronLeft}
          label={`Move ${origin} left`}
          onClick={() => onChange({ ...part, outputs: outputs.toSpliced(place, 1).toSpliced(place - 1, 0, output) })}
        />
      )}
      <IconButton icon={X} label={`Remove ${origin}`} onClick={() => onChange(withoutOutputs(part, (_, i) => i === place, sortedBy))} />
    </li>
  );
}
