import { RefreshCw } from "lucide-react";
import { useMemo } from "react";
import { Link } from "wouter";
import { graphql } from "../api/graphql";
import { useChange } from "../api/hooks";
import { addressOf, type Catalog, isCurrent, isServed, type Source } from "../catalog/catalog";
import { Diagram } from "../diagram/diagram";
import { useSession } from "../shell/session";
import { Status } from "../ui/badge";
import { Button } from "../ui/controls";
import { address, useTabs } from "../ui/page";
import { Callout, Empty, Problem } from "../ui/states";
import { count, sentence } from "../ui/words";
import { ElementNotes } from "./element-notes";
import { SuggestedLinks } from "./links";
import { SourceSettings } from "./source-dialog";

const Capture = graphql(`mutation Capture($source: String!) { qisCapture(source: $source) { version } }`);

export function FederationPane({ catalog }: { catalog: Catalog }) {
  const [tab, tabs] = useTabs({ diagram: "Diagram", links: "Suggested links" });
  const tables = useMemo(() => [...catalog.tables.values()].filter(isCurrent), [catalog]);
  return (
    <>
      <header className="row">
        <h2>All sources</h2>
        <span className="muted">
          {count(catalog.sources.length, "source")}, {count(tables.length - catalog.views.length, "table")}
          {catalog.views.length > 0 && `, ${count(catalog.views.length, "view")}`}
        </span>
      </header>
      {tabs}
      {tab === "diagram" ? <Diagram name="federation" catalog={catalog} around={tables} steps={0} /> : <SuggestedLinks catalog={catalog} />}
    </>
  );
}

export function SourcePane({ catalog, source }: { catalog: Catalog; source: Source }) {
  const { can } = useSession();
  const [tab, tabs] = useTabs({ tables: "Tables", diagram: "Diagram", links: "Suggested links", notes: "Notes" });
  const capture = useChange(Capture, `Checked ${source.name} for changes.`);
  const current = useMemo(() => source.tables.filter(isCurrent), [source]);
  return (
    <>
      <header className="row">
        <h2>{source.name}</h2>
        <Status of={source.health} />
        <span className="muted grow">
          {source.version > 0 ? (
            <Link href={address("/changes", { source: source.name })}>Version {source.version}</Link>
          ) : (
            "Never captured"
          )}
        </span>
        {can("addedSources") && <SourceSettings name={source.name} />}
        <Button icon={RefreshCw} disabled={capture.isPending} onClick={() => capture.mutate({ source: source.name })}>
          Check for changes
        </Button>
      </header>
      {source.error ? <Callout tone="bad">{sentence(source.error)}</Callout> : <Problem error={capture.error} />}
      {source.problems.length > 0 && <Callout tone="warn">{source.problems.map(sentence).join("\n")}</Callout>}
      {tabs}
      {tab === "tables" && <Tables source={source} />}
      {tab === "diagram" && <Diagram name={source.name} catalog={catalog} around={current} steps={1} />}
      {tab === "links" && <SuggestedLinks catalog={catalog} source={source.name} />}
      {tab === "notes" && <ElementNotes source={source.name} />}
    </>
  );
}

function Tables({ source }: { source: Source }) {
  const tables = source.tables.filter(isServed);
  if (tables.length === 0) return <Empty title="No tables">qis has found none here that it can read.</Empty>;
  return (
    <table aria-label="Tables">
      <thead>
        <tr>
          <th>Table</th>
          <th>In GraphQL</th>
          <th className="number">Columns</th>
          <th className="number">Relations</th>
          <th>Key</th>
        </tr>
      </thead>
      <tbody>
        {tables.map((table) => (
          <tr key={table.id}>
            <th>
              <Link href={addressOf(table)}>{table.name}</Link> {table.status !== "LIVE" && <Status of={table.status} />}
            </th>
            <td>
              <code>{table.field}</code>
            </td>
            <td className="number">{table.columns.filter(isCurrent).length}</td>
            <td className="number">{table.relations.filter(isCurrent).length}</td>
            <td className="muted">{table.key.join(", ")}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
