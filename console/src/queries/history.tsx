import "./history.css";
import { Undo2 } from "lucide-react";
import { useState } from "react";
import { graphql, type ResultOf } from "../api/graphql";
import { useAsk, useChange } from "../api/hooks";
import { Badge } from "../ui/badge";
import { Button } from "../ui/controls";
import { ForceDialog } from "../ui/force-dialog";
import { Section } from "../ui/page";
import { SqlEditor } from "../ui/sql-editor";
import { Loaded } from "../ui/states";
import { Time } from "../ui/time";
import { diffLines } from "./diff";
import type { Stored } from "./stored";

const RevisionFields = graphql(`
  fragment RevisionFields on QisQueryRevision {
    revision version at savedBy sql description author cache refresh params { name type default description }
  }
`);
const Revisions = graphql(`query Revisions($name: String!) { qis { query(name: $name) { revision revisions { ...RevisionFields } } } }`, [
  RevisionFields,
]);
const RestoreQuery = graphql(`
  mutation RestoreQuery($name: String!, $version: Int!, $revision: Int!, $force: Boolean!) {
    qisRestoreQuery(name: $name, version: $version, revision: $revision, force: $force) { name }
  }
`);

type Revision = ResultOf<typeof RevisionFields>;

/** A revision to restore, and the number of the one that the user saw as the present one. */
interface Restoring {
  old: Revision;
  present: number;
}

/** Each revision of a query, newest first, with all that it changed. */
export function History({ query: { name, declared } }: { query: Stored }) {
  const asked = useAsk(Revisions, { name });
  const [restoring, setRestoring] = useState<Restoring>();
  const entry = (revision: Revision, i: number, all: Revision[]) => {
    const present = all.at(-1) ?? revision;
    const actions = (
      <>
        <span className="muted small">
          {revision.savedBy} · <Time at={revision.at} />
        </span>
        {revision === present && <Badge tone="good">Present</Badge>}
        {revision !== present && !declared && (
          <Button kind="quiet" icon={Undo2} onClick={() => setRestoring({ old: revision, present: present.revision })}>
            Restore…
          </Button>
        )}
      </>
    );
    return (
      <Section key={revision.version} title={`Revision ${revision.revision}`} actions={actions}>
        <Changes before={all[i - 1]} after={revision} />
      </Section>
    );
  };
  return (
    <>
      <Loaded asked={asked}>{({ qis }) => qis.query?.revisions.map(entry).toReversed()}</Loaded>
      {restoring && <RestoreDialog name={name} {...restoring} onClose={() => setRestoring(undefined)} />}
    </>
  );
}

/** All that a revision says besides its text, by the words for each. */
function settingsOf(revision?: Revision): Map<string, string | null> {
  if (!revision) return new Map();
  return new Map([
    ["Description", revision.description],
    ["Contact", revision.author],
    ["Results are kept for", revision.cache],
    ["Results are refreshed every", revision.refresh],
    ...revision.params.flatMap(({ name, ...param }): [string, string | null][] => [
      [`Type of :${name}`, param.type],
      [`Default of :${name}`, param.default],
      [`Meaning of :${name}`, param.description],
    ]),
  ]);
}

function Changes({ before, after }: { before?: Revision; after: Revision }) {
  const was = settingsOf(before);
  const now = settingsOf(after);
  const changed = [...new Set([...now.keys(), ...was.keys()])].filter((label) => (was.get(label) ?? null) !== (now.get(label) ?? null));
  return (
    <>
      {!before && <SqlEditor label={`SQL of revision ${after.revision}`} value={after.sql.trimEnd()} />}
      {before && before.sql !== after.sql && (
        <pre className="diff">
          {diffLines(before.sql.trimEnd(), after.sql.trimEnd()).map(({ mark: Mark, line }, i) => (
            <Mark key={i}>{line}</Mark>
          ))}
        </pre>
      )}
      {changed.length > 0 && (
        <dl className="facts settings">
          {changed.map((label) => (
            <div key={label}>
              <dt>{label}</dt>
              <dd>
                {was.get(label) && <del>{was.get(label)}</del>} {now.get(label) && <ins>{now.get(label)}</ins>}
              </dd>
            </div>
          ))}
        </dl>
      )}
    </>
  );
}

function RestoreDialog({ name, old, present, onClose }: Restoring & { name: string; onClose(): void }) {
  const restore = useChange(RestoreQuery, `Restored revision ${old.revision}.`, onClose);
  return (
    <ForceDialog
      title={`Restore revision ${old.revision}?`}
      action="Restore"
      change={restore}
      onSubmit={(force) => restore.mutate({ name, version: old.version, revision: present, force })}
      onClose={onClose}
    >
      Its text and settings become the next revision. Revision {present} stays in the history.
    </ForceDialog>
  );
}
