import type { ReactNode } from "react";
import { graphql, type ResultOf } from "../api/graphql";
import { exampleOf } from "../catalog/value-input";
import { numeral } from "../designer/operators";
import { cellText } from "../ui/data-table";
import { useSettled } from "../ui/hooks";
import { Empty } from "../ui/states";

export const ParameterFields = graphql(`fragment ParameterFields on QisParameter { name type declaredType default description }`);

export type Parameter = ResultOf<typeof ParameterFields>;

/** What the user has typed for each parameter. Null is no value. */
export type Typed = Record<string, string | null>;

const isList = ({ type }: Parameter) => type.startsWith("[");
const scalarOf = ({ type }: Parameter) => type.replace(/\W/g, "");
export const isRequired = ({ type }: Parameter) => type.endsWith("!");

/** What a parameter's box shows: what was typed, or else its default. A list has an item on each line. */
export function textOf(parameter: Parameter, typed: Typed): string | null {
  if (Object.hasOwn(typed, parameter.name)) return typed[parameter.name] ?? null;
  const item = (value: unknown) => (scalarOf(parameter) === "JSON" ? JSON.stringify(value) : cellText(value));
  if (parameter.default === null) return null;
  return isList(parameter) ? [parameter.default].flat().map(item).join("\n") : item(parameter.default);
}

/** A text that is not of the type is sent as it is, for qis to say what is wrong with it. */
function scalarValue(text: string, scalar: string): unknown {
  const trimmed = text.trim();
  if ((scalar === "Int" || scalar === "Float") && numeral.test(trimmed)) return Number(trimmed);
  if (scalar === "Boolean" && /^(true|false)$/i.test(trimmed)) return trimmed.toLowerCase() === "true";
  if (scalar !== "JSON") return scalar === "String" ? text : trimmed;
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

/** A parameter's value as JSON, or null if it has none. */
export function argumentOf(parameter: Parameter, typed: Typed): unknown {
  if (!Object.hasOwn(typed, parameter.name)) return parameter.default;
  const text = textOf(parameter, typed);
  if (text === null) return null;
  const item = (line: string) => scalarValue(line, scalarOf(parameter));
  return isList(parameter) ? text.split("\n").filter(Boolean).map(item) : item(text);
}

interface ParameterInputsProps {
  parameters: Parameter[];
  typed: Typed;
  onChange(typed: Typed): void;
}

export function ParameterInputs({ parameters, typed, onChange }: ParameterInputsProps) {
  if (parameters.length === 0) return null;
  return (
    <fieldset className="row parameters" aria-label="Parameters">
      {parameters.map((parameter) => {
        const Box = isList(parameter) ? "textarea" : "input";
        const text = textOf(parameter, typed);
        return (
          // biome-ignore lint/a11y/noLabelWithoutControl: Box is one.
          <label key={parameter.name} className="check" title={parameter.description ?? parameter.type}>
            <code>:{parameter.name}</code>
            <Box
              value={text ?? ""}
              aria-invalid={text === null && isRequired(parameter)}
              placeholder={isList(parameter) ? "One on each line" : (exampleOf(scalarOf(parameter)) ?? scalarOf(parameter))}
              onChange={(event) => onChange({ ...typed, [parameter.name]: event.target.value || null })}
            />
          </label>
        );
      })}
    </fieldset>
  );
}

/** The values that were given, by name. */
function argumentsOf(parameters: Parameter[], typed: Typed): Record<string, unknown> {
  return Object.fromEntries(
    parameters.map((parameter) => [parameter.name, argumentOf(parameter, typed)]).filter(([, value]) => value !== null),
  );
}

/** The values that were given, and a word in capitals for each that is still needed. */
export function exampleArguments(parameters: Parameter[], typed: Typed): Record<string, unknown> {
  const blanks = parameters.filter(isRequired).map(({ name }) => [name, name.toUpperCase()]);
  return { ...Object.fromEntries(blanks), ...argumentsOf(parameters, typed) };
}

interface WithArgumentsProps {
  parameters: Parameter[];
  typed: Typed;
  children(variables: Record<string, unknown>): ReactNode;
}

/** Shows its children once the parameters have values, and the user has paused. */
export function WithArguments({ parameters, typed, children }: WithArgumentsProps) {
  const given = argumentsOf(parameters, useSettled(typed));
  const missing = parameters.filter(
    (parameter) => !Object.hasOwn(given, parameter.name) && (isRequired(parameter) || parameter.default !== null),
  );
  if (missing.length === 0) return children(given);
  return <Empty title={`Give a value for ${missing.map(({ name }) => `:${name}`).join(" and ")} to see rows`} />;
}
