import "./overview.css";
import { Link } from "wouter";
import { graphql, type ResultOf } from "../api/graphql";
import { useAsk } from "../api/hooks";
import { type Catalog, isCurrent, type Source, WithCatalog } from "../catalog/catalog";
import { dependentsOf, Grades } from "../catalog/dependents";
import { type Delta, DeltaFields, openDeltas, subjectOf } from "../changes/deltas";
import { UsageFields, UsageTable } from "../changes/usage";
import { useSession } from "../shell/session";
import { Status, type Tone } from "../ui/badge";
import { address, Card, Page } from "../ui/page";
import { Empty, Loaded } from "../ui/states";
import { Time } from "../ui/time";
import { count, sentence } from "../ui/words";

const OverviewQuery = graphql(
  `
  query Overview {
    qis {
      deltas { ...DeltaFields }
      queries { name status reasons }
      views { name status reasons }
      operations { id status reasons }
      continualQueries { name status reasons }
      deprecatedUsage { ...UsageFields }
    }
  }
`,
  [DeltaFields, UsageFields],
);

const RoleGrades = graphql(`query RoleGrades { qis { roles { name status reasons } } }`);

/** A field counts as still in use for this long after its last request. */
const recentDays = 30;

export function Overview() {
  const asked = useAsk(OverviewQuery, {}, { every: 15_000 });
  return (
    <Page title="Overview">
      <WithCatalog>{(catalog) => <Loaded asked={asked}>{({ qis }) => <Summary catalog={catalog} qis={qis} />}</Loaded>}</WithCatalog>
    </Page>
  );
}

function Summary({ catalog, qis }: { catalog: Catalog; qis: ResultOf<typeof OverviewQuery>["qis"] }) {
  const { sources } = catalog;
  const up = sources.filter(({ health }) => health === "UP").length;
  const open = openDeltas(qis.deltas, catalog);
  const roles = useAsk(RoleGrades, {}, { enabled: useSession().can("roles") }).data?.data.qis.roles;
  const dependents = dependentsOf(qis);
  const graded = dependentsOf({ ...qis, roles });
  const broken = graded.filter(({ status }) => status === "BROKEN");
  const ailing = [...broken, ...graded.filter(({ status }) => status === "PARTIAL")];
  const usage = qis.deprecatedUsage.filter(({ lastSeen }) => Date.now() - Date.parse(lastSeen) < recentDays * 86_400_000);
  const fields = new Set(usage.map(({ field }) => field)).size;
  return (
    <div className="overview stack loose">
      <div className="figures">
        <Figure label="Sources up" value={`${up} of ${sources.length}`} tone={up < sources.length && "bad"} />
        <Figure label="Changes to decide" value={open.length} tone={open.length > 0 && "warn"} />
        <Figure label="Queries broken or partial" value={ailing.length} tone={broken.length > 0 ? "bad" : ailing.length > 0 && "warn"} />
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
          {open.length > 0 ? (
            <OpenDeltas deltas={open} />
          ) : (
            <Empty title="Nothing waits for you">A table or column that a source removes or retypes shows here until it is settled.</Empty>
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
            <Empty title="None is broken or partial">
              {dependents.length > 0 &&
                `${count(dependents.length, "query, view or operation fits", "queries, views and operations fit")} the sources.`}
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
            <th className="number">Tables</th>
            <th className="number">Version</th>
            <th className="number">Health</th>
          </tr>
        </thead>
        <tbody>
          {sources.map(({ name, tables, version, health, error, problems }) => (
            <tr key={name}>
              <th className="grow">
                <Link href={address("/sources", { source: name })}>{name}</Link>
                <p className="muted small lines">{(error ? [error] : problems).map(sentence).join("\n")}</p>
              </th>
              <td className="number">{tables.filter(isCurrent).length}</td>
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

function OpenDeltas({ deltas }: { deltas: Delta[] }) {
  return (
    <div>
      <table aria-label="Changes to decide">
        <tbody>
          {deltas.map((delta) => (
            <tr key={delta.id}>
              <th className="grow">
                <Link href={address("/changes", { delta: delta.id })}>{subjectOf(delta)}</Link>
                <p className="muted small">
                  Version {delta.version} · <Time at={delta.at} />
                </p>
              </th>
              <td className="number">
                <Status of={delta.kind} />
              </td>
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
