import { useState } from "react";
import { graphql } from "../api/graphql";
import { useAsk, useChange } from "../api/hooks";
import { argumentOf, isRequired, type Parameter, textOf } from "../queries/parameters";
import type { Stored } from "../queries/stored";
import { Check, Field } from "../ui/controls";
import { Dialog, type FormText } from "../ui/dialog";
import { refusalOf } from "../ui/force-dialog";
import { Callout } from "../ui/states";
import { freeName } from "./design";
import type { Draft } from "./draft";

const Names = graphql(`query QueryNames { qis { queries { name revision } } }`);

const SaveQuery = graphql(`
  mutation SaveQuery(
    $name: String!, $sql: String!, $description: String, $params: [QisParameterInput!], $author: String, $cache: String, $force: Boolean!
  ) {
    qisSaveQuery(name: $name, sql: $sql, description: $description, params: $params, author: $author, cache: $cache, force: $force) { name }
  }
`);

/** Such as neuronWithReceptor. */
function suggestedName({ design }: Draft): string {
  const aliases = [...new Set(design?.parts[0]?.outputs.map(({ alias }) => alias))];
  const [first, second] = aliases.map((alias) => alias.replace(/[^A-Za-z\d]+(.?)/g, (_, next: string) => next.toUpperCase()));
  if (!first || !/^[A-Za-z]/.test(first)) return "newQuery";
  return second ? `${first}With${second.charAt(0).toUpperCase()}${second.slice(1)}` : `${first}List`;
}

interface SaveDialogProps {
  draft: Draft;
  stored: Stored | null;
  parameters: Parameter[];
  onSaved(name: string): void;
  onClose(): void;
}

export function SaveDialog({ draft, stored, parameters, onSaved, onClose }: SaveDialogProps) {
  const asked = useAsk(Names, {}, { every: 3000 });
  const queries = asked.data?.data.qis.queries;
  const [typedName, setTypedName] = useState<string>();
  const taken = queries?.map((query) => query.name) ?? [];
  const name =
    typedName ?? (stored && !stored.declared ? stored.name : freeName(stored ? `${stored.name}Copy` : suggestedName(draft), taken));
  const namesake = queries?.find((query) => query.name === name.trim());
  const overwrites = namesake && (namesake.name !== stored?.name || namesake.revision !== draft.revision);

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
    save.mutate({ name: name.trim(), sql: draft.sql, params, ...settings, force: forcible });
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
        <input
          value={name}
          required
          autoFocus
          onChange={(event) => {
            save.reset();
            setTypedName(event.target.value);
          }}
        />
      </Field>
      {overwrites && !save.isPending && (
        <Callout tone="warn">
          {namesake.name === stored?.name ? "Someone has revised it since you began." : "There is a query of that name."} Saving replaces
          its text, which stays in its history.
        </Callout>
      )}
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
        <Field label="Author" hint="Is alerted when a change affects it.">
          <input name="author" defaultValue={stored?.author ?? ""} />
        </Field>
        <Field label="Keep results for" hint="Such as 30s, 5m or 1h.">
          <input name="cache" defaultValue={stored?.cache ?? ""} placeholder="Not kept" />
        </Field>
      </div>
    </Dialog>
  );
}
