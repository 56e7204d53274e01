import { Braces, Database, Globe, Layers, Table2 } from "lucide-react";
import { useDeferredValue, useState } from "react";
import { Status } from "../ui/badge";
import { SearchBox } from "../ui/controls";
import { Empty } from "../ui/states";
import { Tree, type TreeNode } from "../ui/tree";
import { matches } from "../ui/words";
import { type Catalog, type Table, viewSource } from "./catalog";

interface CatalogTreeProps {
  catalog: Catalog;
  includes(table: Table): boolean;
  /** What lies under a table. */
  leaves(table: Table): TreeNode[];
  /** What the nodes of a source and of a table have besides their names. */
  source?(name: string): Partial<TreeNode>;
  table(table: Table): Partial<TreeNode>;
  /** Nodes above the sources. */
  before?: TreeNode[];
  /** List the GraphQL services too, with their types. */
  withServices?: boolean;
}

/** Up to this many tables, the sources start open. */
const fewTables = 60;
const mostFound = 100;

/** The sources and their tables, with a search over the names at every level. */
export function CatalogTree({ catalog, includes, leaves, source, table, before = [], withServices }: CatalogTreeProps) {
  const [typed, setTyped] = useState("");
  const search = useDeferredValue(typed.trim());
  const groups = [
    ...catalog.sources
      .filter(({ service }) => withServices || !service)
      .map(({ name, health, service, tables, types }) => ({
        id: name,
        name,
        icon: service ? Globe : Database,
        health,
        tables: service ? types : tables,
      })),
    ...(catalog.views.length > 0 ? [{ id: viewSource, name: "Views", icon: Layers, health: "UP", tables: catalog.views }] : []),
  ];

  let found = 0;
  const tableNodes = (shown: Table): TreeNode[] => {
    const node = {
      id: `table ${shown.id}`,
      name: shown.name,
      label: shown.id,
      icon: shown.typeKind ? Braces : Table2,
      children: () => leaves(shown),
      ...table(shown),
    };
    if (!search) return [node];
    const hits = matches(shown.id, search) ? undefined : leaves(shown).filter((leaf) => matches(leaf.label ?? leaf.name, search));
    if (hits?.length === 0 || ++found > mostFound) return [];
    return [hits ? { ...node, open: true, children: () => hits } : node];
  };
  const nodes = groups.flatMap(({ id, name, icon, health, tables }): TreeNode[] => {
    const children = tables.filter(includes).flatMap(tableNodes);
    if (search && children.length === 0) return [];
    const open = !!search || catalog.tables.size <= fewTables || children.some((child) => child.open);
    const detail = health === "UP" ? String(children.length) : <Status of={health} />;
    return [{ id: `source ${id}`, name, icon, detail, open, children: () => children, ...source?.(id) }];
  });

  return (
    <>
      <SearchBox label="Search tables and columns" value={typed} onChange={setTyped} />
      {search && nodes.length === 0 ? (
        <Empty title="Nothing has that name" />
      ) : (
        <Tree key={search} label="Tables and columns" nodes={search ? nodes : [...before, ...nodes]} />
      )}
      {found > mostFound && (
        <p className="muted small">
          The first {mostFound} of {found.toLocaleString("en")} tables. Type more to narrow them.
        </p>
      )}
    </>
  );
}
