import { type ReactNode, useMemo } from "react";
import { graphql, type ResultOf } from "../api/graphql";
import { useAsk } from "../api/hooks";
import { address } from "../ui/page";
import { Loaded } from "../ui/states";
import { quoteName, splitName, sqlName } from "./names";

const TableFields = graphql(`
  fragment TableFields on QisTable {
    name field status renamedTo deprecation comment key typeKind routine decision revision
    arguments { name field type required }
    columns { name field type nativeType nullable status renamedTo expression deprecation comment supersededFields unique decision revision }
    relations { name status many link cast curated columns targetSource targetTable targetColumns }
  }
`);

const CatalogQuery = graphql(
  `
  query Catalog {
    qis {
      version
      sources {
        name kind version firstVersion health error diagnosis problems passedOver
        service { dialect composes }
        pendingChanges { kind element message proposedSql }
        tables { ...TableFields }
      }
      questions { source element message choices }
      views { name table { ...TableFields } }
    }
  }
`,
  [TableFields],
);

/** The source that the API gives as the home of integrated views. */
export const viewSource = "qis.views";

export type Column = ResultOf<typeof TableFields>["columns"][number];
export type Relation = ResultOf<typeof TableFields>["relations"][number];

export interface Table extends ResultOf<typeof TableFields> {
  source: string;
  /** "source.table", or a view's bare name. */
  id: string;
  /** The parts of its name in SQL. */
  path: string[];
}

export interface Source extends Omit<ResultOf<typeof CatalogQuery>["qis"]["sources"][number], "tables"> {
  tables: Table[];
  /** A GraphQL service has these in place of tables. Their columns are their members, and they hold no rows. */
  types: Table[];
}

export type Question = ResultOf<typeof CatalogQuery>["qis"]["questions"][number];

export interface Catalog {
  version: number;
  sources: Source[];
  views: Table[];
  /** Every table and view, by id. */
  tables: Map<string, Table>;
  /** Every type of a GraphQL service, by id. */
  types: Map<string, Table>;
  questions: Question[];
}

/** The relation of a table to another, which may be followed from either end. */
export interface Edge {
  from: Table;
  to: Table;
  relation: Relation;
}

export function tableId(source: string, table: string): string {
  return source === viewSource ? table : `${source}.${table}`;
}

function catalogOf({ qis }: ResultOf<typeof CatalogQuery>): Catalog {
  const placed = (source: string, table: ResultOf<typeof TableFields>): Table => {
    const id = tableId(source, table.name);
    return { ...table, source, id, path: splitName(id) };
  };
  const sources = qis.sources.map((source): Source => {
    const own = source.tables.map((table) => placed(source.name, table));
    return source.service ? { ...source, tables: [], types: own } : { ...source, tables: own, types: [] };
  });
  const views = qis.views.flatMap(({ table }) => (table ? [placed(viewSource, table)] : []));
  const byId = (all: Table[]) => new Map(all.map((table) => [table.id, table]));
  const tables = byId([...sources.flatMap((source) => source.tables), ...views]);
  const types = byId(sources.flatMap((source) => source.types));
  return { version: qis.version, sources, views, tables, types, questions: qis.questions };
}

export function WithCatalog({ children }: { children: (catalog: Catalog) => ReactNode }) {
  const asked = useAsk(CatalogQuery, {}, { tellsOfOutage: ({ qis }) => qis.sources.some(({ health }) => health === "DOWN") });
  const data = asked.data?.data;
  const catalog = useMemo(() => data && catalogOf(data), [data]);
  return <Loaded asked={asked}>{() => catalog && children(catalog)}</Loaded>;
}

/** Whether a new query should use a table, column or relation. */
export function isCurrent({ status }: { status: Table["status"] }): boolean {
  return status === "LIVE" || status === "RESTORED";
}

/** Whether SQL reads a table by its name alone, as it does all but some routines and endpoints. */
export function needsNoCall(table: Table): boolean {
  return table.routine !== "mutation" && table.columns.length > 0 && !table.arguments.some(({ required }) => required);
}

/** The SELECT of a whole table, with a parameter for each of some of its arguments. */
export function selectAll(table: Table, passed: Table["arguments"]): string {
  const call = passed.map(({ name, field }) => `${sqlName(name)} => :${field}`).join(", ");
  return `SELECT * FROM ${sqlName(...table.path)}${call && `(${call})`}`;
}

export function isServed({ status }: { status: Table["status"] }): boolean {
  return status !== "RETIRED";
}

/** "table" or "table.column", as the API takes it beside a source's name. */
export function elementOf(table: Table, column?: { name: string }): string {
  return column ? `${table.name}.${quoteName(column.name)}` : table.name;
}

export function findTable(catalog: Catalog, source: string, name: string): Table | undefined {
  return catalog.tables.get(tableId(source, name)) ?? catalog.types.get(tableId(source, name));
}

/** What a decision about a table or column names, with the revision that the user sees. */
export function targetOf(table: Table, column?: Column): { source: string; element: string; revision: string } {
  return { source: table.source, element: elementOf(table, column), revision: (column ?? table).revision };
}

/** A column's type, or that of a service's member as its schema writes it. */
export function typeOf(table: Table, column: Column): string {
  if (!table.typeKind) return column.type;
  return column.nativeType ? column.nativeType + (column.nullable ? "" : "!") : "";
}

export function findElement(catalog: Catalog, source: string, element: string): { table?: Table; column?: Column } {
  const whole = findTable(catalog, source, element);
  if (whole) return { table: whole };
  const parts = splitName(element);
  const name = parts.pop();
  const table = findTable(catalog, source, parts.map(quoteName).join("."));
  return { table, column: table?.columns.find((column) => column.name === name) };
}

export function addressOf(table: Table, column?: { name: string }): string {
  return address("/sources", { source: table.source, table: table.name, column: column?.name });
}

/** Each foreign key and link between current tables, once, and from its many side where it has one. */
export function edgesOf(catalog: Catalog): Edge[] {
  const edges = new Map<string, Edge>();
  for (const from of catalog.tables.values()) {
    for (const relation of from.relations) {
      const to = catalog.tables.get(tableId(relation.targetSource, relation.targetTable));
      if (!to || ![from, to, relation].every(isCurrent)) continue;
      const ends = [JSON.stringify([from.id, relation.columns]), JSON.stringify([to.id, relation.targetColumns])].sort().join();
      if (!edges.has(ends) || !relation.many) edges.set(ends, { from, to, relation });
    }
  }
  return [...edges.values()];
}
