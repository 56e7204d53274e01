import { request } from "../api/client";
import { graphql, type ResultOf } from "../api/graphql";
import { type Catalog, isServed, type Table } from "../catalog/catalog";
import { type Combine, type Design, emptyDesign, isGrouped, type JoinKind, type Part, type Test } from "./design";
import { excludes, negation, type Operator } from "./operators";
import { type ColumnRef, isGroupKey, type Period, plain, sameTerm, type Term, type Total, termOf } from "./terms";

const TestFields = graphql(`
  fragment TestFields on QisDesignTest { column { table name formula total period } operator negated parameter value }
`);

const DesignQuery = graphql(
  `
  query Design($sql: String!) {
    qis {
      queries { name }
      design(sql: $sql) {
        obstacle limit
        order { output table name descending }
        selects {
          combine distinct
          tables { path alias join on { earlier { table name } column cast } }
          columns { table name formula total period as }
          where { ...TestFields }
          groupBy { output table name }
          having { ...TestFields }
        }
      }
    }
  }
`,
  [TestFields],
);

type WrittenTest = ResultOf<typeof TestFields>;
type Outline = ResultOf<typeof DesignQuery>["qis"]["design"];

/** Says what in a text cannot be shown as a design. */
export class Obstacle extends Error {}

function refuse(what: string): never {
  throw new Obstacle(what);
}

/** The one item of a name, as SQL finds it: by its exact spelling, or else in any case. */
function named<Item>(items: Item[], nameOf: (item: Item) => string, name: string): Item | undefined {
  const alike = items.filter((item) => nameOf(item).toLowerCase() === name.toLowerCase());
  const exact = alike.filter((item) => nameOf(item) === name);
  return [exact, alike].find((found) => found.length === 1)?.[0];
}

function findTable(catalog: Catalog, queries: string[], path: string[]): Table {
  const tables = [...catalog.tables.values()].filter(isServed);
  const name = path.join(".");
  if (path.length === 1 && named(queries, String, name)) refuse(`it reads the stored query ${name}`);
  return (
    named(tables, (table) => table.path.join("\0"), path.join("\0")) ??
    named(tables, (table) => table.name, name) ??
    refuse(`no source has the table ${name}`)
  );
}

/** A formula's box has one line. */
function onOneLine(formula: string): string {
  return formula.replace(/'[^']*'|"[^"]*"|--.*|\s+/g, (piece) => {
    if (piece.trim() === "" || piece.startsWith("--")) return " ";
    return /[\r\n]/.test(piece) ? refuse("a text in a formula has several lines") : piece;
  });
}

/** Reads "a <> 1 OR a IS NULL" as one test that keeps nulls. */
function foldNulls(clause: Test[]): Test[] {
  const admitsNulls = (test?: Test, next?: Test) =>
    !!test && excludes(test.operator) && next?.operator === "IS NULL" && sameTerm(test.term, next.term);
  return clause.flatMap((test, i) => {
    if (admitsNulls(clause[i - 1], test)) return [];
    return [{ ...test, keepsNulls: !excludes(test.operator) || admitsNulls(test, clause[i + 1]) }];
  });
}

function partOf(catalog: Catalog, queries: string[], select: Outline["selects"][number]) {
  const tables = select.tables.map((written) => ({ ...written, found: findTable(catalog, queries, written.path) }));
  const column = ({ table, name }: { table: number; name: string }): ColumnRef => {
    const { alias, found } = tables[table] ?? refuse(`${name} is of no table`);
    const known = named(found.columns.filter(isServed), (other) => other.name, name) ?? refuse(`${found.id} has no column ${name}`);
    return { alias, name: known.name };
  };
  const term = (written: WrittenTest["column"]): Term => ({
    column: written.name === "" ? null : column(written),
    formula: written.formula && onOneLine(written.formula),
    total: written.total as Total | null,
    period: written.period as Period | null,
  });
  const test = (written: WrittenTest): Test => ({
    term: term(written.column),
    operator: written.negated ? negation(written.operator as Operator) : (written.operator as Operator),
    value: written.parameter === null ? written.value : null,
    parameter: written.parameter,
    keepsNulls: false,
  });
  const part: Part = {
    combine: (select.combine ?? "UNION") as Combine,
    distinct: select.distinct,
    tables: tables.map(({ found, alias, join, on }, table) => ({
      table: found.id,
      alias,
      join: (join ?? "INNER") as JoinKind,
      on: on.map((pair) => ({ earlier: column(pair.earlier), column: column({ table, name: pair.column }).name, cast: pair.cast })),
    })),
    outputs: select.columns.map((output) => ({ ...term(output), as: output.as ?? column(output).name })),
    where: select.where.map((clause) => foldNulls(clause.map(test))),
    having: select.having.map((clause) => foldNulls(clause.map(test))),
  };
  // In GROUP BY a bare name is a column before it is an output.
  const keys = select.groupBy.map(({ output, table, name }): Term => {
    if (output !== null) return part.outputs[output] ?? refuse("it groups by no column");
    const place = table ?? tables.findIndex(({ found }) => named(found.columns.filter(isServed), (other) => other.name, name));
    if (place >= 0) return plain(column({ table: place, name }));
    return named(part.outputs, ({ as }) => as, name) ?? refuse(`it groups by ${name}, which is no column`);
  });
  const shown = isGrouped(part) ? part.outputs.filter(isGroupKey) : [];
  const within = (some: Term[], all: Term[]) => some.every((one) => all.some((other) => sameTerm(one, other)));
  if (!within(keys, shown) || !within(shown, keys)) refuse("it does not group by just the columns that it shows beside its totals");
  return { part, column };
}

/** The design that a text stands for. It throws an Obstacle if there is none. */
export async function readSql(catalog: Catalog, sql: string): Promise<Design> {
  if (sql.trim() === "") return emptyDesign;
  const { design, queries } = (await request(DesignQuery, { sql })).data.qis;
  if (design.obstacle) refuse(design.obstacle.replace("the form", "the designer"));
  const names = queries.map(({ name }) => name);
  const read = design.selects.map((select) => partOf(catalog, names, select));
  const { part, column } = read[0] ?? refuse("it has no SELECT");
  const order = design.order.map(({ output: place, table, name, descending }) => {
    const output = place !== null ? part.outputs[place] : table === null && named(part.outputs, ({ as }) => as, name);
    if (output) return { term: termOf(output), descending };
    if (table === null && (read.length > 1 || part.tables.length > 1)) refuse(`it sorts by ${name} without naming its table`);
    return { term: plain(column({ table: table ?? 0, name })), descending };
  });
  return { parts: read.map((one) => one.part), order, limit: design.limit };
}
