import { useState } from "react";
import { Link, Redirect } from "wouter";
import { useAsk } from "../api/hooks";
import { type Catalog, type Source, WithCatalog } from "../catalog/catalog";
import { Button, SearchBox } from "../ui/controls";
import { Choice, Page, useAddress, useTabs } from "../ui/page";
import { Empty, Loaded } from "../ui/states";
import { Time } from "../ui/time";
import { matches, wordsOf } from "../ui/words";
import { Comparison, History } from "./comparison";
import { DeltaPane } from "./delta-pane";
import { type Delta, Deltas, subjectOf, type Task, taskAddress, tasksOf } from "./deltas";
import { TaskKind } from "./task-table";
import { WaitingPane } from "./waiting";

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
  const { source: only, element, version, delta: id, of, waiting } = parameters;
  const [search, setSearch] = useState("");
  const [most, setMost] = useState(200);
  const isListed = ({ source }: { source: string }) => source === (only ?? source);
  const tasks = tasksOf(deltas, catalog).filter(isListed);
  const open = new Set(tasks.map(({ delta }) => delta));
  const rest = deltas
    .filter((delta) => isListed(delta) && !open.has(delta))
    .map((delta): Task => ({ ...delta, delta }))
    .reverse();
  const hrefOf = (task: Task) => (only ? `${taskAddress(task)}&${new URLSearchParams({ source: only })}` : taskAddress(task));

  if (id === undefined && waiting === undefined) {
    // The address names the entry, so that the pane stays on it once it is settled.
    const all = [...tasks, ...rest];
    const first = all.find((task) => (element ? task.element === element : String(task.delta?.version) === version)) ?? all[0];
    if (element && only && first?.element !== element) return <Redirect to={hrefOf({ source: only, element, kind: "" })} replace />;
    return first ? <Redirect to={hrefOf(first)} replace /> : <NoChanges source={catalog.sources.find(({ name }) => name === only)} />;
  }
  const chosen = deltas.find((delta) => String(delta.id) === id);
  const isChosen = (task: Task) => (task.delta ? task.delta === chosen : task.source === of && task.element === waiting);
  const groups = Object.entries({ "Need a decision": tasks, "Other changes": rest })
    .map(([title, group]) => ({ title, found: group.filter((task) => matches(`${subjectOf(task)} ${wordsOf(task.kind)}`, search)) }))
    .filter(({ found }) => found.length > 0);
  return (
    <div className="split">
      <div>
        <SearchBox label="Search changes" value={search} onChange={setSearch} />
        {only && (
          <p className="muted small">
            Only those of {only}. <Link href={changed({ source: null })}>Show all</Link>
          </p>
        )}
        {groups.length === 0 && <Empty title="No change matches" />}
        {groups.map(({ title, found }) => (
          <nav key={title} className="group" aria-label={title}>
            <h3>
              {title} · {found.length}
            </h3>
            <ul className="choices">
              {found.slice(0, most).map((task) => (
                <Choice key={taskAddress(task)} href={hrefOf(task)} chosen={isChosen(task)}>
                  <span className="grow">{subjectOf(task)}</span>
                  <span className="row muted small">
                    <TaskKind task={task} />
                    {task.delta && (
                      <span>
                        v{task.delta.version} · <Time at={task.delta.at} />
                      </span>
                    )}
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
        {chosen && <DeltaPane key={chosen.id} catalog={catalog} delta={chosen} deltas={deltas} />}
        {of && waiting && <WaitingPane key={`${of}.${waiting}`} catalog={catalog} source={of} element={waiting} />}
        {!chosen && !waiting && <Empty title={`There is no change ${id}`} />}
      </div>
    </div>
  );
}

function NoChanges({ source }: { source?: Source }) {
  if (!source) {
    return (
      <Empty title="No source has changed">qis watches the sources. When a table or column comes, goes or changes, it shows here.</Empty>
    );
  }
  return (
    <Empty title={`${source.name} has not changed`} action={<Link href="/changes">See the changes of all sources</Link>}>
      {source.firstVersion > 0 && `It is as qis first read it, in version ${source.firstVersion}.`}
    </Empty>
  );
}
