import { Plus, X } from "lucide-react";
import { graphql } from "../api/graphql";
import { useAsk } from "../api/hooks";
import { type Catalog, elementOf, viewSource } from "../catalog/catalog";
import { ValueInput } from "../catalog/value-input";
import { ConceptInput } from "../concepts/concept-input";
import { Button, Check, IconButton, Select } from "../ui/controls";
import { ColumnSelect, columnsOf } from "./column-select";
import { type ColumnRef, freeName, type Part, type Test } from "./design";
import { type Operator, operators, operatorsFor, takesConcept, takesList, takesNothing } from "./operators";
import { columnOf } from "./write-sql";

const Mapped = graphql(`query Mapped($element: String) { qis { mappings(element: $element) { id } } }`);

interface ConditionsProps {
  catalog: Catalog;
  part: Part;
  /** The names that the design's parameters have. */
  parameters: string[];
  onChange(part: Part): void;
}

export function Conditions({ catalog, part, parameters, onChange }: ConditionsProps) {
  const { where } = part;
  const setClause = (i: number, clause: Test[]) =>
    onChange({ ...part, where: clause.length > 0 ? where.with(i, clause) : where.toSpliced(i, 1) });
  const first = part.outputs[0] ?? columnsOf(catalog, part.tables)[0];
  const testOf = ({ alias, name }: ColumnRef): Test => {
    const [operator = "="] = operatorsFor(columnOf(catalog, part, { alias, name })?.type ?? "");
    return { column: { alias, name }, operator, value: null, parameter: null };
  };
  return (
    <div className="stack tight">
      {where.map((clause, i) => (
        <div key={i} className="clause">
          {clause.map((test, j) => (
            <fieldset key={j} className="row" aria-label={j > 0 ? `Condition ${i + 1}, alternative ${j + 1}` : `Condition ${i + 1}`}>
              {(i > 0 || j > 0) && <span className="connective">{j > 0 ? "or" : "and"}</span>}
              <TestEditor
                catalog={catalog}
                part={part}
                parameters={parameters}
                test={test}
                onTest={(next) => setClause(i, clause.with(j, next))}
              />
              <span className="grow" />
              {j === clause.length - 1 && (
                <Button
                  kind="quiet"
                  title="Let a row pass by another test too"
                  onClick={() => setClause(i, [...clause, testOf(test.column)])}
                >
                  Or…
                </Button>
              )}
              <IconButton icon={X} label="Remove this condition" onClick={() => setClause(i, clause.toSpliced(j, 1))} />
            </fieldset>
          ))}
        </div>
      ))}
      {first && (
        <div>
          <Button kind="quiet" icon={Plus} onClick={() => onChange({ ...part, where: [...where, [testOf(first)]] })}>
            Add condition
          </Button>
        </div>
      )}
    </div>
  );
}

function TestEditor({
  catalog,
  part,
  parameters,
  test,
  onTest,
}: Omit<ConditionsProps, "onChange"> & { test: Test; onTest(test: Test): void }) {
  const typeOf = (column: ColumnRef) => columnOf(catalog, part, column)?.type ?? "String";
  const table = catalog.tables.get(part.tables.find(({ alias }) => alias === test.column.alias)?.table ?? "");
  const element = table && `${table.source}.${elementOf(table, test.column)}`;
  const mapped = !!useAsk(Mapped, { element }, { enabled: !!table && table.source !== viewSource }).data?.data.qis.mappings.length;
  const offered = [...new Set([...operatorsFor(typeOf(test.column), mapped), test.operator])];
  const newParameter = () => freeName(parameterName(test.column.name) || "value", [...parameters, "limit", "offset"]);

  const setColumn = (column: ColumnRef) => {
    const fitting = operatorsFor(typeOf(column));
    const operator = fitting.includes(test.operator) ? test.operator : (fitting[0] ?? "=");
    onTest({ column, operator, value: null, parameter: takesNothing(operator) ? null : test.parameter });
  };
  const setOperator = (operator: Operator) =>
    onTest({
      ...test,
      operator,
      value: takesConcept(operator) === takesConcept(test.operator) ? test.value : null,
      parameter: takesNothing(operator) ? null : (test.parameter ?? (takesList(operator) ? newParameter() : null)),
    });
  return (
    <>
      <ColumnSelect label="Column" among={columnsOf(catalog, part.tables)} value={test.column} onChange={setColumn} />
      <Select
        label="Test"
        value={test.operator}
        options={Object.fromEntries(offered.map((key) => [key, operators[key]]))}
        onChange={setOperator}
      />
      {test.parameter !== null && (
        <input
          className="parameter"
          aria-label="Parameter's name"
          placeholder="The parameter's name"
          aria-invalid={test.parameter === ""}
          value={test.parameter}
          onChange={(event) => onTest({ ...test, parameter: parameterName(event.target.value) })}
        />
      )}
      {test.parameter === null && takesConcept(test.operator) && (
        <ConceptInput value={test.value} onChange={(value) => onTest({ ...test, value })} />
      )}
      {test.parameter === null && !takesNothing(test.operator) && !takesConcept(test.operator) && table && (
        <ValueInput table={table} column={test.column.name} value={test.value} onChange={(value) => onTest({ ...test, value })} />
      )}
      {!takesNothing(test.operator) && !takesList(test.operator) && (
        <Check
          label="Parameter"
          value={test.parameter !== null}
          onChange={(asked) => onTest({ ...test, parameter: asked ? newParameter() : null })}
        />
      )}
    </>
  );
}

function parameterName(text: string): string {
  return text.replace(/\W/g, "_").replace(/^[\d_]+/, "");
}
