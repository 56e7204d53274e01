import { type Answer, request } from "../api/client";
import { graphql, type ResultOf, type VariablesOf } from "../api/graphql";
import { useAsk } from "../api/hooks";
import { DataTable, type Row } from "../ui/data-table";
import { Empty, Loaded, Notices } from "../ui/states";

export const PreviewFields = graphql(`
  fragment PreviewFields on QisPreview { columns { name type } rows notices { code element message } }
`);

const PreviewQuery = graphql(
  `
  query PreviewQuery($sql: String!, $params: [QisParameterInput!], $variables: JSON, $limit: Int) {
    qis { previewQuery(sql: $sql, params: $params, variables: $variables, limit: $limit) { ...PreviewFields } }
  }
`,
  [PreviewFields],
);

/** Ask for one more than this, to learn whether there are more. */
export const previewed = 100;

interface PreviewRowsProps {
  name: string;
  preview: ResultOf<typeof PreviewFields> | null;
  readAll?(): Promise<Answer<Row[]>>;
}

export function PreviewRows({ name, preview, readAll }: PreviewRowsProps) {
  const rows = (preview?.rows ?? []) as Row[];
  return (
    <>
      <Notices notices={preview?.notices ?? []} />
      {preview && rows.length > 0 ? (
        <DataTable name={name} columns={preview.columns} rows={rows.slice(0, previewed)} cut={rows.length > previewed} readAll={readAll} />
      ) : (
        <Empty title="No rows" />
      )}
    </>
  );
}

/** The first rows of a SELECT. */
export function SqlPreview({ name, ...query }: { name: string } & Omit<VariablesOf<typeof PreviewQuery>, "limit">) {
  const asked = useAsk(PreviewQuery, { ...query, limit: previewed + 1 }, { keepLast: true });
  const readAll = async () => {
    const all = (await request(PreviewQuery, { ...query, limit: null })).data.qis.previewQuery;
    return { data: (all?.rows ?? []) as Row[], notices: all?.notices ?? [] };
  };
  return (
    <div className="stack tight" aria-busy={asked.isPlaceholderData}>
      <Loaded asked={asked}>{({ qis }) => <PreviewRows name={name} preview={qis.previewQuery} readAll={readAll} />}</Loaded>
    </div>
  );
}
