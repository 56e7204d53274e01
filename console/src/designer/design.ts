// A query as the designer holds it.
import type { Operator } from "./operators";

/** A column of one of a part's tables. */
export interface ColumnRef {
  alias: string;
  name: string;
}

export type JoinKind = "INNER" | "LEFT" | "RIGHT" | "FULL";
export type Combine = `${"UNION" | "INTERSECT" | "EXCEPT"}${"" | " ALL"}`;

/** Two columns that a join compares. */
export interface Pair {
  earlier: ColumnRef;
  column: string;
  cast: boolean;
}

export interface Joined {
  /** Its id in the catalog. */
  table: string;
  alias: string;
  join: JoinKind;
  /** Empty for the first table, and for one that the user has yet to join. */
  on: Pair[];
}

export interface Output extends ColumnRef {
  as: string;
}

export interface Test {
  column: ColumnRef;
  operator: Operator;
  /** Null until the user gives one. */
  value: string | null;
  /** Takes the place of the value. */
  parameter: string | null;
}

/** One SELECT. */
export interface Part {
  /** With the result of all the parts before it. */
  combine: Combine;
  distinct: boolean;
  tables: Joined[];
  outputs: Output[];
  /** A row must pass one test of each list. */
  where: Test[][];
}

/** A key is a column of the first part, and one of its outputs where there are more parts. */
export interface SortKey {
  column: ColumnRef;
  descending: boolean;
}

export interface Design {
  parts: Part[];
  order: SortKey[];
  limit: number | null;
}

export const emptyPart: Part = { combine: "UNION", distinct: false, tables: [], outputs: [], where: [] };
export const emptyDesign: Design = { parts: [emptyPart], order: [], limit: null };

export function sameColumn(a: ColumnRef, b: ColumnRef): boolean {
  return a.alias === b.alias && a.name === b.name;
}

/** The first of `wanted`, `wanted2`, `wanted3` and so on that is not taken in any case. */
export function freeName(wanted: string, taken: string[]): string {
  const lower = new Set(taken.map((name) => name.toLowerCase()));
  let name = wanted;
  for (let n = 2; lower.has(name.toLowerCase()); n++) name = `${wanted}${n}`;
  return name;
}

/** The columns that a design can be sorted by, or undefined if it is any of its tables'. */
export function sortable({ parts }: Design): Output[] | undefined {
  return parts.length > 1 || parts[0]?.distinct ? parts[0]?.outputs : undefined;
}

/** Gives a design other parts, and drops the sort keys that these no longer have. */
export function withParts(design: Design, parts: Part[]): Design {
  const outputs = sortable({ ...design, parts });
  const remains = ({ column }: SortKey) =>
    outputs ? outputs.some((output) => sameColumn(output, column)) : parts[0]?.tables.some(({ alias }) => alias === column.alias);
  return { ...design, parts, order: design.order.filter(remains) };
}
