import { useAsk } from "../api/hooks";
import { holdsValue, type Input, inputFields, namedType, passing, type TypeRef, typeRef, typeText, useCallInputs } from "../data/rows";
import { Field } from "../ui/controls";
import { Problem } from "../ui/states";
import { namesOf, Pick, PickColumns } from "./pick";

// Introspection serves every role, and shows each just what it may read.
const FieldsOf = `query FieldsOf($type: String!) { __type(name: $type) { fields { name ${typeRef} args { ${inputFields} } } } }`;

interface SchemaField {
  name: string;
  type: TypeRef;
  args: Input[];
}

function useFields(type: string | undefined) {
  const asked = useAsk<{ __type: { fields: SchemaField[] } | null }, { type?: string }>(FieldsOf, { type }, { enabled: !!type });
  return { fields: asked.data?.data.__type?.fields ?? [], error: asked.error };
}

const paging = new Set(["where", "order_by", "limit", "offset", "distinct_on"]);
const isLeaf = ({ type }: { type: TypeRef }) => namedType(type).kind === "SCALAR";
const parametersOf = (root: SchemaField) => root.args.filter((argument) => isLeaf(argument) && !paging.has(argument.name));
const givesRows = ({ type, args }: SchemaField) =>
  typeText(type).startsWith("[") &&
  namedType(type).kind === "OBJECT" &&
  !args.some((argument) => argument.name === "by" && !isLeaf(argument));

/** What is picked for a continual query to read. */
export interface Picked {
  root: string | null;
  columns: string[];
  values: Record<string, string>;
}

export const nothingPicked: Picked = { root: null, columns: [], values: {} };

/** Text that is not of its type goes as it is, for qis to say what is wrong with it. */
function variableOf(text: string, type: TypeRef): unknown {
  const one = (item: string) => {
    const { name } = namedType(type);
    if (name === "Boolean" && /^(true|false)$/i.test(item)) return item.toLowerCase() === "true";
    return (name === "Int" || name === "Float") && Number.isFinite(Number(item)) ? Number(item) : item;
  };
  return typeText(type).startsWith("[") ? text.split(",").map((item) => one(item.trim())) : one(text);
}

/** The fields with which to pick a table, view or stored query, and the document that they stand for. */
export function useReading(picked: Picked, onChange: (picked: Picked) => void, enabled: boolean) {
  const roots = useFields(enabled ? "Query" : undefined);
  const root = roots.fields.find(({ name }) => name === picked.root);
  const row = useFields((root && namedType(root.type).name) ?? undefined);
  const all = row.fields.filter(holdsValue).map(({ name }) => name);
  const { inputs = [], error } = useCallInputs(root?.args ?? []);
  const parameters = root ? [...parametersOf(root), ...inputs] : [];
  const given = parameters.filter(({ name }) => picked.values[name]?.trim());

  const list = (items: string[]) => (items.length > 0 ? `(${items.join(", ")})` : "");
  const head = `query${list(given.map(({ name, type }) => `$${name}: ${typeText(type)}`))}`;
  const call = `${picked.root}${list(passing(root?.args ?? [], given))}`;
  const graphql = all.length > 0 ? `${head} {\n  ${call} { ${(picked.columns.length > 0 ? picked.columns : all).join(" ")} }\n}` : "";
  const variables = Object.fromEntries(given.map(({ name, type }) => [name, variableOf(picked.values[name]?.trim() ?? "", type)]));

  const fields = (
    <>
      <Problem error={roots.error ?? row.error ?? error} />
      <Pick
        label="Table or stored query"
        value={picked.root}
        options={namesOf(roots.fields.filter(givesRows))}
        onChange={(next) => onChange({ ...nothingPicked, root: next })}
      />
      {parameters.map(({ name, description, defaultValue, type }) => (
        <Field
          key={name}
          label={name}
          hint={typeText(type).startsWith("[") ? `${description ?? ""} Put commas between the values.` : description}
        >
          <input
            required={type.kind === "NON_NULL" && defaultValue == null}
            placeholder={defaultValue ?? undefined}
            value={picked.values[name] ?? ""}
            onChange={(event) => onChange({ ...picked, values: { ...picked.values, [name]: event.target.value } })}
          />
        </Field>
      ))}
      {all.length > 0 && <PickColumns all={all} value={picked.columns} onChange={(columns) => onChange({ ...picked, columns })} />}
    </>
  );
  return { fields, graphql, variables };
}
