import { Plus, X } from "lucide-react";
import { graphql } from "../api/graphql";
import { useAsk } from "../api/hooks";
import { type Catalog, elementOf, viewSource } from "../catalog/catalog";
import { ValueInput } from "../catalog/value-input";
import { ConceptInput } from "../concepts/concept-input";
import { Button, Check, IconButton, Select } from "../ui/controls";
import { TermSelect } from "./column-select";
import { freeName, type Part, type Test } from "./design";
import { excludes, type Operator, operators, operatorsFor, takesConcept, takesList, takesNothing } from "./operators";
import { defaultName, isPlain, sameTerm, type Term } from "./terms";
import { mayBeNull, typeOf } from "./write-sql";

const Mapped = graphql(`query Mapped($element: String) { qis { mappings(element: $element) { id } } }`);

interface Setting {
  catalog: Catalog;
  part: Part;
  /** The names that the design's parameters have. */
  parameters: string[];
  /** What may be tested. */
  among: Term[];
}

interface ConditionsProps extends Setting {
  /** What one of them is called. */
  noun: string;
  clauses: Test[][];
  onChange(clauses: Test[][]): void;
}

export function Conditions({ noun, clauses, onChange, ...setting }: ConditionsProps) {
  const { catalog, part, among } = setting;
  const setClause = (i: number, clause: Test[]) => onChange(clause.length > 0 ? clauses.with(i, clause) : clauses.toSpliced(i, 1));
  const first = among.find((term) => part.outputs[0] && sameTerm(term, part.outputs[0])) ?? among[0];
  const testOf = (term: Term): Test => {
    const [operator = "="] = operatorsFor(typeOf(catalog, part, term));
    return { term, operator: isPlain(term) ? operator : ">", value: null, parameter: null, keepsNulls: true };
  };
  const title = noun.replace(/^c/, "C");
  return (
    <div className="stack tight">
      {clauses.map((clause, i) => (
        <div key={i} className="clause">
          {clause.map((test, j) => (
            <fieldset key={j} className="row" aria-label={j > 0 ? `${title} ${i + 1}, alternative ${j + 1}` : `${title} ${i + 1}`}>
              {(i > 0 || j > 0) && <span className="connective">{j > 0 ? "or" : "and"}</span>}
              <TestEditor {...setting} test={test} onTest={(next) => setClause(i, clause.with(j, next))} />
              <span className="grow" />
              {j === clause.length - 1 && (
                <Button
                  kind="quiet"
                  title="Let a row pass by another test too"
                  onClick={() => setClause(i, [...clause, testOf(test.term)])}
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
          <Button kind="quiet" icon={Plus} onClick={() => onChange([...clauses, [testOf(first)]])}>
            Add {noun}
          </Button>
        </div>
      )}
    </div>
  );
}

function TestEditor({ catalog, part, parameters, among, test, onTest }: Setting & { test: Test; onTest(test: Test): void }) {
  const column = isPlain(test.term) ? test.term.column : null;
  const table = catalog.tables.get(part.tables.find(({ alias }) => alias === column?.alias)?.table ?? "");
  const element = table && column && `${table.source}.${elementOf(table, column)}`;
  const asked = useAsk(Mapped, { element }, { enabled: !!table && table.source !== viewSource });
  const offered = [...new Set([...operatorsFor(typeOf(catalog, part, test.term), !!asked.data?.data.qis.mappings.length), test.operator])];
  const newParameter = () => freeName(parameterName(defaultName(test.term)) || "value", [...parameters, "limit", "offset"]);

  const setTerm = (term: Term) => {
    const fitting = operatorsFor(typeOf(catalog, part, term));
    const operator = fitting.includes(test.operator) ? test.operator : (fitting[0] ?? "=");
    onTest({ ...test, term, operator, value: null, parameter: takesNothing(operator) ? null : test.parameter });
  };
  const setOperator = (operator: Operator) =>
    onTest({
      ...test,
      operator,
      value: takesConcept(operator) === takesConcept(test.operator) ? test.value : null,
      parameter: takesNothing(operator) ? null : (test.parameter ?? (takesList(operator) ? newParameter() : null)),
    });
  const setValue = (value: string | null) => onTest({ ...test, value });
  const typed = test.parameter === null && !takesNothing(test.operator) && !takesConcept(test.operator);
  return (
    <>
      <TermSelect label={column ? "Column" : "Total"} among={among} value={test.term} onChange={setTerm} />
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
      {test.parameter === null && takesConcept(test.operator) && <ConceptInput value={test.value} onChange={setValue} />}
      {typed && table && column && <ValueInput table={table} column={column.name} value={test.value} onChange={setValue} />}
      {typed && !column && (
        <input
          aria-label="Value"
          aria-invalid={test.value === null}
          value={test.value ?? ""}
          onChange={(event) => setValue(event.target.value || null)}
        />
      )}
      {!takesNothing(test.operator) && !takesList(test.operator) && (
        <Check
          label="Parameter"
          value={test.parameter !== null}
          onChange={(wanted) => onTest({ ...test, parameter: wanted ? newParameter() : null })}
        />
      )}
      {excludes(test.operator) && mayBeNull(test.term) && (
        <Check label="Keep empty ones" value={test.keepsNulls} onChange={(keepsNulls) => onTest({ ...test, keepsNulls })} />
      )}
    </>
  );
}

function parameterName(text: string): string {
  return text.replace(/\W/g, "_").replace(/^[\d_]+/, "");
}
