import { graphql } from "../api/graphql";
import { useAsk } from "../api/hooks";
import { isRequired, type Parameter, ParameterFields } from "../queries/parameters";
import { useSettled } from "../ui/hooks";
import type { Draft } from "./draft";

const Validate = graphql(
  `
  query Validate($sql: String!, $params: [QisParameterInput!]) {
    qis { validateQuery(sql: $sql, params: $params) { error query { sql parameters { ...ParameterFields } } } }
  }
`,
  [ParameterFields],
);

/** What qis makes of a draft's text: its parameters, or its fault. */
export function useSignature({ sql, origin }: Draft) {
  const declared = origin?.parameters ?? [];
  const types = declared.flatMap(({ name, declaredType: type }) =>
    type && new RegExp(`(?<!:):${name}\\b`).test(sql) ? [{ name, type }] : [],
  );
  const settled = useSettled({ sql, params: types }, 200);
  const asked = useAsk(Validate, settled, { enabled: settled.sql.trim() !== "", keepLast: true });
  const validation = sql.trim() === "" ? undefined : asked.data?.data.qis.validateQuery;
  const parameters = (validation?.query?.parameters ?? []).map((found): Parameter => {
    const old = declared.find(({ name }) => name === found.name);
    // A default is of no use once the parameter meets a column of another type.
    if (old?.type.replace(/!$/, "") !== found.type.replace(/!$/, "")) return found;
    return { ...found, default: old.default, description: old.description, type: found.type.replace(/!?$/, isRequired(old) ? "!" : "") };
  });
  return {
    /** The last text that was found sound. */
    sql: validation?.query?.sql,
    parameters,
    error: asked.error ?? (validation?.error ? new Error(validation.error) : null),
    current: settled.sql === sql && !asked.isPlaceholderData,
  };
}

/** A parameter as the API takes it, with no default unless it may be null. */
export function specOf(parameter: Parameter) {
  const { name, declaredType: type, description } = parameter;
  return { name, type, description, ...(!isRequired(parameter) && { default: parameter.default }) };
}
