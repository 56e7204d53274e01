import { Pause, Pencil, Play, RefreshCw, Trash2, X } from "lucide-react";
import { graphql, type ResultOf } from "../api/graphql";
import { useAsk, useChange } from "../api/hooks";
import { useFeature } from "../shell/session";
import { Badge, type Tone } from "../ui/badge";
import { Button, IconButton } from "../ui/controls";
import { DataTable, type Row } from "../ui/data-table";
import { Dialog } from "../ui/dialog";
import { useOpen } from "../ui/hooks";
import { Section, useAddress, useTabs } from "../ui/page";
import { Callout, Empty, Loaded, Notices, Problem } from "../ui/states";
import { Time } from "../ui/time";
import { count, sentence, wordsOf } from "../ui/words";
import { type Definition, DefinitionFields } from "./model";
import { endWords, notifyWords, scheduleWords } from "./schedule";

const Standing = graphql(
  `
  query ContinualQuery($name: String!) {
    qis {
      continualQuery(name: $name) {
        ...DefinitionFields
        state stateReason withheld nextRun owner declared status reasons
        progress { rowsRead }
        latestRun { number notices { code element message } }
        history { number finishedAt outcome rowCount errors { message } }
        notifications { id at message }
      }
    }
  }
`,
  [DefinitionFields],
);
const Latest = graphql(
  `query LatestSheets($name: String!) { qis { continualQuery(name: $name) { sheets { name columns { name type } rows } } } }`,
);
const PauseQuery = graphql(`mutation PauseContinual($name: String!) { qisPauseContinualQuery(name: $name) { name } }`);
const ResumeQuery = graphql(`mutation ResumeContinual($name: String!) { qisResumeContinualQuery(name: $name) { name } }`);
const RunQuery = graphql(`mutation RunContinual($name: String!) { qisRunContinualQuery(name: $name) { name } }`);
const CancelRun = graphql(`mutation CancelContinual($name: String!) { qisCancelContinualQuery(name: $name) { name } }`);
const DeleteQuery = graphql(`mutation DeleteContinual($name: String!) { qisDeleteContinualQuery(name: $name) }`);

type Query = NonNullable<ResultOf<typeof Standing>["qis"]["continualQuery"]>;

const tones: Record<string, Tone> = {
  WAITING: "good",
  WHOLE: "good",
  RUNNING: "info",
  HELD: "warn",
  PARTIAL: "warn",
  STOPPED: "bad",
  FAILED: "bad",
};

export function State({ of: { state, status, history } }: { of: { state: string; status: string; history: { outcome: string }[] } }) {
  if (state === "WAITING" && history[0]?.outcome === "FAILED") return <Badge tone="bad">Failing</Badge>;
  if (state === "WAITING" && status === "BROKEN") return <Badge tone="bad">Broken</Badge>;
  return <Badge tone={tones[state]}>{state === "WAITING" ? "Active" : wordsOf(state)}</Badge>;
}

interface Edits {
  onEdit(query: Definition): void;
}

export function QueryPane({ name, onEdit }: { name: string } & Edits) {
  const asked = useAsk(Standing, { name }, { every: 2000 });
  return (
    <Loaded asked={asked}>
      {({ qis: { continualQuery: query } }) =>
        query ? <Details query={query} onEdit={onEdit} /> : <Empty title={`You have no continual query named ${name}`} />
      }
    </Loaded>
  );
}

function Details({ query, onEdit }: { query: Query } & Edits) {
  const [tab, tabs] = useTabs({ result: "Latest result", news: "Notifications", runs: "Runs" });
  const [failure] = query.history[0]?.errors ?? [];
  return (
    <>
      <Controls query={query} onEdit={onEdit} />
      {query.description && <p className="muted">{query.description}</p>}
      {query.stateReason && (
        <Callout tone={query.state === "ENDED" ? "info" : "warn"}>It no longer runs, since {query.stateReason}.</Callout>
      )}
      {query.withheld && <Callout tone="warn">Its results are withheld, since {query.withheld}.</Callout>}
      {failure && <Callout tone="bad">The last run failed: {failure.message}</Callout>}
      {!failure && query.status === "BROKEN" && <Callout tone="bad">Its next run will fail: {query.reasons.join("; ")}</Callout>}
      {query.webhook?.error && (
        <Callout tone="warn">
          The webhook has yet to take {count(query.webhook.pending, "notification")}: {query.webhook.error}
        </Callout>
      )}
      <dl className="facts">
        <dt>Runs</dt>
        <dd>
          {scheduleWords(query.trigger ?? "", query.timeZone)}
          {query.progress && <span className="muted"> · {count(query.progress.rowsRead, "row")} read so far</span>}
          {!query.progress && query.nextRun && (
            <span className="muted">
              {" "}
              · next on {new Date(query.nextRun).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" })}
            </span>
          )}
        </dd>
        <dt>Notifies</dt>
        <dd>{notifyWords(query)}</dd>
        <dt>Stops</dt>
        <dd>{endWords(query)}</dd>
        <dt>Owner</dt>
        <dd>{query.owner}</dd>
      </dl>
      {tabs}
      {tab === "result" && <Notices notices={query.latestRun?.notices ?? []} />}
      {tab === "result" &&
        (query.latestRun ? <Result name={query.fullName} run={query.latestRun.number} /> : <Empty title="No result yet" />)}
      {tab === "news" && <News query={query} />}
      {tab === "runs" && <Runs query={query} />}
    </>
  );
}

function Controls({ query, onEdit }: { query: Query } & Edits) {
  const { fullName: name, state, declared } = query;
  const { navigate } = useAddress();
  const [deleting, askToDelete, keep] = useOpen();
  const [pause, resume, run, cancel] = [
    useChange(PauseQuery),
    useChange(ResumeQuery),
    useChange(RunQuery, "It will run now."),
    useChange(CancelRun),
  ];
  const remove = useChange(DeleteQuery, "The query is deleted.", () => navigate("/boards/queries"));
  const [last] = [pause, resume, run, cancel].sort((a, b) => b.submittedAt - a.submittedAt);
  const mayEdit = useFeature("CONTINUAL");
  const mayStart = (useFeature("WEBHOOKS") || !query.webhook) && mayEdit;
  const halted = state === "PAUSED" || state === "STOPPED";
  return (
    <>
      <header className="row">
        <h2>{query.name}</h2>
        <State of={query} />
        <span className="grow" />
        {!declared && mayEdit && <IconButton icon={Pencil} label="Edit" onClick={() => onEdit(query)} />}
        {!declared && <IconButton icon={Trash2} label="Delete" onClick={askToDelete} />}
        {state !== "ENDED" && (
          <>
            {(mayStart || !halted) && (
              <Button icon={halted ? Play : Pause} onClick={() => (halted ? resume : pause).mutate({ name })}>
                {halted ? "Resume" : "Pause"}
              </Button>
            )}
            {(mayStart || state === "RUNNING") && (
              <Button icon={state === "RUNNING" ? X : RefreshCw} onClick={() => (state === "RUNNING" ? cancel : run).mutate({ name })}>
                {state === "RUNNING" ? "Cancel run" : "Run now"}
              </Button>
            )}
          </>
        )}
      </header>
      <Problem error={last?.error} />
      {deleting && (
        <Dialog
          title={`Delete ${query.name}?`}
          action="Delete"
          danger
          change={remove}
          onSubmit={() => remove.mutate({ name })}
          onClose={keep}
        >
          <p>Its results and notifications go with it, and the panels that read it will have nothing to show.</p>
        </Dialog>
      )}
    </>
  );
}

function Result({ name, run }: { name: string; run: number }) {
  // qis ignores the run, which is there to have each new one fetched.
  const variables = { name, run };
  return (
    <Loaded asked={useAsk(Latest, variables, { keepLast: true })}>
      {({ qis }) =>
        qis.continualQuery?.sheets?.map((sheet) => (
          <Section key={sheet.name} title={sheet.name}>
            <DataTable name={sheet.name} columns={sheet.columns} rows={sheet.rows as Row[]} />
          </Section>
        ))
      }
    </Loaded>
  );
}

function News({ query: { notifications } }: { query: Query }) {
  if (!notifications?.length) return <Empty title="Nothing to tell yet" />;
  return (
    <table aria-label="Notifications">
      <tbody>
        {notifications.toReversed().map(({ id, at, message }) => (
          <tr key={id}>
            <td className="grow">{message}</td>
            <td className="number muted">
              <Time at={at} />
            </td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

function Runs({ query: { history } }: { query: Query }) {
  if (history.length === 0) return <Empty title="It has not run yet" />;
  return (
    <table aria-label="Runs">
      <tbody>
        {history.map(({ number, finishedAt, outcome, rowCount, errors: [error] }, i) => {
          // Of a row of runs that find the same, qis keeps the first and the last, so an entry stands for all since the one before it.
          const first = (history[i + 1]?.number ?? number - 1) + 1;
          return (
            <tr key={number}>
              <th className="nowrap">{first < number ? `Runs ${first}–${number}` : `Run ${number}`}</th>
              <td>
                <Badge tone={tones[outcome]}>{wordsOf(outcome)}</Badge>
              </td>
              <td className="grow">
                {error ? sentence(error.message) : outcome !== "CANCELLED" && count(rowCount, "row")}
                {first < number && <span className="muted"> (all as run {first - 1})</span>}
              </td>
              <td className="number muted">
                <Time at={finishedAt} />
              </td>
            </tr>
          );
        })}
      </tbody>
    </table>
  );
}
