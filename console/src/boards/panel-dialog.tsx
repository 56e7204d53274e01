import { Plus } from "lucide-react";
import { useState } from "react";
import { graphql } from "../api/graphql";
import { useAsk } from "../api/hooks";
import { sqlName } from "../catalog/names";
import { useFeature, useSession } from "../shell/session";
import { Button, Check, Field, Segments } from "../ui/controls";
import { Dialog } from "../ui/dialog";
import { useOpen, useSettled } from "../ui/hooks";
import { Empty, Loaded, Problem } from "../ui/states";
import { useBoardEdit } from "./editing";
import { type Board, ContentFields, nameFrom, type Panel } from "./model";
import { PanelCard } from "./panel";
import { type Change, isComplete, ShapeFields } from "./panel-shape";
import { namesOf, Pick } from "./pick";
import { QueryDialog } from "./query-dialog";

const Inputs = graphql(`
  query PanelInputs { qis { continualQueries { name fullName owner declared history(limit: 1) { errors { message } } sheets { name columns { name type } } } } }
`);
const Preview = graphql(`query PreviewBoard($panels: [QisPanelInput!]!) { qis { previewBoard(panels: $panels) { ...ContentFields } } }`, [
  ContentFields,
]);

const kinds = { TABLE: "Table", LINE: "Line", BAR: "Bar", SCATTER: "Scatter", FIGURE: "Figure" };
const unshaped = { x: null, y: null, split: null, summary: null, columns: [] };
const unsourced = { ...unshaped, query: null, field: null, from: null, formula: null, filters: [] };

export function PanelDialog({ board, panel, onClose }: { board: Board; panel?: Panel; onClose(): void }) {
  const others = board.panels.filter(({ name }) => name !== panel?.name);
  const [draft, setDraft] = useState<Panel>(
    panel ?? {
      ...unsourced,
      name: "",
      title: null,
      kind: "TABLE",
      wide: false,
      query: others.findLast(({ query }) => query)?.query ?? null,
    },
  );
  const change: Change = (changes) => setDraft((last) => ({ ...last, ...changes }));
  const [defining, define, defined] = useOpen();
  const me = useSession().name;
  const mayDefine = useFeature("CONTINUAL") && board.owner === me;
  const save = useBoardEdit(board, "this panel", ({ panels }) => panels.find(({ name }) => name === panel?.name), onClose);

  const [awaiting, setAwaiting] = useState(false);
  const inputs = useAsk(Inputs, {}, { every: awaiting ? 500 : undefined });
  // A board shows what its owner may read, and a bare name means their own query before any other.
  const readable = inputs.data?.data.qis.continualQueries.filter(
    ({ owner, declared }) => board.owner === me || owner === board.owner || declared,
  );
  const queries = (readable ?? []).map((one) => {
    const isAmbiguous = one.owner !== board.owner && readable?.some((other) => other !== one && other.name === one.name);
    return { ...one, name: isAmbiguous ? one.fullName : one.name };
  });
  const query = queries.find(({ name, fullName }) => name === draft.query || fullName === draft.query);
  const failure = query?.sheets ? undefined : query?.history[0]?.errors[0];
  const waits = !!query && !query.sheets && !failure;
  if (waits !== awaiting) setAwaiting(waits);
  const input = draft.from
    ? board.contents.find(({ name }) => name === draft.from)?.sheet
    : query?.sheets?.find(({ name }) => name === (draft.field ?? name));

  const title = draft.title?.trim() || defaultTitle(draft);
  const taken = others.map(({ name }) => name);
  const whole = { ...draft, title, name: panel?.name ?? nameFrom(title, taken) };
  const panels = board.panels.some(({ name }) => name === panel?.name)
    ? board.panels.map((other) => (other.name === whole.name ? whole : other))
    : [...board.panels, whole];

  // A preview belongs to no board, so it must be told whose query each panel means.
  const byFullName = (one: Panel) => ({ ...one, query: queries.find(({ name }) => name === one.query)?.fullName ?? one.query });

  const origins: [string, string][] = [
    ...queries.map(({ name }): [string, string] => [`query ${name}`, name]),
    ...others.map(({ name, title }): [string, string] => [`from ${name}`, `The panel “${title ?? name}”`]),
  ];
  if (draft.kind === "FIGURE") origins.push(["formula ", "A formula over other figures"]);
  const origin = (["query", "from", "formula"] as const).find((key) => draft[key] !== null);
  const chooseOrigin = (value: string | null) => {
    const [, key = "query", name = null] = /^(\w+) (.*)$/.exec(value ?? "") ?? [];
    change({ ...unsourced, [key]: name, summary: draft.kind === "FIGURE" && key !== "formula" ? "COUNT" : null });
  };
  const chooseKind = (kind: Panel["kind"]) => {
    const keeps = [kind, draft.kind].every((which) => which !== "TABLE" && which !== "FIGURE");
    if (kind !== draft.kind)
      change({ kind, formula: null, ...(keeps ? {} : { ...unshaped, summary: kind === "FIGURE" || kind === "BAR" ? "COUNT" : null }) });
  };

  return (
    <>
      <Dialog
        title={panel ? "Edit the panel" : "Add a panel"}
        action={save.overtaken ? "Replace" : panel ? "Save" : "Add to board"}
        danger={save.overtaken}
        change={save.change}
        onSubmit={() => save.submit({ panels })}
        onClose={onClose}
      >
        <div className="panel-editor">
          <div className="stack">
            <Segments label="Kind" value={draft.kind} options={kinds} onChange={chooseKind} />
            <div className="origin">
              <Pick
                label="Data from"
                value={origin ? `${origin} ${origin === "formula" ? "" : draft[origin]}` : null}
                options={origins}
                onChange={chooseOrigin}
              />
              {mayDefine && (
                <Button icon={Plus} onClick={define}>
                  New query
                </Button>
              )}
            </div>
            <Problem error={inputs.error ?? (failure && new Error(failure.message))} />
            {query?.sheets && query.sheets.length > 1 && (
              <Pick
                label="Part of the result"
                value={draft.field ?? query.sheets[0]?.name ?? null}
                options={namesOf(query.sheets)}
                onChange={(field) => change({ ...unshaped, field })}
              />
            )}
            {draft.formula !== null && (
              <Formula value={draft.formula} figures={others.filter(({ kind }) => kind === "FIGURE")} change={change} />
            )}
            {input && <ShapeFields panel={draft} columns={input.columns} change={change} />}
            <Field label="Title">
              <input
                value={draft.title ?? ""}
                placeholder={title}
                maxLength={200}
                onChange={(event) => change({ title: event.target.value })}
              />
            </Field>
            <Check label="Take the whole width" value={draft.wide} onChange={(wide) => change({ wide })} />
          </div>
          <div className="panel-preview">
            {isComplete(draft) && (input || draft.formula) ? (
              <PanelPreview panels={panels.map(byFullName)} name={whole.name} />
            ) : (
              <Empty title={waits ? "Waiting for the first result…" : "Preview"}>
                {origin ? "It appears once you have chosen what to show." : "Choose the data, or make a query that keeps it fresh."}
              </Empty>
            )}
          </div>
        </div>
      </Dialog>
      {defining && <QueryDialog onSaved={({ name }) => chooseOrigin(`query ${name}`)} onClose={defined} />}
    </>
  );
}

function defaultTitle({ summary, x, y, query, from }: Panel): string {
  const value = summary === "COUNT" ? "Count" : summary ? y && `${summary.charAt(0)}${summary.slice(1).toLowerCase()} of ${y}` : y;
  return value && x ? `${value} by ${x}` : (value ?? query ?? from ?? "Untitled");
}

function Formula({ value, figures, change }: { value: string; figures: Panel[]; change: Change }) {
  return (
    <div className="stack tight">
      <Field
        label="Formula"
        hint={figures.length > 0 ? "Click a figure to put it in, and join them with + - * /." : "Add other figures first."}
      >
        <input required value={value} placeholder="100 * green / total" onChange={(event) => change({ formula: event.target.value })} />
      </Field>
      <div className="row">
        {figures.map(({ name, title }) => (
          <Button key={name} onClick={() => change({ formula: `${value} ${sqlName(name)} `.replace(/ +/g, " ").trimStart() })}>
            {title ?? name}
          </Button>
        ))}
      </div>
    </div>
  );
}

function PanelPreview(props: { panels: Panel[]; name: string }) {
  const { panels, name } = useSettled(props, 200);
  const asked = useAsk(Preview, { panels }, { keepLast: true });
  const place = panels.findIndex((panel) => panel.name === name);
  return (
    <Loaded asked={asked}>
      {({ qis }) => qis.previewBoard?.slice(place, place + 1).map((content) => <PanelCard key="preview" content={content} />)}
    </Loaded>
  );
}
