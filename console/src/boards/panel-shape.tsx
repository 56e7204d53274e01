import { Plus, X } from "lucide-react";
import { Button, IconButton, Select } from "../ui/controls";
import { isNumeric, type TableColumn } from "../ui/data-table";
import type { Filter, Panel } from "./model";
import { namesOf, optionsOf, Pick, PickColumns } from "./pick";

export type Change = (changes: Partial<Panel>) => void;

const summaries: Record<NonNullable<Panel["summary"]>, string> = {
  COUNT: "The number of rows",
  SUM: "The sum",
  AVERAGE: "The average",
  MINIMUM: "The least",
  MAXIMUM: "The greatest",
};

const tests: Record<Filter["test"], string> = {
  IS: "is",
  IS_NOT: "is not",
  CONTAINS: "contains",
  BELOW: "is below",
  AT_MOST: "is at most",
  ABOVE: "is above",
  AT_LEAST: "is at least",
  EMPTY: "is empty",
  NOT_EMPTY: "is not empty",
};

const takesValue = ({ test }: Filter) => test !== "EMPTY" && test !== "NOT_EMPTY";
const needsValues = ({ kind, summary }: Panel) => summary !== "COUNT" && (kind !== "TABLE" || summary !== null);

/** Whether enough is chosen to show something. */
export function isComplete(panel: Panel): boolean {
  if (panel.formula !== null) return panel.formula.trim() !== "";
  const placed = panel.kind === "TABLE" || panel.kind === "FIGURE" || panel.x !== null;
  return placed && (!needsValues(panel) || panel.y !== null) && panel.filters.every((filter) => !takesValue(filter) || filter.value !== "");
}

interface ShapeProps {
  panel: Panel;
  columns: readonly TableColumn[];
  change: Change;
}

/** The choices of what a panel shows of its rows. */
export function ShapeFields({ panel, columns, change }: ShapeProps) {
  const { kind, summary } = panel;
  const chart = kind !== "TABLE" && kind !== "FIGURE";
  const all = namesOf(columns);
  const values =
    kind === "BAR" || summary === "SUM" || summary === "AVERAGE" ? namesOf(columns.filter(({ type }) => isNumeric(type))) : all;
  const summarize = (next: Panel["summary"]) => {
    const plainTable = kind === "TABLE" && next === null;
    change({ summary: next, columns: [], y: next === "COUNT" || plainTable ? null : panel.y, ...(plainTable && { x: null, split: null }) });
  };
  return (
    <>
      <div className="fields">
        <Pick
          label="Show"
          value={summary}
          options={optionsOf(summaries)}
          none={kind === "FIGURE" ? "The one value" : "Each row"}
          onChange={summarize}
        />
        {chart && <Pick label="Horizontal axis" value={panel.x} options={all} onChange={(x) => change({ x })} />}
        {needsValues(panel) && (
          <Pick label={chart ? "Vertical axis" : "Of column"} value={panel.y} options={values} onChange={(y) => change({ y })} />
        )}
        {kind === "TABLE" && summary && (
          <Pick label="For each" value={panel.x} options={all} none="All rows together" onChange={(x) => change({ x })} />
        )}
        {chart && <Pick label="Split by" value={panel.split} options={all} none="Nothing" onChange={(split) => change({ split })} />}
      </div>
      {kind === "TABLE" && !summary && (
        <PickColumns all={columns.map(({ name }) => name)} value={panel.columns} onChange={(chosen) => change({ columns: chosen })} />
      )}
      <Filters panel={panel} columns={columns} change={change} />
    </>
  );
}

function Filters({ panel: { filters }, columns, change }: ShapeProps) {
  const names = Object.fromEntries(namesOf(columns));
  return (
    <div className="stack tight">
      {filters.map((filter, i) => {
        const edit = (changes: Partial<Filter>) => change({ filters: filters.with(i, { ...filter, ...changes }) });
        const dated = columns.some(({ name, type }) => name === filter.column && type === "Date") && filter.test !== "CONTAINS";
        return (
          <div key={i} className="filter">
            <Select
              label="Column"
              value={filter.column}
              options={{ ...names, [filter.column]: filter.column }}
              onChange={(column) => edit({ column })}
            />
            <Select label="Test" value={filter.test} options={tests} onChange={(test) => edit({ test })} />
            {takesValue(filter) && (
              <input
                aria-label="Value"
                type={dated ? "date" : "text"}
                required
                value={filter.value}
                onChange={(event) => edit({ value: event.target.value })}
              />
            )}
            <IconButton icon={X} label="Remove the filter" onClick={() => change({ filters: filters.toSpliced(i, 1) })} />
          </div>
        );
      })}
      <div>
        <Button
          kind="quiet"
          icon={Plus}
          onClick={() => change({ filters: [...filters, { column: columns[0]?.name ?? "", test: "IS", value: "" }] })}
        >
          {filters.length === 0 ? "Only some rows" : "And"}
        </Button>
      </div>
    </div>
  );
}
