import { ArrowUpRight, Columns2, KeyRound, Network, Plus } from "lucide-react";
import { Redirect } from "wouter";
import {
  addressOf,
  type Catalog,
  findElement,
  findTable,
  isServed,
  type Table,
  tableId,
  typeOf,
  viewSource,
  WithCatalog,
} from "../catalog/catalog";
import { CatalogTree } from "../catalog/catalog-tree";
import { useSession } from "../shell/session";
import { Status } from "../ui/badge";
import { Button } from "../ui/controls";
import { useOpen } from "../ui/hooks";
import { address, Page, useAddress } from "../ui/page";
import { Empty } from "../ui/states";
import type { TreeNode } from "../ui/tree";
import { ColumnPane } from "./column-pane";
import { SourceDialog } from "./source-dialog";
import { FederationPane, SourcePane } from "./source-pane";
import { TablePane } from "./table-pane";
import { TypePane } from "./types";

export function Sources() {
  const [adding, add, stopAdding] = useOpen();
  const addButton = useSession().can("qisAddSource") && (
    <Button kind="primary" icon={Plus} onClick={add}>
      Add source
    </Button>
  );
  return (
    <Page title="Sources" actions={addButton} fills>
      <WithCatalog>
        {(catalog) =>
          catalog.sources.length === 0 ? (
            <Empty title="There are no sources yet">An admin can add a database, a file or a service here, or list it in qis.yaml.</Empty>
          ) : (
            <div className="split">
              <div>
                <SourceTree catalog={catalog} />
              </div>
              <div>
                <Pane catalog={catalog} />
              </div>
            </div>
          )
        }
      </WithCatalog>
      {adding && <SourceDialog onClose={stopAdding} />}
    </Page>
  );
}

function Pane({ catalog }: { catalog: Catalog }) {
  const { source: sourceName, table: tableName, column: columnName, element, link } = useAddress().parameters;
  const linked = link && [...catalog.tables.values(), ...catalog.types.values()].find(({ field }) => link.startsWith(`${field}.`));
  if (linked) return <Redirect to={`${addressOf(linked)}&tab=relations`} replace />;
  if (sourceName === undefined) return <FederationPane catalog={catalog} />;
  if (element) {
    const { table, column } = findElement(catalog, sourceName, element);
    return table ? (
      <Redirect to={addressOf(table, column)} replace />
    ) : (
      <Empty title={`There is no table or column ${sourceName}.${element}`} />
    );
  }
  if (tableName === undefined) {
    const source = catalog.sources.find(({ name }) => name === sourceName);
    return source ? (
      <SourcePane key={source.name} catalog={catalog} source={source} />
    ) : (
      <Empty title={`There is no source ${sourceName}`} />
    );
  }
  const table = findTable(catalog, sourceName, tableName);
  if (!table) return <Empty title={`There is no table ${tableId(sourceName, tableName)}`} />;
  if (columnName === undefined && table.typeKind) return <TypePane key={table.id} catalog={catalog} type={table} />;
  if (columnName === undefined) return <TablePane key={table.id} catalog={catalog} table={table} />;
  const column = table.columns.find(({ name }) => name === columnName);
  if (!column) return <Empty title={`${table.id} has no column ${columnName}`} />;
  return <ColumnPane key={addressOf(table, column)} catalog={catalog} table={table} column={column} />;
}

function SourceTree({ catalog }: { catalog: Catalog }) {
  const { parameters, navigate } = useAddress();
  const isChosen = (table: Table) => table.source === parameters.source && table.name === parameters.table;
  // The tab stays, so that one table after another can be looked at in the same way.
  const tab = parameters.column === undefined && parameters.table !== undefined ? parameters.tab : undefined;

  const leaves = (table: Table): TreeNode[] => [
    ...table.columns.filter(isServed).map((column) => ({
      id: addressOf(table, column),
      name: column.name,
      label: `${table.id}.${column.name}`,
      icon: table.key.includes(column.name) ? KeyRound : Columns2,
      detail: column.status === "LIVE" ? typeOf(table, column) : <Status of={column.status} />,
      selected: isChosen(table) && column.name === parameters.column,
      activate: () => navigate(addressOf(table, column)),
    })),
    ...table.relations.filter(isServed).map(({ name, targetSource, targetTable }) => ({
      id: `relation ${table.id}.${name}`,
      name,
      label: `${table.id}.${name}, a relation`,
      icon: ArrowUpRight,
      detail: tableId(targetSource, targetTable),
      activate: () => navigate(address("/sources", { source: targetSource, table: targetTable })),
    })),
  ];
  return (
    <CatalogTree
      catalog={catalog}
      includes={isServed}
      withServices
      leaves={leaves}
      before={[{ id: "all", name: "All sources", icon: Network, selected: !parameters.source, activate: () => navigate("/sources") }]}
      source={(source) =>
        source === viewSource
          ? {}
          : { selected: source === parameters.source && !parameters.table, activate: () => navigate(address("/sources", { source })) }
      }
      table={(table) => ({
        detail: table.status === "LIVE" ? undefined : <Status of={table.status} />,
        open: isChosen(table),
        selected: isChosen(table) && parameters.column === undefined,
        activate: () => navigate(address("/sources", { source: table.source, table: table.name, tab })),
      })}
    />
  );
}
