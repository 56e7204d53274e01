import type { Completion } from "@codemirror/autocomplete";
import type { SQLNamespace } from "@codemirror/lang-sql";
import { type Catalog, isCurrent, type Table } from "./catalog";
import { sqlName } from "./names";

export function columnCompletions(table: Table): Completion[] {
  return table.columns.filter(isCurrent).map(({ name, type }) => ({ label: name, apply: sqlName(name), detail: type, boost: 1 }));
}

/** Every source, table and column, for the SQL editor. */
export function catalogCompletions(catalog: Catalog): SQLNamespace {
  // A dot in a key separates levels, unless a backslash goes before it.
  const keyOf = (table: Table) => table.path.map((part) => part.replaceAll(".", "\\.")).join(".");
  return Object.fromEntries([...catalog.tables.values()].filter(isCurrent).map((table) => [keyOf(table), columnCompletions(table)]));
}
