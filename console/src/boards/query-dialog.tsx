import { useState } from "react";
import { hasCode } from "../api/client";
import { graphql } from "../api/graphql";
import { useAsk, useChange } from "../api/hooks";
import { useFeature, useSession } from "../shell/session";
import { Button, Check, Field, Segments } from "../ui/controls";
import { Dialog, type FormText } from "../ui/dialog";
import { type Definition, nameFrom } from "./model";
import { optionsOf, Pick } from "./pick";
import { nothingPicked, useReading } from "./reading";
import { SchedulePick } from "./schedule";

const Surroundings = graphql(`query QuerySurroundings { qis { webhookHosts continualQueries { name fullName revision owner declared } } }`);
const SaveQuery = graphql(`
  mutation SaveContinualQuery(
    $name: String!, $graphql: String, $storedQuery: String, $variables: JSON, $description: String, $trigger: String!, $timeZone: String,
    $notify: QisNotifyInput, $end: QisEndInput, $webhook: QisWebhookInput, $key: [String!], $history: Int, $acceptPartial: Boolean! = false,
    $revision: Int!
  ) {
    qisSaveContinualQuery(
      name: $name, graphql: $graphql, storedQuery: $storedQuery, variables: $variables, description: $description, trigger: $trigger,
      timeZone: $timeZone, notify: $notify, end: $end, webhook: $webhook, key: $key, history: $history, acceptPartial: $acceptPartial,
      revision: $revision
    ) { name fullName }
  }
`);

type When = Definition["notify"]["when"];
const whens: Record<When, string> = {
  CHANGE: "When the result changes",
  EACH_RUN: "After each run",
  GROWTH: "When there are more rows",
  SCHEDULE: "On a schedule of its own",
  CONDITION: "When a condition holds",
};

const endings = { until: "After a date", runs: "After some runs", condition: "When a condition holds" };
type Ending = keyof typeof endings;

const overtakenWords = "Someone has changed this query since you began. Cancel to see their change, or go ahead and replace it.";
const deletedWords = "Someone has deleted this query since you began. You can save it as a new one of your own.";
const conditionHint = "SQL over the result, such as count(*) > 100.";

interface QueryDialogProps {
  /** The query to change, as it was when the edit began. */
  old?: Definition;
  onSaved?(query: { name: string; fullName: string }): void;
  onClose(): void;
}

export function QueryDialog({ old, onSaved, onClose }: QueryDialogProps) {
  const me = useSession().name;
  const surroundings = useAsk(Surroundings, {}).data?.data.qis;
  const taken = surroundings?.continualQueries.filter(({ owner, declared }) => owner === me || declared).map(({ name }) => name) ?? [];
  const [mode, setMode] = useState<"pick" | "write">(old ? "write" : "pick");
  const [picked, setPicked] = useState(nothingPicked);
  const reading = useReading(picked, setPicked, !old);
  // Null until the user types, so that it shows what has been picked.
  const [written, setWritten] = useState(old?.graphql ?? null);
  const [trigger, setTrigger] = useState(old?.trigger ?? "@every 1h");
  const [when, setWhen] = useState<When>(old?.notify.when ?? "CHANGE");
  const [digest, setDigest] = useState(old?.notify.schedule ?? "daily");
  // One made through the API may have several ends, which stay unless another is chosen.
  const [ends, setEnds] = useState((Object.keys(endings) as Ending[]).filter((ending) => old?.end[ending]));
  const [acceptPartial, setAcceptPartial] = useState(old?.acceptPartial ?? false);
  const save = useChange(SaveQuery, undefined, ({ qisSaveContinualQuery: saved }) => {
    if (saved) onSaved?.(saved);
    onClose();
  });
  const current = surroundings?.continualQueries.find(({ fullName }) => fullName === old?.fullName);
  // A copy is refused too where the user has another query of its name, which qis then says.
  const overtaken = !!old && hasCode(save.error, "CONFLICT") && save.variables?.revision !== 0;
  // Once the user has been told of another's change, saving replaces it.
  const [replaces, setReplaces] = useState(false);
  if (overtaken && !replaces) setReplaces(true);
  const makesAgain = replaces && !!surroundings && !current;
  const suggested = picked.root ? nameFrom(picked.root, taken) : "";

  const submit = (text: FormText) => {
    const typed = text("name");
    const name =
      (makesAgain ? old?.name : old?.fullName) ?? (/^[A-Za-z]\w*$/.test(typed) ? typed : typed ? nameFrom(typed, []) : suggested);
    const document = mode === "pick" ? reading.graphql : (written ?? reading.graphql);
    const named = Object.entries(reading.variables).filter(([variable]) => new RegExp(`\\$${variable}\\b`).test(document));
    const optional = (field: string) => text(field) || null;
    const number = (field: string) => (text(field) ? Number(text(field)) : null);
    save.mutate({
      name,
      revision: (replaces ? current : old)?.revision ?? 0,
      graphql: old?.storedQuery ? null : document,
      storedQuery: old?.storedQuery,
      variables: old ? old.variables : Object.fromEntries(named),
      description: old?.description,
      trigger,
      timeZone: text("zone"),
      notify: {
        when,
        schedule: when === "SCHEDULE" ? digest : null,
        growth: number("growth"),
        condition: optional("holds"),
        countColumn: old?.notify.countColumn,
      },
      end: { until: optional("until"), runs: number("runs"), condition: optional("condition") },
      webhook: text("url") ? { url: text("url"), secret: optional("secret") } : null,
      key: old?.key,
      history: old?.historyLimit,
      acceptPartial,
    });
  };

  return (
    <Dialog
      title={old ? `Edit ${old.name}` : "New continual query"}
      action={makesAgain ? "Save as a new query" : replaces ? "Replace and run" : "Save and run"}
      danger={replaces && !makesAgain}
      change={{ isPending: save.isPending, error: overtaken ? new Error(makesAgain ? deletedWords : overtakenWords) : save.error }}
      onSubmit={submit}
      onClose={onClose}
    >
      <div className="query-editor">
        <div className="stack">
          {!old && (
            <Segments label="What to read" value={mode} options={{ pick: "Pick the data", write: "Write GraphQL" }} onChange={setMode} />
          )}
          {mode === "pick" && reading.fields}
          {mode === "write" && !old?.storedQuery && (
            <Field label="GraphQL" hint={old && "A change to it starts the history afresh."}>
              <textarea
                required
                rows={8}
                spellCheck={false}
                value={written ?? reading.graphql}
                onChange={(event) => setWritten(event.target.value)}
              />
            </Field>
          )}
          {mode === "write" && written !== null && reading.graphql && written !== reading.graphql && (
            <div>
              <Button kind="quiet" onClick={() => setWritten(null)}>
                Start again from what is picked
              </Button>
            </div>
          )}
          {old?.storedQuery && <p>It runs the stored query {old.storedQuery}.</p>}
          {!old && (
            <Field label="Name">
              <input name="name" required={!suggested} placeholder={suggested} maxLength={60} />
            </Field>
          )}
        </div>
        <div className="stack">
          <div className="fields">
            <SchedulePick label="Run it" value={trigger} onChange={setTrigger} />
          </div>
          <div className="fields">
            <Pick label="Tell me" value={when} options={optionsOf(whens)} onChange={(next) => setWhen(next ?? when)} />
            {when === "SCHEDULE" && <SchedulePick label="How often" value={digest} onChange={setDigest} />}
            {when === "GROWTH" && (
              <Field label="How many more">
                <input name="growth" type="number" min={1} required defaultValue={old?.notify.growth ?? 100} />
              </Field>
            )}
            {when === "CONDITION" && (
              <Field label="Tell me if" hint={conditionHint}>
                <input name="holds" required defaultValue={old?.notify.condition ?? ""} />
              </Field>
            )}
          </div>
          <div className="fields">
            <Pick
              label="Stop"
              value={ends[0] ?? null}
              options={optionsOf(endings)}
              none="Never"
              onChange={(next) => setEnds(next ? [next] : [])}
            />
            <EndFields ends={ends} old={old?.end} />
          </div>
          <details>
            <summary>Time zone, webhook and outages</summary>
            <div className="stack">
              <Field label="Time zone">
                <input name="zone" defaultValue={old?.timeZone ?? Intl.DateTimeFormat().resolvedOptions().timeZone} />
              </Field>
              <WebhookFields url={old?.webhook?.url} hosts={surroundings?.webhookHosts ?? []} />
              <Check label="Take a result that lacks a source’s rows" value={acceptPartial} onChange={setAcceptPartial} />
            </div>
          </details>
        </div>
      </div>
    </Dialog>
  );
}

function EndFields({ ends, old }: { ends: Ending[]; old?: Definition["end"] }) {
  const isDay = /^(\d{4}-\d\d-\d\d)?$/.test(old?.until ?? "");
  return (
    <>
      {ends.includes("until") && (
        <Field label="Last day">
          <input name="until" type={isDay ? "date" : "text"} required defaultValue={old?.until ?? ""} />
        </Field>
      )}
      {ends.includes("runs") && (
        <Field label="How many runs">
          <input name="runs" type="number" min={1} required defaultValue={old?.runs ?? 10} />
        </Field>
      )}
      {ends.includes("condition") && (
        <Field label="Stop if" hint={conditionHint}>
          <input name="condition" required defaultValue={old?.condition ?? ""} />
        </Field>
      )}
    </>
  );
}

function WebhookFields({ url, hosts }: { url?: string | null; hosts: string[] }) {
  if (!useFeature("WEBHOOKS")) return url ? <p className="muted">Your role may not use webhooks, so saving removes this one.</p> : null;
  return (
    <div className="fields">
      <Field label="Post news to" hint={hosts.length > 0 ? `An address on ${hosts.join(", ")}.` : "An admin must first allow a host."}>
        <input name="url" defaultValue={url ?? ""} placeholder="https://" />
      </Field>
      <Field label="Signing secret" hint={url && "Leave it empty to keep it."}>
        <input name="secret" type="password" autoComplete="new-password" />
      </Field>
    </div>
  );
}
