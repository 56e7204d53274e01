// A query as the designer holds it.
import type { Operator } from "./operators";
import { type ColumnRef, defaultName, isPlain, isTotal, sameTerm, type Term, termOf } from "./terms";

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

export interface Output extends Term {
  as: string;
}

export interface Test {
  term: Term;
  operator: Operator;
  /** Null until the user gives one. */
  value: string | null;
  /** Takes the place of the value. */
  parameter: string | null;
  /** Whether a null passes an operator that only excludes, such as "is not". In SQL it would not. */
  keepsNulls: boolean;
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
  /** The same for the totals of a group. */
  having: Test[][];
}

/** A key is an output of the first part, or where `sortsByOutputs` allows, any column of its tables. */
export interface SortKey {
  term: Term;
  descending: boolean;
}

export interface Design {
  parts: Part[];
  order: SortKey[];
  limit: number | null;
}

export const emptyPart: Part = { combine: "UNION", distinct: false, tables: [], outputs: [], where: [], having: [] };
export const emptyDesign: Design = { parts: [emptyPart], order: [], limit: null };

/** The first of `wanted`, `wanted2`, `wanted3` and so on that is not taken in any case. */
export function freeName(wanted: string, taken: string[]): string {
  const lower = new Set(taken.map((name) => name.toLowerCase()));
  let name = wanted;
  for (let n = 2; lower.has(name.toLowerCase()); n++) name = `${wanted}${n}`;
  return name;
}

/** An output for a term, with a name that none of the others has. */
export function outputOf(term: Term, others: Output[]): Output {
  const taken = others.map(({ as }) => as);
  const name = defaultName(term);
  const wanted = term.column && freeName(name, taken) !== name ? `${term.column.alias}_${name}` : name;
  return { ...termOf(term), as: freeName(wanted, taken) };
}

export function testsOf({ where, having }: Part): Test[] {
  return [...where.flat(), ...having.flat()];
}

/** Keeps the tests that pass, and the clauses that still have one. */
export function onlyTests(clauses: Test[][], stays: (test: Test) => boolean): Test[][] {
  return clauses.map((clause) => clause.filter(stays)).filter((clause) => clause.length > 0);
}

/** Whether a part gives one row for each group of rows. */
export function isGrouped({ outputs, having }: Part): boolean {
  return having.length > 0 || outputs.some(isTotal);
}

/** Replaces an output. The conditions on it follow it for as long as it is a total, and otherwise go. */
export function withOutput(part: Part, place: number, output: Output): Part {
  const old = part.outputs[place] ?? output;
  const follows = isTotal(output) || output.formula !== old.formula;
  const having = onlyTests(part.having, ({ term }) => follows || !sameTerm(term, old)).map((clause) =>
    clause.map((test) => (sameTerm(test.term, old) ? { ...test, term: termOf(output) } : test)),
  );
  return { ...part, outputs: part.outputs.with(place, output), having };
}

/** Whether a design can be sorted only by what it shows. */
export function sortsByOutputs(parts: Part[]): boolean {
  return parts.length > 1 || parts.some((part) => part.distinct || isGrouped(part));
}

/** Gives a design other parts. A sort key follows an output that is edited, and goes with one that is removed. */
export function withParts(design: Design, parts: Part[]): Design {
  const before = design.parts[0]?.outputs ?? [];
  const { outputs, tables } = parts[0] ?? emptyPart;
  const isOfTable = (term: Term) => isPlain(term) && tables.some(({ alias }) => alias === term.column?.alias);
  const order = design.order.flatMap((key) => {
    const isThis = (output: Term) => sameTerm(output, key.term);
    if (outputs.some(isThis) || (!sortsByOutputs(parts) && isOfTable(key.term))) return [key];
    const edited = outputs.length === before.length ? outputs[before.findIndex(isThis)] : undefined;
    return edited ? [{ ...key, term: termOf(edited) }] : [];
  });
  return { ...design, parts, order };
}

/** Whether the result is without duplicate rows, as the last step that makes it decides. */
export function dropsDuplicates({ parts }: Design): boolean {
  const last = parts.at(-1) ?? emptyPart;
  return parts.length > 1 ? !last.combine.endsWith(" ALL") : last.distinct;
}

/** Has every step of a design drop duplicate rows, or keep them. */
export function withDuplicates(design: Design, dropped: boolean): Design {
  const parts = design.parts.map((part) => {
    const combine = part.combine.replace(" ALL", "") + (dropped ? "" : " ALL");
    return { ...part, combine: combine as Combine, distinct: dropped && design.parts.length === 1 };
  });
  return withParts(design, parts);
}
