// What a query can show, test or sort by: a column or a formula, or what is made of one.
import { sqlName } from "../catalog/names";
import { isNumeric } from "../ui/data-table";

/** A column of one of a part's tables. */
export interface ColumnRef {
  alias: string;
  name: string;
}

export const totals = {
  count: "Count",
  "count distinct": "Count of different values",
  sum: "Sum",
  avg: "Average",
  min: "Least",
  max: "Greatest",
};

export const periods = { year: "By year", quarter: "By quarter", month: "By month", week: "By week", day: "By day", hour: "By hour" };

export type Total = keyof typeof totals;
export type Period = keyof typeof periods;

/** It has a column or a formula, but for the number of rows, which has neither. */
export interface Term {
  column: ColumnRef | null;
  /** SQL over the columns of the part's tables. */
  formula: string | null;
  total: Total | null;
  period: Period | null;
}

export const rowCount: Term = { column: null, formula: null, total: "count", period: null };

export function plain({ alias, name }: ColumnRef): Term {
  return { column: { alias, name }, formula: null, total: null, period: null };
}

/** The term alone, of something that has more. */
export function termOf({ column, formula, total, period }: Term): Term {
  return { column, formula, total, period };
}

export function sameColumn(a: ColumnRef | null, b: ColumnRef | null): boolean {
  return a?.alias === b?.alias && a?.name === b?.name;
}

export function sameTerm(a: Term, b: Term): boolean {
  return sameColumn(a.column, b.column) && a.formula === b.formula && a.total === b.total && a.period === b.period;
}

export function isPlain({ column, total, period }: Term): boolean {
  return column !== null && total === null && period === null;
}

export function termSql({ column, formula, total, period }: Term): string {
  const operand = column ? sqlName(column.alias, column.name) : (formula?.trim() ?? "*");
  if (period === "hour") return `date_trunc('hour', ${operand})`;
  if (period) return `CAST(date_trunc('${period}', ${operand}) AS date)`;
  if (total === "count distinct") return `count(DISTINCT ${operand})`;
  return total ? `${total}(${operand})` : operand;
}

/** Such as "Sum of sale.price". */
export function termWords({ column, formula, total, period }: Term): string {
  const operand = column ? `${column.alias}.${column.name}` : formula;
  if (operand === null) return "Number of rows";
  if (period) return `${operand} by ${period}`;
  return total ? `${totals[total]} of ${operand}` : operand;
}

/** What a term is called in the result until the user names it. */
export function defaultName({ column, total, period }: Term): string {
  if (!column) return total?.replace(" ", "_") ?? "computed";
  if (period) return `${column.name}_${period}`;
  return total ? `${total.replace(" ", "_")}_${column.name}` : column.name;
}

/** The totals that make sense of a GraphQL type, or of a formula, whose type is not known. */
export function totalsFor(type: string | undefined): Total[] {
  if (type === undefined || isNumeric(type)) return ["sum", "avg", "min", "max", "count", "count distinct"];
  if (type === "JSON" || type.startsWith("[")) return ["count"];
  return type === "Boolean" || type === "UUID" ? ["count", "count distinct"] : ["count", "count distinct", "min", "max"];
}

export function periodsFor(type: string | undefined): Period[] {
  const all = Object.keys(periods) as Period[];
  if (type === "Date") return all.filter((period) => period !== "hour");
  return type === "DateTime" || type === "LocalDateTime" ? all : [];
}

const aggregate = /^(count|sum|avg|min|max|bool_and|bool_or|every|string_agg|array_agg|variance|stddev|(var|stddev)_(samp|pop))$/;

/** The words and parentheses of a formula, in lower case, without its texts, quoted names, comments and subqueries. */
function wordsIn(formula: string): string[] {
  const bare = formula.toLowerCase().replace(/'[^']*'|"[^"]*"|--.*|\/\*[\s\S]*?\*\//g, " ");
  const words: string[] = bare.match(/\w+|[()]/g) ?? [];
  for (let i = 0; i < words.length; i++) {
    if (words[i] === "(" && (words[i + 1] === "select" || words[i + 1] === "with")) words.splice(i, after(words, i) - i);
  }
  return words;
}

/** The place after the parenthesis that closes the one at a place. */
function after(words: string[], open: number): number {
  let depth = 0;
  for (let i = open; i < words.length; i++) {
    depth += Number(words[i] === "(") - Number(words[i] === ")");
    if (depth === 0) return i + 1;
  }
  return words.length;
}

/** Whether a term makes one value of many rows. */
export function isTotal({ total, formula }: Term): boolean {
  const words = wordsIn(formula ?? "");
  const startsTotal = (word: string, i: number) => {
    if (!aggregate.test(word) || words[i + 1] !== "(") return false;
    const end = after(words, i + 1);
    return words[words[end] === "filter" ? after(words, end + 1) : end] !== "over";
  };
  return total !== null || words.some(startsTotal);
}

/** Whether rows are grouped by a term that stands beside totals. A window is computed after the grouping. */
export function isGroupKey(term: Term): boolean {
  return !isTotal(term) && !wordsIn(term.formula ?? "").includes("over");
}

/** Whether a term names a table. */
export function readsTable({ column, formula }: Term, alias: string): boolean {
  return column?.alias === alias || !!formula?.toLowerCase().includes(`${sqlName(alias).toLowerCase()}.`);
}
