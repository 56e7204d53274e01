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

/** The fields of a type that hold values rather than other rows. */
export function valueFields(type: RowType | null): RowType["fields"] {
  return type?.fields.filter((field) => namedType(field.type).kind === "SCALAR") ?? [];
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
