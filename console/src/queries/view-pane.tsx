import { Link } from "wouter";
import { graphql, type ResultOf } from "../api/graphql";
import { useAsk } from "../api/hooks";
import { viewSource } from "../catalog/catalog";
import { Reasons } from "../catalog/dependents";
import { sqlName } from "../catalog/names";
import { SqlPreview } from "../catalog/preview";
import { Badge, Status } from "../ui/badge";
import { address, Card, useTabs } from "../ui/page";
import { SqlEditor } from "../ui/sql-editor";
import { Callout, Empty, Loaded } from "../ui/states";
import { count, sentence } from "../ui/words";

export const ViewFields = graphql(
  `fragment ViewFields on QisView { name description status reasons sql merges uses { source element role } }`,
);

const ConflictsQuery = graphql(`
  query Conflicts($view: String!) { qis { conflicts(view: $view) { column count proposal inputs examples { key values } } } }
`);

export function ViewPane({ view }: { view: ResultOf<typeof ViewFields> }) {
  const { name, merges } = view;
  const [tab, tabs] = useTabs<string>({ ...(merges.length > 0 && { conflicts: "Conflicts" }), rows: "Rows", definition: "Definition" });
  const tables = new Map(view.uses.filter(({ role }) => role === "READ").map((use) => [`${use.source}.${use.element}`, use]));
  return (
    <>
      <header className="row">
        <h2>{name}</h2>
        <Status of={view.status} />
        <Badge>{merges.length > 0 ? "Merge view" : "View"}</Badge>
        <span className="grow" />
        <Link href={address("/sources", { source: viewSource, table: name })}>Columns and relations</Link>
      </header>
      {view.description && <p className="muted lines">{view.description}</p>}
      <Reasons {...view} />
      {tabs}
      {tab === "conflicts" && <Conflicts view={name} />}
      {tab === "rows" && <SqlPreview name={name} sql={`SELECT * FROM ${sqlName(name)}`} />}
      {tab === "definition" && (
        <>
          {view.sql && <SqlEditor label="SQL" value={view.sql.trimEnd()} />}
          <dl className="facts">
            {merges.length > 0 && (
              <>
                <dt>Merges</dt>
                <dd>{merges.join(", ")}</dd>
              </>
            )}
            <dt>Reads</dt>
            <dd>
              {[...tables].map(([id, { source, element }], i) => (
                <span key={id}>
                  {i > 0 && ", "}
                  <Link href={address("/sources", { source, table: element })}>{id}</Link>
                </span>
              ))}
            </dd>
          </dl>
          <p className="muted small">Views are defined in qis.yaml.</p>
        </>
      )}
    </>
  );
}

function Conflicts({ view }: { view: string }) {
  const asked = useAsk(ConflictsQuery, { view });
  return (
    <Loaded asked={asked} waiting="Comparing all the rows of its inputs…">
      {({ qis: { conflicts } }) =>
        conflicts?.length ? (
          conflicts.map(({ column, count: rows, proposal, inputs, examples }) => (
            <Card key={column} title={column} actions={<Badge tone="warn">{count(rows, "row disagrees", "rows disagree")}</Badge>}>
              <Callout tone={proposal ? "info" : "warn"}>
                <strong>{proposal ? "Proposal." : "No proposal."}</strong>{" "}
                {proposal ? sentence(proposal) : "No factor, offset, spelling or code table explains every row."}
              </Callout>
              <table aria-label={`Conflicts in ${column}`}>
                <thead>
                  <tr>
                    <th>{rows > examples.length ? `Key of the first ${examples.length}` : "Key"}</th>
                    {inputs.map((input) => (
                      <th key={input}>{input}</th>
                    ))}
                  </tr>
                </thead>
                <tbody>
                  {examples.map(({ key, values }, row) => (
                    <tr key={row}>
                      <th>{key.join(", ")}</th>
                      {values.map((value, i) => (
                        <td key={i} className="verbatim">
                          {value ?? <em className="muted">null</em>}
                        </td>
                      ))}
                    </tr>
                  ))}
                </tbody>
              </table>
            </Card>
          ))
        ) : (
          <Empty title="No conflicts">Its inputs agree wherever they share a row.</Empty>
        )
      }
    </Loaded>
  );
}
