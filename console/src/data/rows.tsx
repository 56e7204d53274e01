// Rows of the fields that qis generates, which every role can ask for.
import { parse, print, visit } from "graphql";
import { request } from "../api/client";
import { useAsk } from "../api/hooks";
import { previewed } from "../catalog/preview";
import { DataTable, type Row, type TableColumn } from "../ui/data-table";
import { Empty, Loaded } from "../ui/states";

export interface TypeRef {
  kind: string;
  name: string | null;
  ofType?: TypeRef | null;
}

export const typeRef = "type { kind name ofType { kind name ofType { kind name ofType { kind name } } } }";

export function namedType(type: TypeRef): TypeRef {
  return type.ofType ? namedType(type.ofType) : type;
}

/** Such as [Int!]. */
export function typeText({ kind, name, ofType }: TypeRef): string {
  if (!ofType) return name ?? "";
  return kind === "LIST" ? `[${typeText(ofType)}]` : `${typeText(ofType)}!`;
}

export interface RowType {
  fields: { name: string; isDeprecated: boolean; type: TypeRef }[];
}

export function useColumns(typeName: string) {
  const document = `query Columns($name: String!) { type: __type(name: $name) { fields(includeDeprecated: true) { name isDeprecated ${typeRef} } } }`;
  return useAsk<{ type: RowType | null }, { name: string }>(document, { name: typeName });
}

/** Whether a field holds a value of its row. The id that qis makes for clients' caches is none. */
export function holdsValue({ name, type }: { name: string; type: TypeRef }): boolean {
  const named = namedType(type);
  return named.kind === "SCALAR" && !(name === "nodeId" && named.name === "ID");
}

export interface Input {
  name: string;
  description: string | null;
  defaultValue: string | null;
  type: TypeRef;
}

export const inputFields = `name description defaultValue ${typeRef}`;

/** The argument in which the root field of a routine or an endpoint takes its own. */
export const callOf = (args: Input[]) => args.find(({ name, type }) => name === "args" && namedType(type).kind === "INPUT_OBJECT");

/** What goes into `args` for a root field with these arguments. It is undefined until that is known. */
export function useCallInputs(args: Input[]): { inputs?: Input[]; error: Error | null } {
  const call = callOf(args);
  const document = `query CallInputs($name: String!) { type: __type(name: $name) { inputFields { ${inputFields} } } }`;
  const variables = { name: call && namedType(call.type).name };
  const { data, error } = useAsk<{ type: { inputFields: Input[] } | null }, object>(document, variables, { enabled: !!call });
  return { inputs: call ? data?.data.type?.inputFields : [], error };
}

/** Passes a variable of the same name for each of some inputs, within `args` if the field takes that. */
export function passing(args: Input[], inputs: { name: string }[]): string[] {
  const passed = inputs.map(({ name }) => `${name}: $${name}`);
  return callOf(args) ? [`args: {${passed.join(", ")}}`] : passed;
}

export function valueFields(type: RowType | null): RowType["fields"] {
  return type?.fields.filter(holdsValue) ?? [];
}

interface FieldRowsProps {
  name: string;
  /** Of one root field, with a limit of one more than `previewed`. */
  query: string;
  variables: Record<string, unknown>;
  type: RowType | null;
}

/** A document without the limit of its root field. */
function unlimited(query: string): string {
  const document = visit(parse(query), {
    // Only the arguments of a root field are this near to the top.
    Argument: ({ name }, _key, _parent, path) =>
      name.value === "limit" && path.filter((step) => step === "selections").length === 1 ? null : undefined,
  });
  return print(document);
}

export function FieldRows({ name, query, variables, type }: FieldRowsProps) {
  const asked = useAsk<Record<string, Row[] | null>, typeof variables>(query, variables, { keepLast: true });
  const readAll = async () => {
    const { data, notices } = await request<Record<string, Row[] | null>, typeof variables>(unlimited(query), variables);
    return { data: Object.values(data)[0] ?? [], notices };
  };
  return (
    <div className="stack tight" aria-busy={asked.isPlaceholderData}>
      <Loaded asked={asked}>
        {(data) => {
          const rows = Object.values(data)[0] ?? [];
          const types = new Map(valueFields(type).map((field) => [field.name, typeText(field.type)]));
          const columns = Object.keys(rows[0] ?? {}).map((column): TableColumn => ({ name: column, type: types.get(column) ?? "" }));
          if (rows.length === 0) return <Empty title="No rows" />;
          return (
            <DataTable name={name} columns={columns} rows={rows.slice(0, previewed)} cut={rows.length > previewed} readAll={readAll} />
          );
        }}
      </Loaded>
    </div>
  );
}
