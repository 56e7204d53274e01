import { request } from "../api/client";
import { graphql, type ResultOf } from "../api/graphql";
import { type Catalog, isServed, type Table } from "../catalog/catalog";
import { type ColumnRef, type Combine, type Design, emptyDesign, type JoinKind, type Part } from "./design";
import { negation, type Operator } from "./operators";

const DesignQuery = graphql(`
  query Design($sql: String!) {
    qis {
      queries { name }
      design(sql: $sql) {
        obstacle limit
        order { table name descending }
        selects {
          combine distinct
          tables { path alias join on { earlier { table name } column cast } }
          columns { table name as }
          where { column { table name } operator negated parameter value }
        }
      }
    }
  }
`);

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

function partOf(catalog: Catalog, queries: string[], select: Outline["selects"][number]) {
  const tables = select.tables.map((written) => ({ ...written, found: findTable(catalog, queries, written.path) }));
  const column = ({ table, name }: { table: number; name: string }): ColumnRef => {
    const { alias, found } = tables[table] ?? refuse(`${name} is of no table`);
    const known = named(found.columns.filter(isServed), (other) => other.name, name) ?? refuse(`${found.id} has no column ${name}`);
    return { alias, name: known.name };
  };
  const part: Part = {
    combine: (select.combine ?? "UNION") as Combine,
    distinct: select.distinct,
    tables: tables.map(({ found, alias, join, on }, table) => ({
      table: found.id,
      alias,
      join: (join ?? "INNER") as JoinKind,
      on: on.map((pair) => ({ earlier: column(pair.earlier), column: column({ table, name: pair.column }).name, cast: pair.cast })),
    })),
    outputs: select.columns.map((output) => ({ ...column(output), as: output.as ?? column(output).name })),
    where: select.where.map((clause) =>
      clause.map((test) => ({
        column: column(test.column),
        operator: test.negated ? negation(test.operator as Operator) : (test.operator as Operator),
        value: test.parameter === null ? test.value : null,
        parameter: test.parameter,
      })),
    ),
  };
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
  const order = design.order.map(({ table, name, descending }) => {
    const output = table === null ? named(part.outputs, ({ as }) => as, name) : undefined;
    if (output) return { column: { alias: output.alias, name: output.name }, descending };
    if (table === null && (read.length > 1 || part.tables.length > 1)) refuse(`it sorts by ${name} without naming its table`);
    return { column: column({ table: table ?? 0, name }), descending };
  });
  return { parts: read.map((one) => one.part), order, limit: design.limit };
}
