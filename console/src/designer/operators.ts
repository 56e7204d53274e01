import { isNumeric } from "../ui/data-table";

/** The tests of a column, in the words that the designer shows. */
export const operators = {
  "=": "is",
  "<>": "is not",
  "<": "is less than",
  "<=": "is at most",
  ">": "is greater than",
  ">=": "is at least",
  CONTAINS: "contains",
  "NOT CONTAINS": "does not contain",
  "STARTS WITH": "starts with",
  "NOT STARTS WITH": "does not start with",
  "HAS CONCEPT": "is a kind of",
  "NOT HAS CONCEPT": "is not a kind of",
  LIKE: "fits the pattern",
  "NOT LIKE": "does not fit the pattern",
  ILIKE: "fits the pattern, in any case",
  "NOT ILIKE": "does not fit it, in any case",
  IN: "is in the list",
  "NOT IN": "is not in the list",
  "IS NULL": "has no value",
  "IS NOT NULL": "has a value",
};

export type Operator = keyof typeof operators;

const opposites: Partial<Record<Operator, Operator>> = {
  "=": "<>",
  "<>": "=",
  "<": ">=",
  "<=": ">",
  ">": "<=",
  ">=": "<",
  "IS NULL": "IS NOT NULL",
};

export function negation(operator: Operator): Operator {
  return opposites[operator] ?? (`NOT ${operator}` as Operator);
}

export const takesNothing = (operator: Operator) => operator.startsWith("IS ");
export const takesList = (operator: Operator) => operator === "IN" || operator === "NOT IN";
export const takesConcept = (operator: Operator) => operator.endsWith("CONCEPT");
/** Whether an operator names the rows to leave out, and not those to keep. */
export const excludes = (operator: Operator) => operator === "<>" || operator.startsWith("NOT ");
const searchesText = (operator: Operator) => /LIKE|CONTAINS|STARTS/.test(operator);

/** The tests that make sense for a column of a GraphQL type, which may be mapped to concepts. */
export function operatorsFor(type: string, mapped = false): Operator[] {
  const all = (Object.keys(operators) as Operator[]).filter((operator) => mapped || !takesConcept(operator));
  if (type === "String") return all;
  if (type === "JSON" || type.startsWith("[")) return all.filter(takesNothing);
  return type === "Boolean" ? ["=", "<>", "IS NULL", "IS NOT NULL"] : all.filter((operator) => !searchesText(operator));
}

export const numeral = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;

/** A value as SQL. Text in quotes takes the type of the column that it meets, and qis says if it cannot. */
export function literal(value: string, type: string): string {
  const trimmed = value.trim();
  if (isNumeric(type) && numeral.test(trimmed)) return trimmed.replace(/^\+/, "");
  if (type === "Boolean" && /^(true|false)$/i.test(trimmed)) return trimmed.toUpperCase();
  return `'${value.replaceAll("'", "''")}'`;
}

export function testSql(column: string, operator: Operator, operand: string): string {
  if (takesNothing(operator)) return `${column} ${operator}`;
  if (takesList(operator)) return `${column} ${operator} (${operand})`;
  const not = operator.startsWith("NOT") ? "NOT " : "";
  if (takesConcept(operator)) return `${not}has_concept(${column}, ${operand})`;
  if (!/CONTAINS|STARTS/.test(operator)) return `${column} ${operator} ${operand}`;
  // Unlike a pattern, this gives no meaning to a % or _ that the user types.
  const search = `strpos(lower(${column}), lower(${operand})) ${operator.endsWith("CONTAINS") ? "> 0" : "= 1"}`;
  return not + search;
}
