import { type Catalog, isCurrent } from "../catalog/catalog";
import type { Joined } from "./design";
import { type ColumnRef, plain, sameTerm, type Term, termOf, termWords } from "./terms";

/** The columns that some of a part's tables have now. */
export function columnsOf(catalog: Catalog, tables: Joined[]): ColumnRef[] {
  return tables.flatMap(
    ({ table, alias }) =>
      catalog.tables
        .get(table)
        ?.columns.filter(isCurrent)
        .map(({ name }) => ({ alias, name })) ?? [],
  );
}

interface SelectProps<Value> {
  label: string;
  among: Value[];
  value: Value;
  onChange(value: Value): void;
}

export function TermSelect({ label, among, value, onChange }: SelectProps<Term>) {
  // A query may name a column that its source has since renamed or dropped.
  const terms = [...among, value].filter((term, i, all) => all.findIndex((other) => sameTerm(term, other)) === i);
  return (
    <select
      aria-label={label}
      value={terms.findIndex((term) => sameTerm(term, value))}
      onChange={(event) => onChange(termOf(terms[Number(event.target.value)] ?? value))}
    >
      {terms.map((term, i) => (
        <option key={i} value={i}>
          {termWords(term)}
        </option>
      ))}
    </select>
  );
}

export function ColumnSelect({ label, among, value, onChange }: SelectProps<ColumnRef>) {
  return <TermSelect label={label} among={among.map(plain)} value={plain(value)} onChange={({ column }) => onChange(column ?? value)} />;
}
