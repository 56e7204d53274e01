import { useMemo, useState } from "react";
import { Link } from "wouter";
import { addressOf, type Catalog, isCurrent, isServed, selectAll, type Table, viewSource } from "../catalog/catalog";
import { SqlPreview } from "../catalog/preview";
import { Diagram } from "../diagram/diagram";
import { type Parameter, ParameterInputs, type Typed, WithArguments } from "../queries/parameters";
import { designerAddress } from "../queries/stored";
import { Badge, Status } from "../ui/badge";
import { Segments } from "../ui/controls";
import { address, useTabs } from "../ui/page";
import { Empty } from "../ui/states";
import { Decisions, Deprecation, Meaning, Uses } from "./element";
import { Relations } from "./links";

export function TablePane({ catalog, table }: { catalog: Catalog; table: Table }) {
  const [tab, tabs] = useTabs({
    columns: "Columns",
    rows: "Rows",
    relations: "Relations",
    diagram: "Diagram",
    about: "Concepts, notes and uses",
  });
  const isView = table.source === viewSource;
  return (
    <>
      <header className="row">
        <h2>
          {!isView && (
            <>
              <Link href={address("/sources", { source: table.source })}>{table.source}</Link>
              <span className="muted"> / </span>
            </>
          )}
          {table.name}
        </h2>
        {table.status !== "LIVE" && <Status of={table.status} />}
        <code className="muted grow" title="Its name in GraphQL">
          {table.field}
        </code>
        {isView && <Link href={address("/queries", { view: table.name })}>Definition and conflicts</Link>}
        {isCurrent(table) && table.routine !== "mutation" && (
          <Link className="button" href={designerAddress({ table: table.id })}>
            Make a query
          </Link>
        )}
      </header>
      {table.comment && <p className="muted lines">{table.comment}</p>}
      {(table.deprecation || tab === "about") && <Deprecation table={table} />}
      <Decisions catalog={catalog} table={table} />
      {tabs}
      {tab === "columns" && <Columns table={table} />}
      {tab === "rows" && <Rows key={table.id} table={table} />}
      {tab === "relations" && <Relations catalog={catalog} table={table} />}
      {tab === "diagram" && <Neighbourhood catalog={catalog} table={table} />}
      {tab === "about" && (
        <>
          <Meaning table={table} />
          <Uses table={table} />
        </>
      )}
    </>
  );
}

function Rows({ table }: { table: Table }) {
  const [typed, setTyped] = useState<Typed>({});
  if (table.routine === "mutation") return <Empty title="It changes its source">Call it as the mutation {table.field}.</Empty>;
  const parameters = table.arguments.map(
    ({ field, type, required }): Parameter => ({
      name: field,
      type: required ? `${type}!` : type,
      declaredType: null,
      default: null,
      description: null,
    }),
  );
  return (
    <>
      <ParameterInputs parameters={parameters} typed={typed} onChange={setTyped} />
      <WithArguments parameters={parameters} typed={typed}>
        {(variables) => {
          const passed = table.arguments.filter(({ field }) => Object.hasOwn(variables, field));
          return <SqlPreview name={table.id} sql={selectAll(table, passed)} variables={variables} />;
        }}
      </WithArguments>
    </>
  );
}

function Neighbourhood({ catalog, table }: { catalog: Catalog; table: Table }) {
  const [steps, setSteps] = useState("1");
  const around = useMemo(() => [table], [table]);
  return (
    <Diagram name={table.id} catalog={catalog} around={around} steps={Number(steps)}>
      <Segments label="Reach" value={steps} onChange={setSteps} options={{ 1: "Neighbours", 2: "Two steps", 3: "Three steps" }} />
    </Diagram>
  );
}

function Columns({ table }: { table: Table }) {
  return (
    <table aria-label="Columns">
      <thead>
        <tr>
          <th>Column</th>
          <th>Type</th>
          <th>In the source</th>
          <th>Remarks</th>
        </tr>
      </thead>
      <tbody>
        {table.columns.filter(isServed).map((column) => (
          <tr key={column.name}>
            <th>
              <Link href={addressOf(table, column)}>{column.name}</Link> {table.key.includes(column.name) && <Badge>Key</Badge>}
            </th>
            <td>
              {column.type}
              {column.nullable && <span className="muted"> or null</span>}
            </td>
            <td className="muted">{column.nativeType}</td>
            <td>
              {column.status !== "LIVE" ? <Status of={column.status} /> : column.deprecation && <Status of="DEPRECATED" />}{" "}
              {column.renamedTo ? `Now ${column.renamedTo}` : column.expression ? <code>{column.expression}</code> : column.comment}
            </td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
