import { useState } from "react";
import { hasCode, request } from "../api/client";
import { graphql } from "../api/graphql";
import { useAsk, useChange } from "../api/hooks";
import { argumentOf, isRequired, type Parameter, textOf } from "../queries/parameters";
import { Check, Field } from "../ui/controls";
import { Dialog, type FormText } from "../ui/dialog";
import { refusalOf } from "../ui/force-dialog";
import { SqlEditor } from "../ui/sql-editor";
import { Callout } from "../ui/states";
import { freeName } from "./design";
import type { Draft } from "./draft";

const Names = graphql(`query QueryNames { qis { queries { name revision } } }`);
const Rival = graphql(`query RivalQuery($name: String!) { qis { query(name: $name) { revision sql revisions { savedBy } } } }`);

const SaveQuery = graphql(`
  mutation SaveQuery(
    $name: String!, $sql: String!, $description: String, $params: [QisParameterInput!], $author: String, $cache: String,
    $revision: Int!, $force: Boolean!
  ) {
    qisSaveQuery(
      name: $name, sql: $sql, description: $description, params: $params, author: $author, cache: $cache, revision: $revision, force: $force
    ) { name }
  }
`);

/** Such as neuronWithReceptor. */
function suggestedName({ design }: Draft): string {
  const aliases = [...new Set(design?.parts[0]?.outputs.flatMap(({ column }) => column?.alias ?? []))];
  const [first, second] = aliases.map((alias) => alias.replace(/[^A-Za-z\d]+(.?)/g, (_, next: string) => next.toUpperCase()));
  if (!first || !/^[A-Za-z]/.test(first)) return "newQuery";
  return second ? `${first}With${second.charAt(0).toUpperCase()}${second.slice(1)}` : `${first}List`;
}

interface SaveDialogProps {
  draft: Draft;
  /** The query that the draft began from is gone. */
  deleted: boolean;
  parameters: Parameter[];
  onSaved(name: string): void;
  onClose(): void;
}

/** What the user has been shown of a query that saving would replace. Revision 0 is one that has been deleted. */
interface Replaced {
  revision: number;
  sql?: string;
  savedBy?: string;
}

export function SaveDialog({ deleted, parameters, onSaved, onClose, ...opened }: SaveDialogProps) {
  // A draft that is untouched follows what is stored, which must not change what is being saved.
  const [draft] = useState(opened.draft);
  const stored = draft.origin;
  const asked = useAsk(Names, {});
  const queries = asked.data?.data.qis.queries;
  const [typedName, setTypedName] = useState<string>();
  const taken = queries?.map((query) => query.name) ?? [];
  const copyName = stored && (deleted ? stored.name : `${stored.name}Copy`);
  const revises = stored && !stored.declared && !deleted;
  const name = typedName ?? (revises ? stored.name : freeName(copyName ?? suggestedName(draft), taken));
  const isOwn = revises && name.trim() === stored.name;
  const [replaced, setReplaced] = useState<Replaced>();
  const overwrites = !!replaced?.revision;

  // A value that was only tried out does not replace a stored default unless the user says so.
  const [asDefault, setAsDefault] = useState<string[]>([]);
  const save = useChange(SaveQuery, `Saved ${name}.`, () => onSaved(name.trim()));
  const { forcible, error } = refusalOf(save.error);
  const submit = (text: FormText) => {
    const params = parameters.map((parameter) => ({
      name: parameter.name,
      type: parameter.declaredType,
      description: text(`:${parameter.name}`),
      ...(!isRequired(parameter) && !asDefault.includes(`no ${parameter.name}`) && { default: parameter.default }),
      ...(asDefault.includes(parameter.name) && { default: argumentOf(parameter, draft.typed) }),
    }));
    const settings = { description: text("description"), author: text("author"), cache: text("cache") };
    const revision = replaced?.revision ?? (isOwn ? stored.revision : 0);
    setTypedName(name);
    save.mutate({ name: name.trim(), sql: draft.sql, params, ...settings, revision, force: forcible }, { onError: showRival });
  };
  const showRival = async (refusal: Error) => {
    if (!hasCode(refusal, "CONFLICT")) return;
    const answer = await request(Rival, { name: name.trim() }).catch(() => undefined); // the refusal then stays in sight
    if (!answer) return;
    const { query } = answer.data.qis;
    setReplaced({ revision: query?.revision ?? 0, sql: query?.sql, savedBy: query?.revisions.at(-1)?.savedBy });
    save.reset();
  };
  const rename = (typed: string) => {
    const namesake = queries?.find((query) => query.name === typed.trim() && !(revises && query.name === stored.name));
    save.reset();
    setTypedName(typed);
    setReplaced(namesake && { revision: namesake.revision });
  };
  const tick = (key: string, label: string) => (
    <Check
      label={label}
      value={asDefault.includes(key)}
      onChange={(on) => setAsDefault([...asDefault.filter((other) => other !== key), ...(on ? [key] : [])])}
    />
  );
  return (
    <Dialog
      title="Save the query"
      action={forcible ? "Save anyway" : overwrites ? "Replace" : "Save"}
      danger={forcible || overwrites}
      change={{ isPending: save.isPending || !queries, error: error ?? asked.error }}
      onSubmit={submit}
      onClose={onClose}
    >
      <Field label="Name" hint={`Letters, digits and _. It answers at /operations/${name.trim() || "NAME"}, and as a GraphQL field.`}>
        <input value={name} required autoFocus onChange={(event) => rename(event.target.value)} />
      </Field>
      {replaced?.revision === 0 && <Callout tone="warn">Someone has deleted it since you began. Saving makes it anew.</Callout>}
      {overwrites && (
        <Callout tone="warn">
          {isOwn ? `It has been revised since you began, by ${replaced.savedBy}.` : "There is a query of that name."} Replace it, and its
          text stays in its history. Or give yours another name.
        </Callout>
      )}
      {replaced?.sql && <SqlEditor label="The text that would be replaced" value={replaced.sql} />}
      <Field label="Description">
        <textarea name="description" rows={2} defaultValue={stored?.description ?? ""} />
      </Field>
      {parameters.map((parameter) => {
        const [tried, old] = [textOf(parameter, draft.typed), textOf(parameter, {})];
        const shown = (text: string | null) => (text === null ? "null" : `“${text.replaceAll("\n", ", ")}”`);
        return (
          <div key={parameter.name} className="stack tight">
            <Field label={`What :${parameter.name} means`}>
              <input name={`:${parameter.name}`} defaultValue={parameter.description ?? ""} />
            </Field>
            {tried !== null && tried !== old && tick(parameter.name, `Make ${shown(tried)} its default`)}
            {!isRequired(parameter) && tick(`no ${parameter.name}`, `Drop its default, ${shown(old)}`)}
          </div>
        );
      })}
      <div className="fields">
        <Field label="Contact" hint="Is alerted when a change affects it.">
          <input name="author" defaultValue={stored?.author ?? ""} />
        </Field>
        <Field label="Keep results for" hint="Such as 30s, 5m or 1h.">
          <input name="cache" defaultValue={stored?.cache ?? ""} placeholder="Not kept" />
        </Field>
      </div>
    </Dialog>
  );
}
