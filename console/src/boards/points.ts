import { cellText, isNumeric, type Row, type TableColumn } from "../ui/data-table";

export type ChartKind = "LINE" | "BAR" | "SCATTER";
type Position = number | Date | string;

export interface Point {
  x: Position;
  y: Position;
  series: string;
}

/** What an axis can place. A time with no zone is put on a UTC axis as it is written. */
function positionOf(value: unknown, type: string): Position | undefined {
  if (value == null) return undefined;
  if (isNumeric(type)) return Number(value);
  if (!/^(Date|DateTime|LocalDateTime)$/.test(type)) return cellText(value);
  const moment = new Date(type === "LocalDateTime" ? `${value}Z` : String(value));
  return Number.isNaN(moment.getTime()) ? undefined : moment;
}

const none = "(none)";

/** The rows that have a place on both axes, in the order of x for a line. */
export function pointsOf(kind: ChartKind, rows: readonly Row[], x: TableColumn, y: TableColumn, split: string | null): Point[] {
  const points = rows.flatMap((row) => {
    const across =
      kind === "BAR" ? (positionOf(row[x.name], isNumeric(x.type) ? x.type : "String") ?? none) : positionOf(row[x.name], x.type);
    const up = positionOf(row[y.name], y.type);
    const series = split === null ? "" : row[split] == null ? none : cellText(row[split]);
    return across === undefined || up === undefined ? [] : [{ x: across, y: up, series }];
  });
  return kind === "LINE" ? points.sort((a, b) => Number(a.x > b.x) - Number(a.x < b.x)) : points;
}
