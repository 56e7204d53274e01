import { useState } from "react";
import { useAsk } from "../api/hooks";
import { previewed } from "../catalog/preview";
import { holdsValue, namedType, type TypeRef, typeRef, typeText } from "../data/rows";
import { Button, Field } from "../ui/controls";
import { DataTable, type Row } from "../ui/data-table";
import { submitted } from "../ui/dialog";
import { Empty, Loaded, Problem } from "../ui/states";
import { actingAs, blankClaims, parseClaims } from "./claims";
import type { Role } from "./definition";

interface SchemaField {
  name: string;
  type: TypeRef;
  args: { name: string; defaultValue: string | null; type: { kind: string } }[];
}

type Fields = { fields: SchemaField[] } | null;

const fields = `fields { name ${typeRef} args { name defaultValue type { kind } } }`;
const Roots = `query RoleRoots { reads: __type(name: "Query") { ${fields} } writes: __type(name: "Mutation") { fields { name } } }`;
const RowType = `query RoleRow($name: String!) { type: __type(name: $name) { ${fields} } }`;

const needsArgument = ({ args }: SchemaField) => args.some(({ type, defaultValue }) => type.kind === "NON_NULL" && defaultValue === null);

/** Whether a root field gives the rows of a table, a view or a stored query. */
const givesRows = ({ name, type, args }: SchemaField) =>
  [name, `${name}_row`].includes(namedType(type).name ?? "") && args.some((arg) => arg.name === "limit");

/** What a role is served, found by asking qis as that role. */
export function RolePreview({ role }: { role: Role }) {
  const [claims, setClaims] = useState(blankClaims(role.claims));
  const [fault, setFault] = useState<Error>();
  const headers = actingAs(role.name, claims);
  const asked = useAsk<{ reads: Fields; writes: Fields }, object>(Roots, {}, { headers, keepLast: true });
  const apply = submitted((text) => {
    try {
      parseClaims(text("claims"));
      setClaims(text("claims"));
      setFault(undefined);
    } catch (error) {
      setFault(error as Error);
    }
  });
  return (
    <>
      {role.claims.length > 0 && (
        <form className="stack tight" onSubmit={apply}>
          <Field label="Claims" hint="Those of the login to see it as. Its row rules read them.">
            <input name="claims" className="formula" defaultValue={claims} spellCheck={false} autoComplete="off" />
          </Field>
          <div>
            <Button type="submit">See it with these claims</Button>
          </div>
          <Problem error={fault} />
        </form>
      )}
      <Loaded asked={asked}>{({ reads, writes }) => <Served reads={reads} writes={writes} headers={headers} />}</Loaded>
    </>
  );
}

function Served({ reads, writes, headers }: { reads: Fields; writes: Fields; headers: Record<string, string> }) {
  const [chosen, setChosen] = useState<string>();
  const roots = reads?.fields ?? [];
  const tables = roots.filter(givesRows);
  const table = tables.find(({ name }) => name === chosen) ?? tables[0];
  const isOwn = ({ name }: SchemaField) => !/^(qis($|[A-Z])|_)/.test(name);
  const others = roots.filter((root) => isOwn(root) && !tables.some(({ name }) => root.name === name || root.name.startsWith(`${name}_`)));
  const facts = { "Other fields": others, Mutations: writes?.fields.filter(isOwn) ?? [] };
  return (
    <>
      {table ? (
        <>
          <Field label="Table or query">
            <select value={table.name} onChange={({ target }) => setChosen(target.value)}>
              {tables.map(({ name }) => (
                <option key={name}>{name}</option>
              ))}
            </select>
          </Field>
          <Table root={table} headers={headers} />
        </>
      ) : (
        <Empty title="It may read no table or query" />
      )}
      <dl className="facts">
        {Object.entries(facts).flatMap(([title, found]) => [
          <dt key={title}>{title}</dt>,
          <dd key={`${title} are`}>{found.map(({ name }) => name).join(", ") || "None"}</dd>,
        ])}
      </dl>
    </>
  );
}

function Table({ root, headers }: { root: SchemaField; headers: Record<string, string> }) {
  const asked = useAsk<{ type: Fields }, object>(RowType, { name: namedType(root.type).name }, { headers });
  return (
    <Loaded asked={asked}>
      {({ type }) => {
        const columns = type?.fields.filter((field) => holdsValue(field) && !needsArgument(field)) ?? [];
        const names = columns.map(({ name }) => name).join(", ");
        if (needsArgument(root) || columns.length === 0) return <p className="muted">It needs arguments, and gives {names}.</p>;
        return <Rows name={root.name} columns={columns} headers={headers} />;
      }}
    </Loaded>
  );
}

function Rows({ name, columns, headers }: { name: string; columns: SchemaField[]; headers: Record<string, string> }) {
  const query = `query RoleRows { rows: ${name}(limit: ${previewed + 1}) { ${columns.map((column) => column.name)} } }`;
  const shown = columns.map((column) => ({ name: column.name, type: typeText(column.type) }));
  return (
    <Loaded asked={useAsk<{ rows: Row[] }, object>(query, {}, { headers })}>
      {({ rows }) => <DataTable name={name} columns={shown} rows={rows.slice(0, previewed)} cut={rows.length > previewed} />}
    </Loaded>
  );
}
