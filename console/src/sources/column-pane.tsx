import { Link } from "wouter";
import { addressOf, type Catalog, type Column, type Table, typeOf } from "../catalog/catalog";
import { Badge, Status } from "../ui/badge";
import { Decisions, Deprecation, Meaning, Uses } from "./element";

export function ColumnPane({ catalog, table, column }: { catalog: Catalog; table: Table; column: Column }) {
  return (
    <>
      <header className="row">
        <h2>
          <Link href={addressOf(table)}>{table.id}</Link>
          <span className="muted"> / </span>
          {column.name}
        </h2>
        {table.key.includes(column.name) && <Badge>Key</Badge>}
        {column.status !== "LIVE" && <Status of={column.status} />}
      </header>
      {column.comment && <p className="muted lines">{column.comment}</p>}
      <dl className="facts">
        <dt>In GraphQL</dt>
        <dd>
          <code>
            {table.field}.{column.field}: {typeOf(table, column)}
            {!table.typeKind && !column.nullable && "!"}
          </code>
        </dd>
        {!table.typeKind && column.nativeType && (
          <>
            <dt>In the source</dt>
            <dd>
              <code>{column.nativeType}</code>
            </dd>
          </>
        )}
        {column.expression && (
          <>
            <dt>Computed as</dt>
            <dd>
              <code>{column.expression}</code>
            </dd>
          </>
        )}
      </dl>
      <Deprecation table={table} column={column} />
      <Decisions catalog={catalog} table={table} column={column} />
      <Meaning table={table} column={column} />
      <Uses table={table} column={column} />
    </>
  );
}
