import "./data-table.css";
import { useMutation } from "@tanstack/react-query";
import { ArrowDown, ArrowUp, Download } from "lucide-react";
import { useMemo, useState } from "react";
import type { Answer } from "../api/client";
import { Button } from "./controls";
import { csvOf, download } from "./download";
import { Notices, Problem } from "./states";
import { count } from "./words";

export type Row = Record<string, unknown>;

export interface TableColumn {
  name: string;
  /** Its GraphQL type. */
  type: string;
}

export function isNumeric(type: string): boolean {
  return /^(Int|BigInt|Float|Decimal)!?$/.test(type);
}

export function cellText(value: unknown): string {
  return value == null ? "" : typeof value === "object" ? JSON.stringify(value) : String(value);
}

const collator = new Intl.Collator(undefined, { numeric: true });

interface Order {
  column: TableColumn;
  descending: boolean;
}

/** Nulls go last either way. Numbers too long for a double are told apart by their digits. */
function sorted(rows: readonly Row[], { column, descending }: Order): Row[] {
  const numeric = isNumeric(column.type);
  return rows.toSorted(({ [column.name]: a }, { [column.name]: b }) => {
    if (a == null || b == null) return Number(a == null) - Number(b == null);
    const byText = () => collator.compare(cellText(a), cellText(b));
    const order = numeric ? Number(a) - Number(b) || Math.sign(Number(a)) * byText() : byText();
    return descending ? -order : order;
  });
}

const page = 200;

interface DataTableProps {
  /** Names the table for screen readers, and its CSV file. */
  name: string;
  columns: readonly TableColumn[];
  rows: readonly Row[];
  /** The rows are only the first of their kind. */
  cut?: boolean;
  /** Reads all the rows of which these are the first, for the CSV file. */
  readAll?(): Promise<Answer<Row[]>>;
}

/** Rows that sort by a click on a heading, and download as CSV. */
export function DataTable({ name, columns, rows, cut, readAll }: DataTableProps) {
  const [order, setOrder] = useState<Order>();
  const [drawn, setDrawn] = useState(page);
  const shown = useMemo(() => (order ? sorted(rows, order) : rows), [rows, order]);
  const staysCut = cut && !readAll;
  const save = useMutation({
    mutationFn: async () => {
      const { data: all, notices } = cut && readAll ? await readAll() : { data: rows, notices: [] };
      const cells = (order ? sorted(all, order) : all).map((row) => columns.map((column) => cellText(row[column.name])));
      download(
        `${name}${staysCut ? `-first-${rows.length}` : ""}.csv`,
        "text/csv",
        csvOf([columns.map((column) => column.name), ...cells]),
      );
      return notices;
    },
  });
  return (
    <div className="stack tight">
      <div className="framed data-table">
        <table aria-label={name}>
          <thead>
            <tr>
              {columns.map((column) => (
                <Heading key={column.name} column={column} order={order} onOrder={setOrder} />
              ))}
            </tr>
          </thead>
          <tbody>
            {shown.slice(0, drawn).map((row, i) => (
              <tr key={i}>
                {columns.map((column) => (
                  <Cell key={column.name} column={column} value={row[column.name]} />
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      <div className="row">
        <span className="muted small grow">
          {cut ? `The first ${count(rows.length, "row")}${order ? ", sorted among themselves" : ""}` : count(rows.length, "row")}
        </span>
        {rows.length > drawn && (
          <Button kind="quiet" onClick={() => setDrawn(drawn * 5)}>
            Show more than {drawn.toLocaleString("en")}
          </Button>
        )}
        <Button kind="quiet" icon={Download} aria-busy={save.isPending} onClick={() => save.isPending || save.mutate()}>
          {staysCut ? "Download these as CSV" : "Download CSV"}
        </Button>
      </div>
      <Problem error={save.error} />
      <Notices notices={save.data ?? []} />
    </div>
  );
}

function Heading({ column, order, onOrder }: { column: TableColumn; order?: Order; onOrder(order?: Order): void }) {
  const mine = order?.column.name === column.name ? order : undefined;
  return (
    <th className={isNumeric(column.type) ? "number" : undefined} aria-sort={mine && (mine.descending ? "descending" : "ascending")}>
      <button type="button" title={column.type} onClick={() => onOrder(mine?.descending ? undefined : { column, descending: !!mine })}>
        {column.name}
        {mine?.descending ? <ArrowDown /> : <ArrowUp />}
      </button>
    </th>
  );
}

function Cell({ column, value }: { column: TableColumn; value: unknown }) {
  const text = value == null ? "null" : cellText(value);
  return (
    <td className={`${isNumeric(column.type) ? "number" : ""} ${value == null ? "null" : ""}`} title={text.length > 40 ? text : undefined}>
      {text.replace(/\r?\n/g, " ↵ ")}
    </td>
  );
}
