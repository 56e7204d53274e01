import { RefreshCw } from "lucide-react";
import { useMemo } from "react";
import { Link } from "wouter";
import { hasCode } from "../api/client";
import { graphql } from "../api/graphql";
import { useAsk, useChange } from "../api/hooks";
import { addressOf, type Catalog, isCurrent, isServed, type Source } from "../catalog/catalog";
import { Deltas } from "../changes/deltas";
import { TaskTable } from "../changes/task-table";
import { Diagram } from "../diagram/diagram";
import { useSession } from "../shell/session";
import { Status } from "../ui/badge";
import { Button } from "../ui/controls";
import { address, useTabs } from "../ui/page";
import { Callout, Empty, Loaded, Problem } from "../ui/states";
import { capitalized, count, sentence } from "../ui/words";
import { ElementNotes } from "./element-notes";
import { SuggestedLinks } from "./links";
import { Outage } from "./outage";
import { Plan } from "./plan";
import { SourceSettings } from "./source-dialog";
import { ServiceSchema, Types } from "./types";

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

const tableTabs = { tables: "Tables", diagram: "Diagram", links: "Suggested links", changes: "Changes", plan: "Plan", notes: "Notes" };
const serviceTabs = { types: "Types", schema: "Schema", changes: "Changes", plan: "Plan", notes: "Notes" };

const dialects = { SUBGRAPH: "A federation subgraph", PLAIN: "A GraphQL service", SUPERGRAPH: "A composed supergraph" };

export function SourcePane({ catalog, source }: { catalog: Catalog; source: Source }) {
  const { can } = useSession();
  const { name, kind, service, version } = source;
  const [tab, tabs] = useTabs<string>(service ? serviceTabs : tableTabs);
  const capture = useChange(Capture, `Checked ${name} for changes.`);
  const current = useMemo(() => source.tables.filter(isCurrent), [source]);
  return (
    <>
      <header className="row">
        <h2>{name}</h2>
        <Status of={source.health} />
        <span className="muted grow">
          {kind && `${service ? dialects[service.dialect] : capitalized(kind)} · `}
          {version > 0 ? (
            <Link className="nowrap" href={address("/changes", { source: name, version })}>
              Version {version}
            </Link>
          ) : (
            "Never captured"
          )}
        </span>
        {can("addedSources") && <SourceSettings name={name} />}
        <Button icon={RefreshCw} disabled={capture.isPending} onClick={() => capture.mutate({ source: name })}>
          Check for changes
        </Button>
      </header>
      {source.error && <Outage error={source.error} diagnosis={source.diagnosis} />}
      {/* An outage is told by the source's health, which also tells when it is over. */}
      {!hasCode(capture.error, "SOURCE_UNAVAILABLE") && <Problem error={capture.error} />}
      <Problems source={source} />
      {tabs}
      {tab === "tables" && <Tables source={source} />}
      {tab === "types" && <Types catalog={catalog} source={source} />}
      {tab === "schema" && <ServiceSchema source={name} />}
      {tab === "diagram" && <Diagram name={name} catalog={catalog} around={current} steps={1} />}
      {tab === "links" && <SuggestedLinks catalog={catalog} source={name} />}
      {tab === "changes" && <SourceChanges source={name} />}
      {tab === "plan" && <Plan catalog={catalog} source={source} />}
      {tab === "notes" && <ElementNotes source={name} />}
    </>
  );
}

function Problems({ source: { service, problems, passedOver } }: { source: Source }) {
  const conflicts = service && !service.composes;
  return (
    <>
      {problems.length > 0 && (
        <Callout tone="warn">
          <strong>{conflicts ? "Its latest schema is in conflict, so its last good one is served." : "Some of it is not served."}</strong>
          {problems.map((problem) => `\n${sentence(problem.replace(/^its latest schema does not compose.*?: /i, ""))}`)}
        </Callout>
      )}
      {passedOver.length > 0 && (
        <details>
          <summary>{count(passedOver.length, "file is", "files are")} passed over</summary>
          <p className="lines small">{passedOver.join("\n")}</p>
        </details>
      )}
    </>
  );
}

const mostChanges = 50;

function SourceChanges({ source }: { source: string }) {
  return (
    <Loaded asked={useAsk(Deltas, {})}>
      {({ qis }) => {
        const own = qis.deltas.filter((delta) => delta.source === source).map((delta) => ({ ...delta, delta }));
        if (own.length === 0) return <Empty title="It has not changed" />;
        return (
          <>
            <TaskTable label="Changes" tasks={own.slice(-mostChanges).reverse()} />
            {own.length > mostChanges && <Link href={address("/changes", { source })}>See all {count(own.length, "change")}</Link>}
          </>
        );
      }}
    </Loaded>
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
