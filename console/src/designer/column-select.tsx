import { type Catalog, isCurrent } from "../catalog/catalog";
import { type ColumnRef, type Joined, sameColumn } from "./design";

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

interface ColumnSelectProps {
  label: string;
  among: ColumnRef[];
  value: ColumnRef;
  onChange(column: ColumnRef): void;
}

export function ColumnSelect({ label, among, value, onChange }: ColumnSelectProps) {
  // A query may name a column that its source has since renamed or dropped.
  const columns = among.some((column) => sameColumn(column, value)) ? among : [...among, value];
  const choose = (place: number) => {
    const { alias, name } = columns[place] ?? value;
    onChange({ alias, name });
  };
  return (
    <select
      aria-label={label}
      value={columns.findIndex((column) => sameColumn(column, value))}
      onChange={(event) => choose(Number(event.target.value))}
    >
      {columns.map(({ alias, name }, i) => (
        <option key={i} value={i}>
          {alias}.{name}
        </option>
      ))}
    </select>
  );
}
