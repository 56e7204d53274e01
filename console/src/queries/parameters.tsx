import { type ReactNode, useState } from "react";
import { graphql, type ResultOf } from "../api/graphql";
import { parseExactly } from "../api/json";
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
  // An input object, which a persisted operation may take, is written as JSON too.
  if (scalar === "String") return text;
  if (scalar !== "JSON" && !trimmed.startsWith("{")) return trimmed;
  try {
    return parseExactly(text);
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

const slotOf = (query: string) => `qis:tried:${query}`;

/** Keeps for this tab the values that a query was tried with, so that its page can start from them. */
export function keepTried(query: string, typed: Typed): void {
  sessionStorage.setItem(slotOf(query), JSON.stringify(typed));
}

export function useTried(query: string): [Typed, (typed: Typed) => void] {
  const [typed, setTyped] = useState<Typed>(() => JSON.parse(sessionStorage.getItem(slotOf(query)) ?? "{}"));
  const change = (next: Typed) => {
    keepTried(query, next);
    setTyped(next);
  };
  return [typed, change];
}

/** The values that were given, by name. */
export function argumentsOf(parameters: Parameter[], typed: Typed): Record<string, unknown> {
  return Object.fromEntries(
    parameters.map((parameter) => [parameter.name, argumentOf(parameter, typed)]).filter(([, value]) => value !== null),
  );
}

/** The parameters that still need a value, in words. It is empty if none does. */
export function missingFrom(given: Record<string, unknown>, parameters: Parameter[]): string {
  return parameters
    .filter((parameter) => !Object.hasOwn(given, parameter.name) && (isRequired(parameter) || parameter.default !== null))
    .map(({ name }) => `:${name}`)
    .join(" and ");
}

interface WithArgumentsProps {
  parameters: Parameter[];
  typed: Typed;
  children(variables: Record<string, unknown>): ReactNode;
}

/** Shows its children once the parameters have values, and the user has paused. */
export function WithArguments({ parameters, typed, children }: WithArgumentsProps) {
  const given = argumentsOf(parameters, useSettled(typed));
  const missing = missingFrom(given, parameters);
  return missing ? <Empty title={`Give a value for ${missing} to see rows`} /> : children(given);
}
