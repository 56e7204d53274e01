import { ArrowUpRight, Square, SquareCheck } from "lucide-react";
import { type Catalog, isCurrent, needsNoCall, type Table } from "../catalog/catalog";
import { CatalogTree } from "../catalog/catalog-tree";
import { Badge } from "../ui/badge";
import type { TreeNode } from "../ui/tree";
import type { Part } from "./design";
import { aliasAt, type Route, type Ways, withColumn, withoutOutputs } from "./joins";
import { sameColumn, type Term } from "./terms";

interface ColumnPickerProps {
  catalog: Catalog;
  ways: Ways;
  part: Part;
  sortedBy: Term[];
  onChange(part: Part): void;
}

/** The tree in which columns are ticked. A column under a relation is joined by that relation. */
export function ColumnPicker({ catalog, ways, part, sortedBy, onChange }: ColumnPickerProps) {
  const nodesAt = (route: Route): TreeNode[] => {
    const table = route.steps.at(-1)?.to ?? route.table;
    const path = [route.table.id, ...route.steps.map(({ relation }) => relation.name)].join(".");
    const alias = aliasAt(part, route);
    const columns = table.columns.filter(isCurrent).map(({ name, type }): TreeNode => {
      const isThis = ({ column }: Term) => alias !== undefined && sameColumn(column, { alias, name });
      const checked = part.outputs.some(isThis);
      return {
        id: `column ${path}.${name}`,
        name,
        label: `${path}.${name}`,
        icon: checked ? SquareCheck : Square,
        detail: type,
        checked,
        activate: () => onChange(checked ? withoutOutputs(part, isThis, sortedBy) : withColumn(ways, part, route, name)),
      };
    });
    const relations = (ways.get(table.id) ?? []).map(
      (edge): TreeNode => ({
        id: `relation ${path}.${edge.relation.name}`,
        name: edge.relation.name,
        label: `${path}.${edge.relation.name}, a relation`,
        icon: ArrowUpRight,
        detail: edge.to.id,
        children: () => nodesAt({ ...route, steps: [...route.steps, edge] }),
      }),
    );
    return [...columns, ...relations];
  };
  const marked = (table: Table): Partial<TreeNode> => {
    const aliases = part.tables.filter((joined) => joined.table === table.id).map(({ alias }) => alias);
    const ticked = part.outputs.filter(({ column }) => column && aliases.includes(column.alias)).length;
    return aliases.length === 0 ? {} : { detail: <Badge tone="info">{ticked || "joined"}</Badge> };
  };
  return (
    <CatalogTree
      catalog={catalog}
      includes={(table) => isCurrent(table) && needsNoCall(table)}
      leaves={(table) => nodesAt({ table, steps: [] })}
      table={marked}
    />
  );
}
