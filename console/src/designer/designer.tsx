import "./designer.css";
import { useMutation, useQuery } from "@tanstack/react-query";
import { Undo2 } from "lucide-react";
import { useMemo, useState } from "react";
import { Link } from "wouter";
import { useAsk } from "../api/hooks";
import { type Catalog, isCurrent, WithCatalog } from "../catalog/catalog";
import { CatalogTree } from "../catalog/catalog-tree";
import { catalogCompletions } from "../catalog/completions";
import { dependentAddress } from "../catalog/dependents";
import { SqlPreview } from "../catalog/preview";
import { keepTried, ParameterInputs, WithArguments } from "../queries/parameters";
import { type Stored, StoredQuery } from "../queries/stored";
import { Badge } from "../ui/badge";
import { Button, Segments } from "../ui/controls";
import { useOpen } from "../ui/hooks";
import { Page, useAddress } from "../ui/page";
import { SqlEditor } from "../ui/sql-editor";
import { Callout, Empty, Loaded, Loading, Problem } from "../ui/states";
import { ColumnPicker } from "./column-picker";
import { type Design, emptyPart, withParts } from "./design";
import { DesignForm, sortedBy } from "./design-form";
import { type Draft, firstDraft, keptDraft, useDraft, withDesign } from "./draft";
import { waysOf } from "./joins";
import { readSql } from "./read-sql";
import { SaveDialog } from "./save-dialog";
import { specOf, useSignature } from "./signature";
import { gapIn, hasComments, hasUnfilledTest } from "./write-sql";

export function Designer() {
  const { query: name, table } = useAddress().parameters;
  const asked = useAsk(StoredQuery, { name: name ?? "" });
  return (
    <WithCatalog>
      {(catalog) => (
        <Loaded asked={asked}>
          {({ qis: { query } }) => <Opening key={`${name} ${table}`} catalog={catalog} name={name} stored={query} table={table} />}
        </Loaded>
      )}
    </WithCatalog>
  );
}

function Opening({ catalog, name, stored, table }: { catalog: Catalog; name?: string; stored: Stored | null; table?: string }) {
  const slot = name === undefined ? `table ${table ?? ""}` : `query ${name}`;
  // Work on a query goes on after someone has deleted it.
  const [lastSeen, setLastSeen] = useState(() => stored ?? keptDraft(slot)?.origin ?? null);
  if (stored && stored !== lastSeen) setLastSeen(stored);
  const origin = stored ?? lastSeen;
  const { data, error, refetch } = useQuery({
    queryKey: ["draft", slot, origin?.revision],
    queryFn: () => firstDraft(catalog, origin, table),
    placeholderData: (last) => last,
    gcTime: 0,
  });
  if (name !== undefined && !origin) {
    return (
      <Page title="Query designer">
        <Empty title={`There is no query ${name}`} action={<Link href="/queries">All queries</Link>} />
      </Page>
    );
  }
  if (data) return <Workbench catalog={catalog} stored={stored} slot={slot} first={data} />;
  return <Page title="Query designer">{error ? <Problem error={error} retry={() => void refetch()} /> : <Loading />}</Page>;
}

function Workbench({ catalog, stored, slot, first }: { catalog: Catalog; stored: Stored | null; slot: string; first: Draft }) {
  const { navigate } = useAddress();
  const { draft, changed, amend, step, undo, forget } = useDraft(slot, first);
  const { design, origin } = draft;
  const deleted = !!origin && !stored;
  const ways = useMemo(() => waysOf(catalog), [catalog]);
  const names = useMemo(() => catalogCompletions(catalog), [catalog]);
  const [chosen, setActive] = useState(0);
  const active = Math.min(chosen, (design?.parts.length ?? 1) - 1);
  const [saving, save, stopSaving] = useOpen();
  const signature = useSignature(draft);
  const unfilled = !!design && hasUnfilledTest(design);
  const sound = signature.current && signature.sql !== undefined && !signature.error && !unfilled;

  const setDesign = (next: Design) => step(withDesign(catalog, draft, next));
  const point = useMutation({
    mutationFn: () => readSql(catalog, draft.sql),
    onSuccess: (read) => step({ ...draft, design: read, obstacle: undefined }),
    onError: ({ message }) => amend({ ...draft, obstacle: message }),
  });
  const actions = (
    <>
      {changed && <Badge tone="warn">Not saved</Badge>}
      <Segments
        label="Edit by"
        value={design ? "pointing" : "sql"}
        options={{ pointing: "Point and click", sql: "Write SQL" }}
        onChange={(way) => (way === "sql" ? design && step({ ...draft, design: null }) : design || point.mutate())}
      />
      <Button icon={Undo2} disabled={!undo} onClick={undo}>
        Undo
      </Button>
      <Button disabled={!changed} onClick={() => step(first)}>
        {origin ? "Discard changes" : "Start over"}
      </Button>
      <Button kind="primary" disabled={!sound} onClick={save}>
        {origin?.declared || deleted ? "Save a copy…" : "Save…"}
      </Button>
    </>
  );
  return (
    <Page title={origin?.name ?? "New query"} above={<Link href="/queries">Queries</Link>} actions={actions} fills>
      <div className="split">
        <div>
          {design ? (
            <ColumnPicker
              catalog={catalog}
              ways={ways}
              part={design.parts[active] ?? emptyPart}
              sortedBy={sortedBy(design, active)}
              onChange={(part) => setDesign(withParts(design, design.parts.with(active, part)))}
            />
          ) : (
            <Reference catalog={catalog} />
          )}
        </div>
        <div className="workbench">
          <section aria-label="Query">
            {deleted && (
              <Callout tone="warn">Someone has deleted {origin.name}. Your work is still here, and can be saved as a copy.</Callout>
            )}
            {origin && stored && stored.revision !== origin.revision && changed && (
              <Callout tone="warn">Someone has saved revision {stored.revision} since you began. Discard changes to see it.</Callout>
            )}
            {draft.obstacle && <Callout tone="info">It stays in SQL: {draft.obstacle}.</Callout>}
            {design && hasComments(draft.sql) && <Callout tone="warn">A change made here will drop the comments in the SQL.</Callout>}
            {design ? (
              <DesignForm catalog={catalog} ways={ways} design={design} active={active} onActive={setActive} onChange={setDesign} />
            ) : (
              <SqlEditor
                label="SQL"
                value={draft.sql}
                names={names}
                placeholder="SELECT …"
                onChange={(sql) => amend({ ...draft, sql, obstacle: undefined })}
              />
            )}
          </section>
          <Result name={origin?.name ?? "Preview"} draft={draft} signature={signature} unfilled={unfilled} onDraft={amend} />
        </div>
      </div>
      {saving && (
        <SaveDialog
          draft={draft}
          deleted={deleted}
          parameters={signature.parameters}
          onSaved={(name) => {
            forget();
            keepTried(name, draft.typed);
            navigate(`${dependentAddress("QUERY", name)}&tab=call`);
          }}
          onClose={stopSaving}
        />
      )}
    </Page>
  );
}

/** The names to write SQL with. */
function Reference({ catalog }: { catalog: Catalog }) {
  return (
    <CatalogTree
      catalog={catalog}
      includes={isCurrent}
      table={() => ({})}
      leaves={({ id, columns }) =>
        columns.filter(isCurrent).map(({ name, type }) => ({ id: `${id}.${name}`, label: `${id}.${name}`, name, detail: type }))
      }
    />
  );
}

interface ResultProps {
  name: string;
  draft: Draft;
  signature: ReturnType<typeof useSignature>;
  unfilled: boolean;
  onDraft(draft: Draft): void;
}

function Result({ name, draft, signature: { sql, parameters, error, current }, unfilled, onDraft }: ResultProps) {
  const [chosen, setShown] = useState<"rows" | "sql">("rows");
  const shown = draft.design ? chosen : "rows";
  const gap = draft.design ? gapIn(draft.design) : draft.sql.trim() === "" && "Write a SELECT";
  return (
    <section aria-label="Result">
      <div className="row">
        {draft.design ? <Segments label="Show" value={shown} options={{ rows: "Rows", sql: "SQL" }} onChange={setShown} /> : <h3>Rows</h3>}
        <span className="small grow" data-tone="warn" role="status">
          {unfilled && !gap && "A condition has no value yet, and is left out."}
        </span>
        <ParameterInputs parameters={parameters} typed={draft.typed} onChange={(typed) => onDraft({ ...draft, typed })} />
      </div>
      {gap ? (
        <Empty title={gap}>The rows show here as you work.</Empty>
      ) : (
        error && (
          <div aria-busy={!current}>
            <Problem error={error} />
          </div>
        )
      )}
      {!gap && shown === "sql" && <SqlEditor label="SQL" value={draft.sql} />}
      {!gap && shown === "rows" && !error && sql !== undefined && (
        <WithArguments parameters={parameters} typed={draft.typed}>
          {(variables) => <SqlPreview name={name} sql={sql} params={parameters.map(specOf)} variables={variables} />}
        </WithArguments>
      )}
    </section>
  );
}
