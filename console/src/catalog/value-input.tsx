import { useId, useState } from "react";
import { graphql } from "../api/graphql";
import { useAsk } from "../api/hooks";
import { cellText } from "../ui/data-table";
import type { Table } from "./catalog";
import { sqlName } from "./names";

const Values = graphql(`query Values($sql: String!) { qis { previewQuery(sql: $sql, limit: 200) { rows } } }`);

/** Suggestions come from this many rows, so that they cost little on a large table. */
const sampled = 5000;

const examples: Record<string, string> = {
  Date: "2024-12-31",
  Time: "23:59:00",
  LocalDateTime: "2024-12-31T23:59:00",
  DateTime: "2024-12-31T23:59:00Z",
  Boolean: "true or false",
};

/** How a value of a GraphQL type is written. */
export function exampleOf(type: string): string | undefined {
  return examples[type];
}

interface ValueInputProps {
  table: Table;
  column: string;
  value: string | null;
  onChange(value: string | null): void;
}

/** One value of a column, typed or chosen among those that it has. */
export function ValueInput({ table, column, value, onChange }: ValueInputProps) {
  const list = useId();
  const [wanted, setWanted] = useState(false);
  const sample = `SELECT t.${sqlName(column)} AS v FROM ${sqlName(...table.path)} t LIMIT ${sampled}`;
  const asked = useAsk(Values, { sql: `SELECT DISTINCT v FROM (${sample}) s WHERE v IS NOT NULL ORDER BY v` }, { enabled: wanted });
  const rows = (asked.data?.data.qis.previewQuery?.rows ?? []) as { v: unknown }[];
  const type = table.columns.find(({ name }) => name === column)?.type ?? "";
  return (
    <>
      <input
        aria-label="Value"
        aria-invalid={value === null}
        list={list}
        autoComplete="off"
        placeholder={value === "" ? "Empty text" : (exampleOf(type) ?? "Type or choose")}
        value={value ?? ""}
        onFocus={() => setWanted(true)}
        onPointerEnter={() => setWanted(true)}
        onChange={(event) => onChange(event.target.value || null)}
      />
      <datalist id={list}>
        {rows.map(({ v }, i) => (
          <option key={i} value={cellText(v)} />
        ))}
      </datalist>
    </>
  );
}
