import { useMemo, useState } from "react";
import { hasCode } from "../api/client";
import { graphql } from "../api/graphql";
import { useAsk, useChange } from "../api/hooks";
import { type Column, elementOf, type Table } from "../catalog/catalog";
import { columnCompletions } from "../catalog/completions";
import { sqlName } from "../catalog/names";
import { PreviewFields, PreviewRows, previewed } from "../catalog/preview";
import { Button } from "../ui/controls";
import { useSettled } from "../ui/hooks";
import { SqlEditor } from "../ui/sql-editor";
import { Loaded, Problem } from "../ui/states";

const Preview = graphql(
  `
  query PreviewRestore($source: String!, $element: String!, $sql: String!, $limit: Int!) {
    qis { previewRestore(source: $source, element: $element, sql: $sql, limit: $limit) { ...PreviewFields } }
  }
`,
  [PreviewFields],
);

const RestoreField = graphql(`
  mutation RestoreField($source: String!, $element: String!, $sql: String!, $revision: String!) {
    qisRestoreField(source: $source, element: $element, sql: $sql, revision: $revision) { version }
  }
`);

interface RestoreProps {
  table: Table;
  column: Column;
  /** The columns that the table has gained since it lost this one. */
  arrivals?: string[];
  /** The expression that the rows suggest. */
  proposed?: string | null;
}

export function Restore({ table, column, arrivals = [], proposed }: RestoreProps) {
  const target = { source: table.source, element: elementOf(table, column) };
  const [typed, setTyped] = useState(column.expression ?? proposed ?? "");
  // The revision at the first key.
  const [began, setBegan] = useState<string>();
  const edit = (text: string) => {
    setTyped(text);
    setBegan(began ?? column.revision);
  };
  const sql = useSettled(typed.trim());
  const preview = useAsk(Preview, { ...target, sql, limit: previewed + 1 }, { enabled: sql !== "", keepLast: true });
  const restore = useChange(RestoreField, `Saved ${target.element}.`, () => setBegan(undefined));
  const revision = hasCode(restore.error, "CONFLICT") ? column.revision : (began ?? column.revision);
  const names = useMemo(() => columnCompletions(table), [table]);
  const checked = sql !== "" && sql === typed.trim() && preview.isSuccess && !preview.isPlaceholderData;
  // Unlike ||, these pass over a part that is null.
  const parts = arrivals.map((name) => sqlName(name)).join(", ");
  const joinings = { "with spaces": `nullif(concat_ws(' ', ${parts}), '')`, "as one word": `nullif(concat(${parts}), '')` };
  return (
    <div className="stack short-rows">
      <div className="row">
        <code>{column.name} =</code>
        <div className="expression">
          <SqlEditor label="Expression" small value={typed} onChange={edit} names={names} placeholder="SQL over the table's columns" />
        </div>
        <Button kind="primary" disabled={!checked || restore.isPending} onClick={() => restore.mutate({ ...target, sql, revision })}>
          {hasCode(restore.error, "CONFLICT") ? "Restore field anyway" : "Restore field"}
        </Button>
      </div>
      {proposed && typed === proposed && <p className="muted small">The sampled rows suggest this expression. Check its values below.</p>}
      {typed === "" && arrivals.length > 0 && (
        <p className="row muted small">
          The table has gained {arrivals.join(", ")}.
          {column.type === "String" &&
            arrivals.length > 1 &&
            Object.entries(joinings).map(([how, joined]) => (
              <Button key={how} kind="quiet" onClick={() => setTyped(joined)}>
                Join them {how}
              </Button>
            ))}
        </p>
      )}
      <Problem error={restore.error} />
      {sql !== "" && <Loaded asked={preview}>{({ qis }) => <PreviewRows name="Preview" preview={qis.previewRestore} />}</Loaded>}
    </div>
  );
}
