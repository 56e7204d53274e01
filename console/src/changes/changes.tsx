import { useState } from "react";
import { Redirect } from "wouter";
import { graphql } from "../api/graphql";
import { useAsk } from "../api/hooks";
import { type Catalog, WithCatalog } from "../catalog/catalog";
import { Status } from "../ui/badge";
import { Button, SearchBox } from "../ui/controls";
import { Choice, Page, useAddress, useTabs } from "../ui/page";
import { Empty, Loaded } from "../ui/states";
import { Time } from "../ui/time";
import { matches } from "../ui/words";
import { Comparison, History } from "./comparison";
import { DeltaPane } from "./delta-pane";
import { type Delta, DeltaFields, openDeltas, subjectOf } from "./deltas";

const Deltas = graphql(`query Deltas { qis { deltas { ...DeltaFields } } }`, [DeltaFields]);

export function Changes() {
  const [tab, tabs] = useTabs({ deltas: "Changes", compare: "Versions side by side", history: "History" });
  const asked = useAsk(Deltas, {});
  return (
    <Page title="Changes" fills={tab === "deltas"}>
      {tabs}
      {tab === "history" ? (
        <History />
      ) : (
        <WithCatalog>
          {(catalog) => (
            <Loaded asked={asked}>
              {({ qis: { deltas } }) =>
                tab === "deltas" ? <DeltaBrowser catalog={catalog} deltas={deltas} /> : <Comparison catalog={catalog} deltas={deltas} />
              }
            </Loaded>
          )}
        </WithCatalog>
      )}
    </Page>
  );
}

function DeltaBrowser({ catalog, deltas }: { catalog: Catalog; deltas: Delta[] }) {
  const { parameters, changed } = useAddress();
  const [search, setSearch] = useState("");
  const [most, setMost] = useState(200);
  if (deltas.length === 0) {
    return (
      <Empty title="No source has changed">qis watches the sources. When a table or column comes, goes or changes, it shows here.</Empty>
    );
  }
  const open = openDeltas(deltas, catalog);
  const rest = deltas.filter((delta) => !open.includes(delta)).reverse();
  if (parameters.delta === undefined) {
    // The address names the delta, so that the pane stays on it once it is settled.
    const fits = (delta: Delta) => delta.source === parameters.source && delta.element === (parameters.element ?? delta.element);
    const first = [...open, ...rest].find(fits) ?? open[0] ?? rest[0];
    return <Redirect to={changed({ delta: first?.id, element: null })} replace />;
  }
  const chosen = deltas.find(({ id }) => String(id) === parameters.delta);
  const groups = Object.entries({ "Need a decision": open, "Other changes": rest })
    .map(([title, group]) => ({ title, found: group.filter((delta) => matches(`${subjectOf(delta)} ${delta.kind}`, search)) }))
    .filter(({ found }) => found.length > 0);
  return (
    <div className="split">
      <div>
        <SearchBox label="Search changes" value={search} onChange={setSearch} />
        {groups.length === 0 && <Empty title="No change matches" />}
        {groups.map(({ title, found }) => (
          <nav key={title} className="group" aria-label={title}>
            <h3>
              {title} · {found.length}
            </h3>
            <ul className="choices">
              {found.slice(0, most).map((delta) => (
                <Choice key={delta.id} href={changed({ delta: delta.id })} chosen={delta === chosen}>
                  <span className="grow">{subjectOf(delta)}</span>
                  <span className="row muted small">
                    <Status of={delta.kind} /> v{delta.version} · <Time at={delta.at} />
                  </span>
                </Choice>
              ))}
            </ul>
            {found.length > most && (
              <Button kind="quiet" onClick={() => setMost(most * 3)}>
                Show older changes
              </Button>
            )}
          </nav>
        ))}
      </div>
      <div>
        {chosen ? (
          <DeltaPane key={chosen.id} catalog={catalog} delta={chosen} deltas={deltas} />
        ) : (
          <Empty title={`There is no change ${parameters.delta}`} />
        )}
      </div>
    </div>
  );
}
