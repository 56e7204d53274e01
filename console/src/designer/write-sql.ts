import type { Catalog, Column } from "../catalog/catalog";
import { splitName, sqlName } from "../catalog/names";
import { count } from "../ui/words";
import { type Design, isGrouped, type Joined, type Output, type Pair, type Part, type SortKey, type Test, testsOf } from "./design";
import { excludes, literal, takesNothing, testSql } from "./operators";
import { type ColumnRef, defaultName, isGroupKey, isPlain, sameTerm, type Term, termSql } from "./terms";

export function columnOf(catalog: Catalog, part: Part, { alias, name }: ColumnRef): Column | undefined {
  const table = catalog.tables.get(part.tables.find((joined) => joined.alias === alias)?.table ?? "");
  return table?.columns.find((column) => column.name === name);
}

/** The GraphQL type of what a condition tests. A formula is taken for a number. */
export function typeOf(catalog: Catalog, part: Part, { column, total }: Term): string {
  if (!column || (total && total !== "min" && total !== "max")) return "Decimal";
  return columnOf(catalog, part, column)?.type ?? "String";
}

/** A column that has no nulls today may come to have some, so only a count is sure to have none. */
export const mayBeNull = ({ total }: Term) => !total?.startsWith("count");

export function hasComments(sql: string): boolean {
  return /--|\/\*/.test(sql.replace(/'[^']*'|"[^"]*"/g, ""));
}

const columnSql = ({ alias, name }: ColumnRef) => sqlName(alias, name);

function isFilled({ operator, value, parameter }: Test): boolean {
  return takesNothing(operator) || (parameter === null ? value !== null : parameter !== "");
}

/** Why a design makes no SQL yet. */
export function gapIn({ parts }: Design): string | undefined {
  const width = parts[0]?.outputs.length ?? 0;
  for (const [i, { outputs, tables }] of parts.entries()) {
    if (outputs.length === 0) return parts.length > 1 ? `Tick the columns of part ${i + 1}` : "Tick a column";
    if (outputs.length !== width) return `Part ${i + 1} has ${count(outputs.length, "column")}, and needs ${width} as part 1 has`;
    if (outputs.some(({ formula }) => formula?.trim() === "")) return "Write the formula of the computed column";
    if (outputs.some(({ formula }) => hasComments(formula ?? ""))) return "Take the comment out of the formula";
    const loose = tables.slice(1).find(({ on }) => on.length === 0);
    if (loose) return `Choose how ${loose.alias} joins the other tables`;
  }
}

/** Whether a condition still lacks its value. The SQL leaves it out, so that the rows stay in sight. */
export function hasUnfilledTest({ parts }: Design): boolean {
  return !parts.flatMap(testsOf).every(isFilled);
}

export function pairSql(alias: string, { earlier, column, cast }: Pair): string {
  return [columnSql({ alias, name: column }), columnSql(earlier)].map((side) => (cast ? `CAST(${side} AS text)` : side)).join(" = ");
}

function tableSql({ table, alias, join, on }: Joined, place: number): string {
  const path = splitName(table);
  const name = sqlName(...path) + (alias === path.at(-1) ? "" : ` ${sqlName(alias)}`);
  if (place === 0) return `FROM ${name}`;
  return `${join === "INNER" ? "" : `${join} `}JOIN ${name} ON ${on.map((pair) => pairSql(alias, pair)).join(" AND ")}`;
}

const outputName = (output: Output) => output.as.trim() || defaultName(output);

function outputSql(output: Output): string {
  const isOwnName = isPlain(output) && outputName(output) === output.column?.name;
  return termSql(output) + (isOwnName ? "" : ` AS ${sqlName(outputName(output))}`);
}

/** The lines of WHERE or HAVING. */
function conditionSql(catalog: Catalog, part: Part, keyword: string, clauses: Test[][]): string[] {
  const alternatives = ({ term, operator, value, parameter, keepsNulls }: Test) => {
    const tested = term.formula !== null && !term.total ? `(${termSql(term)})` : termSql(term);
    const test = testSql(tested, operator, parameter ? `:${parameter}` : literal(value ?? "", typeOf(catalog, part, term)));
    return keepsNulls && excludes(operator) && mayBeNull(term) ? [test, `${tested} IS NULL`] : [test];
  };
  return clauses
    .map((clause) => clause.filter(isFilled).flatMap(alternatives))
    .filter((tests) => tests.length > 0)
    .map((tests) => (tests.length > 1 ? `(${tests.join(" OR ")})` : tests.join("")))
    .map((clause, i) => `${i === 0 ? keyword : "  AND"} ${clause}`);
}

function partSql(catalog: Catalog, part: Part): string {
  const outputs = part.outputs.map(outputSql);
  const keys = part.outputs.flatMap((output, i) => (isGroupKey(output) ? [isPlain(output) ? termSql(output) : i + 1] : []));
  return [
    `SELECT ${part.distinct ? "DISTINCT " : ""}${outputs.join(outputs.join(", ").length > 90 ? ",\n       " : ", ")}`,
    ...part.tables.map(tableSql),
    ...conditionSql(catalog, part, "WHERE", part.where),
    ...(isGrouped(part) && keys.length > 0 ? [`GROUP BY ${keys.join(", ")}`] : []),
    ...conditionSql(catalog, part, "HAVING", part.having),
  ].join("\n");
}

/** The SQL of a design, or empty text while it has a gap. */
export function sqlOf(catalog: Catalog, design: Design): string {
  const { parts, order, limit } = design;
  if (gapIn(design)) return "";
  let sql = "";
  for (const [i, part] of parts.entries()) {
    // Parts combine from the top down, where in SQL an INTERSECT would go first.
    const intersects = (other?: Part) => other?.combine.startsWith("INTERSECT");
    if (i > 1 && intersects(part) && !intersects(parts[i - 1])) sql = `(${sql})`;
    sql += (i > 0 ? `\n${part.combine}\n` : "") + partSql(catalog, part);
  }
  const key = ({ term, descending }: SortKey) => {
    const output = parts.length > 1 || !isPlain(term) ? parts[0]?.outputs.find((other) => sameTerm(other, term)) : undefined;
    return (output ? sqlName(outputName(output)) : termSql(term)) + (descending ? " DESC" : "");
  };
  if (order.length > 0) sql += `\nORDER BY ${order.map(key).join(", ")}`;
  return limit === null ? sql : `${sql}\nLIMIT ${limit}`;
}
