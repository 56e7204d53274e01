import type { Catalog, Column } from "../catalog/catalog";
import { splitName, sqlName } from "../catalog/names";
import { count } from "../ui/words";
import { type ColumnRef, type Design, type Joined, type Pair, type Part, type SortKey, sameColumn, type Test } from "./design";
import { literal, takesNothing, testSql } from "./operators";

export function columnOf(catalog: Catalog, part: Part, { alias, name }: ColumnRef): Column | undefined {
  const table = catalog.tables.get(part.tables.find((joined) => joined.alias === alias)?.table ?? "");
  return table?.columns.find((column) => column.name === name);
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
    const loose = tables.slice(1).find(({ on }) => on.length === 0);
    if (loose) return `Choose how ${loose.alias} joins the other tables`;
  }
}

/** Whether a condition still lacks its value. The SQL leaves it out, so that the rows stay in sight. */
export function hasUnfilledTest({ parts }: Design): boolean {
  return parts.some(({ where }) => !where.flat().every(isFilled));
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

const outputName = ({ as, name }: Part["outputs"][number]) => as.trim() || name;

function partSql(catalog: Catalog, part: Part): string {
  const outputs = part.outputs.map(
    (output) => columnSql(output) + (outputName(output) === output.name ? "" : ` AS ${sqlName(outputName(output))}`),
  );
  const test = ({ column, operator, value, parameter }: Test) =>
    testSql(columnSql(column), operator, parameter ? `:${parameter}` : literal(value ?? "", columnOf(catalog, part, column)?.type ?? ""));
  const clauses = part.where
    .map((clause) => clause.filter(isFilled).map(test))
    .filter((tests) => tests.length > 0)
    .map((tests) => (tests.length > 1 ? `(${tests.join(" OR ")})` : tests.join("")));
  return [
    `SELECT ${part.distinct ? "DISTINCT " : ""}${outputs.join(outputs.join(", ").length > 90 ? ",\n       " : ", ")}`,
    ...part.tables.map(tableSql),
    ...clauses.map((clause, i) => `${i === 0 ? "WHERE" : "  AND"} ${clause}`),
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
  const key = ({ column, descending }: SortKey) => {
    const output = parts.length > 1 ? parts[0]?.outputs.find((other) => sameColumn(other, column)) : undefined;
    return (output ? sqlName(outputName(output)) : columnSql(column)) + (descending ? " DESC" : "");
  };
  if (order.length > 0) sql += `\nORDER BY ${order.map(key).join(", ")}`;
  return limit === null ? sql : `${sql}\nLIMIT ${limit}`;
}
