import { parseValue, valueFromASTUntyped } from "graphql";
import { useState } from "react";
import { Redirect } from "wouter";
import { useAsk } from "../api/hooks";
import { previewed } from "../catalog/preview";
import { type Parameter, ParameterInputs, type Typed, WithArguments } from "../queries/parameters";
import { Snippets } from "../queries/snippets";
import { useSession } from "../shell/session";
import { SearchBox } from "../ui/controls";
import { address, Choice, ChoiceGroup, Page, useAddress } from "../ui/page";
import { Empty, Loaded, Problem } from "../ui/states";
import { matches } from "../ui/words";
import {
  callOf,
  FieldRows,
  type Input,
  inputFields,
  namedType,
  passing,
  type TypeRef,
  typeRef,
  typeText,
  useCallInputs,
  useColumns,
  valueFields,
} from "./rows";

interface RootField {
  name: string;
  description: string | null;
  type: TypeRef;
  args: Input[];
}

const RootFields = `query RootFields { root: __type(name: "Query") { fields { name description ${typeRef} args { ${inputFields} } } } }`;

const isTable = ({ name, type, args }: RootField) =>
  type.kind === "LIST" && (namedType(type).name === name || !!callOf(args)) && !args.some((arg) => arg.name === "by");
const isQuery = ({ name, type }: RootField) => namedType(type).name === `${name}_row`;

/** The tables and stored queries that a role may read, for those who have no curator's views. */
export function Data() {
  const asked = useAsk<{ root: { fields: RootField[] } }, object>(RootFields, {});
  return (
    <Page title="Data" fills>
      <Loaded asked={asked}>{({ root }) => <Browser tables={root.fields.filter(isTable)} queries={root.fields.filter(isQuery)} />}</Loaded>
    </Page>
  );
}

function Browser({ tables, queries }: { tables: RootField[]; queries: RootField[] }) {
  const { role } = useSession();
  const { field: chosen } = useAddress().parameters;
  const [search, setSearch] = useState("");
  const all = [...queries, ...tables];
  if (!all[0]) return <Empty title={`The role ${role} may read no table or query`} />;
  if (chosen === undefined) return <Redirect to={address("/data", { field: all[0].name })} replace />;
  const field = all.find(({ name }) => name === chosen);
  return (
    <div className="split">
      <div>
        <SearchBox label="Search tables and queries" value={search} onChange={setSearch} />
        {!all.some(({ name }) => matches(name, search)) && <Empty title="Nothing has that name" />}
        {Object.entries({ "Stored queries": queries, Tables: tables }).map(([title, fields]) => (
          <ChoiceGroup key={title} title={title}>
            {fields
              .filter(({ name }) => matches(name, search))
              .map(({ name }) => (
                <Choice key={name} href={address("/data", { field: name })} chosen={name === chosen}>
                  <span className="grow">{name}</span>
                </Choice>
              ))}
          </ChoiceGroup>
        ))}
      </div>
      <div>
        {field ? <FieldPane key={field.name} field={field} /> : <Empty title={`The role ${role} has no table or query ${chosen}`} />}
      </div>
    </div>
  );
}

function parametersOf(field: RootField, callInputs: Input[]): Parameter[] {
  return (isQuery(field) ? field.args.filter(({ name }) => name !== "limit" && name !== "offset") : callInputs).map(
    ({ name, description, type, defaultValue }) => ({
      name,
      description,
      type: typeText(type),
      declaredType: null,
      default: defaultValue === null ? null : valueFromASTUntyped(parseValue(defaultValue)),
    }),
  );
}

function FieldPane({ field }: { field: RootField }) {
  const { name, description } = field;
  const [typed, setTyped] = useState<Typed>({});
  const { inputs, error } = useCallInputs(field.args);
  const parameters = parametersOf(field, inputs ?? []);
  const asked = useColumns(namedType(field.type).name ?? "");
  const documentOf = (columns: string[], given: Parameter[]) => {
    const declared = given.length > 0 ? `(${given.map((parameter) => `$${parameter.name}: ${parameter.type}`)})` : "";
    const passed = [`limit: ${previewed + 1}`, ...passing(field.args, given)];
    return `query Rows${declared} { ${name}(${passed}) { ${columns} } }`;
  };
  return (
    <>
      <h2>{name}</h2>
      {description && <p className="muted lines">{description.replaceAll("`", "")}</p>}
      <ParameterInputs parameters={parameters} typed={typed} onChange={setTyped} />
      <Problem error={error} />
      <Loaded asked={asked}>
        {({ type }) => {
          if (!inputs) return null;
          // A stored query shows a column that it has lost, with the notice that says so.
          const columns = valueFields(type).flatMap((column) => (isQuery(field) || !column.isDeprecated ? [column.name] : []));
          return (
            <WithArguments parameters={parameters} typed={typed}>
              {(variables) => <FieldRows name={name} query={documentOf(columns, parameters)} variables={variables} type={type} />}
            </WithArguments>
          );
        }}
      </Loaded>
      {isQuery(field) && (
        <details>
          <summary>Call it from a program</summary>
          <Snippets name={name} parameters={parameters} typed={typed} />
        </details>
      )}
    </>
  );
}
