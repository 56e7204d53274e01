import { type ReactNode, useMemo } from "react";
import { graphql, type ResultOf } from "../api/graphql";
import { useAsk } from "../api/hooks";
import { address } from "../ui/page";
import { Loaded } from "../ui/states";
import { quoteName, splitName } from "./names";

const TableFields = graphql(`
  fragment TableFields on QisTable {
    name field status renamedTo deprecation comment key
    columns { name field type nativeType nullable status renamedTo expression deprecation comment supersededFields }
    relations { name status many link cast curated columns targetSource targetTable targetColumns }
  }
`);

const CatalogQuery = graphql(
  `
  query Catalog {
    qis {
      version
      sources { name version health error problems tables { ...TableFields } }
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
}

export interface Catalog {
  version: number;
  sources: Source[];
  views: Table[];
  /** Every table and view, by id. */
  tables: Map<string, Table>;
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
  const sources = qis.sources.map((source) => ({ ...source, tables: source.tables.map((table) => placed(source.name, table)) }));
  const views = qis.views.flatMap(({ table }) => (table ? [placed(viewSource, table)] : []));
  const all = [...sources.flatMap((source) => source.tables), ...views];
  return { version: qis.version, sources, views, tables: new Map(all.map((table) => [table.id, table])) };
}

export function WithCatalog({ children }: { children: (catalog: Catalog) => ReactNode }) {
  const asked = useAsk(CatalogQuery, {});
  const data = asked.data?.data;
  const catalog = useMemo(() => data && catalogOf(data), [data]);
  return <Loaded asked={asked}>{() => catalog && children(catalog)}</Loaded>;
}

/** Whether a new query should use a table, column or relation. */
export function isCurrent({ status }: { status: Table["status"] }): boolean {
  return status === "LIVE" || status === "RESTORED";
}

export function isServed({ status }: { status: Table["status"] }): boolean {
  return status !== "RETIRED";
}

/** "table" or "table.column", as the API takes it beside a source's name. */
export function elementOf(table: Table, column?: { name: string }): string {
  return column ? `${table.name}.${quoteName(column.name)}` : table.name;
}

export function findElement(catalog: Catalog, source: string, element: string): { table?: Table; column?: Column } {
  const whole = catalog.tables.get(tableId(source, element));
  if (whole) return { table: whole };
  const parts = splitName(element);
  const name = parts.pop();
  const table = catalog.tables.get(tableId(source, parts.map(quoteName).join(".")));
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
