import "./overview.css";
import { Link } from "wouter";
import { graphql, type ResultOf } from "../api/graphql";
import { useAsk } from "../api/hooks";
import { type Catalog, isCurrent, type Source, WithCatalog } from "../catalog/catalog";
import { Grades } from "../catalog/dependents";
import { DeltaFields, tasksOf } from "../changes/deltas";
import { TaskTable } from "../changes/task-table";
import { UsageFields, UsageTable } from "../changes/usage";
import { Status, type Tone } from "../ui/badge";
import { address, Card, Page } from "../ui/page";
import { Empty, Loaded } from "../ui/states";
import { count, sentence } from "../ui/words";

const OverviewQuery = graphql(
  `
  query Overview {
    qis {
      deltas { ...DeltaFields }
      dependents { kind name status reasons sources }
      deprecatedUsage { ...UsageFields }
    }
  }
`,
  [DeltaFields, UsageFields],
);

/** A field counts as still in use for this long after its last request. */
const recentDays = 30;

/** The kinds of dependent that give rows, and so suffer from an outage. */
const answering = ["QUERY", "VIEW", "OPERATION", "CONTINUAL_QUERY", "BOARD"];

export function Overview() {
  const asked = useAsk(OverviewQuery, {}, { every: 15_000 });
  return (
    <Page title="Overview">
      <WithCatalog>{(catalog) => <Loaded asked={asked}>{({ qis }) => <Summary catalog={catalog} qis={qis} />}</Loaded>}</WithCatalog>
    </Page>
  );
}

/** What is broken, then what reads a source that is down, then what is partial. */
function ailingOf(dependents: ResultOf<typeof OverviewQuery>["qis"]["dependents"], sources: Source[]) {
  const down = sources.filter(({ health }) => health === "DOWN").map(({ name }) => name);
  const graded = dependents.map((dependent) => {
    const lost = answering.includes(dependent.kind) ? dependent.sources.filter((name) => down.includes(name)) : [];
    if (lost.length === 0 || dependent.status === "BROKEN") return dependent;
    return { ...dependent, status: "SOURCE_DOWN", reasons: lost.map((name) => `It reads ${name}, which is down`) };
  });
  return ["BROKEN", "SOURCE_DOWN", "PARTIAL"].flatMap((wanted) => graded.filter(({ status }) => status === wanted));
}

function Summary({ catalog, qis }: { catalog: Catalog; qis: ResultOf<typeof OverviewQuery>["qis"] }) {
  const { sources } = catalog;
  const up = sources.filter(({ health }) => health !== "DOWN").length;
  const tasks = tasksOf(qis.deltas, catalog);
  const ailing = ailingOf(qis.dependents, sources);
  const failing = ailing.some(({ status }) => status !== "PARTIAL");
  const usage = qis.deprecatedUsage.filter(({ lastSeen }) => Date.now() - Date.parse(lastSeen) < recentDays * 86_400_000);
  const fields = new Set(usage.map(({ field }) => field)).size;
  return (
    <div className="overview stack loose">
      <div className="figures">
        <Figure
          label="Sources up"
          value={`${up} of ${sources.length}`}
          tone={up < sources.length ? "bad" : sources.some(({ health }) => health === "DEGRADED") && "warn"}
        />
        <Figure label="Changes to decide" value={tasks.length} tone={tasks.length > 0 && "warn"} />
        <Figure label="Queries in trouble" value={ailing.length} tone={failing ? "bad" : ailing.length > 0 && "warn"} />
        <Figure label="Deprecated fields in use" value={fields} tone={fields > 0 && "warn"} />
      </div>
      <div className="columns">
        <Card title="Sources" actions={<span className="muted small">Catalog version {catalog.version}</span>}>
          {sources.length > 0 ? (
            <SourceTable sources={sources} />
          ) : (
            <Empty title="There are no sources yet" action={<Link href="/sources">Add one</Link>} />
          )}
        </Card>
        <Card title="Changes to decide" actions={<Link href="/changes">All changes</Link>}>
          {tasks.length > 0 ? (
            <div>
              <TaskTable label="Changes to decide" tasks={tasks} />
            </div>
          ) : (
            <Empty title="Nothing waits for you">A change in a source, or a question about a file, shows here until it is settled.</Empty>
          )}
        </Card>
      </div>
      <div className="columns">
        <Card title="Queries that need attention" actions={<Link href="/queries">All queries</Link>}>
          {ailing.length > 0 ? (
            <div>
              <Grades label="Queries that need attention" dependents={ailing} />
            </div>
          ) : (
            <Empty title={sources.some(({ error }) => error) ? "None reads a source that is down" : "None is broken or partial"}>
              {qis.dependents.length > 0 && "All that is stored fits the sources."}
            </Empty>
          )}
        </Card>
        <Card title="Deprecated fields still in use">
          {usage.length > 0 ? (
            <div>
              <UsageTable usage={usage} />
            </div>
          ) : (
            <Empty title="None">No client has asked for one in the last {recentDays} days.</Empty>
          )}
        </Card>
      </div>
    </div>
  );
}

function Figure({ label, value, tone }: { label: string; value: string | number; tone: Tone | false }) {
  return (
    <p className="card" data-tone={tone || undefined}>
      <span className="muted">{label}</span>
      <strong>{value}</strong>
    </p>
  );
}

function SourceTable({ sources }: { sources: Source[] }) {
  return (
    <div>
      <table aria-label="Sources">
        <thead>
          <tr>
            <th>Source</th>
            <th className="number">Has</th>
            <th className="number">Version</th>
            <th className="number">Health</th>
          </tr>
        </thead>
        <tbody>
          {sources.map(({ name, tables, types, service, version, health, error, diagnosis, problems }) => (
            <tr key={name}>
              <th className="grow">
                <Link href={address("/sources", { source: name })}>{name}</Link>
                <p className="muted small lines">{(error ? [diagnosis ?? error] : problems).map(sentence).join("\n")}</p>
              </th>
              <td className="number nowrap">
                {service ? count(types.filter(isCurrent).length, "type") : count(tables.filter(isCurrent).length, "table")}
              </td>
              <td className="number">{version || "none"}</td>
              <td className="number">
                <Status of={health} />
              </td>
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
