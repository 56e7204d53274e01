import { useMutation } from "@tanstack/react-query";
import { useId, useState } from "react";
import { useLocation } from "wouter";
import { hasCode, request } from "../api/client";
import { graphql } from "../api/graphql";
import { refresh, useAsk, useChange } from "../api/hooks";
import { parseExactly } from "../api/json";
import { Button, Field } from "../ui/controls";
import { EditDialog } from "../ui/edit-dialog";
import { ForceDialog } from "../ui/force-dialog";
import { useOpen } from "../ui/hooks";
import { address } from "../ui/page";
import { Callout, Problem } from "../ui/states";
import { toast } from "../ui/toasts";
import { count, sentence } from "../ui/words";
import { Outage } from "./outage";

const Added = graphql(`
  query AddedSources { qis { addedSources { name url options revision } sourceAllowance { folder files variables } } }
`);
const Test = graphql(`
  mutation TestSource($url: String!, $options: JSON) { qisTestSource(url: $url, options: $options) { error diagnosis tables problems } }
`);
const Add = graphql(`
  mutation AddSource($name: String!, $url: String!, $options: JSON) { qisAddSource(name: $name, url: $url, options: $options) { name } }
`);
const Change = graphql(`
  mutation ChangeSource($name: String!, $url: String!, $options: JSON, $revision: String!) {
    qisChangeSource(name: $name, url: $url, options: $options, revision: $revision) { name }
  }
`);
const Remove = graphql(`mutation RemoveSource($name: String!, $force: Boolean!) { qisRemoveSource(name: $name, force: $force) }`);

/** Buttons to change and remove a source, unless it comes from qis.yaml. */
export function SourceSettings({ name }: { name: string }) {
  const added = useAsk(Added, {}).data?.data.qis.addedSources.find((source) => source.name === name);
  const [, navigate] = useLocation();
  const [editing, edit, stopEditing] = useOpen();
  const [removing, ask, stopRemoving] = useOpen();
  const remove = useChange(Remove, `Removed ${name}.`, () => navigate("/sources"));
  if (!added) return null;
  return (
    <>
      <Button onClick={edit}>Settings…</Button>
      <Button kind="danger" onClick={ask}>
        Remove…
      </Button>
      {editing && <SourceDialog source={added} onClose={stopEditing} />}
      {removing && (
        <ForceDialog
          title={`Remove ${name}?`}
          action="Remove"
          change={remove}
          onSubmit={(force) => remove.mutate({ name, force })}
          onClose={stopRemoving}
        >
          Its tables leave the schema. The data itself is not touched, and its history stays.
        </ForceDialog>
      )}
    </>
  );
}

function optionsOf(text: string): unknown {
  try {
    return text.trim() === "" ? null : parseExactly(text);
  } catch (error) {
    throw new Error(`The options are not JSON: ${(error as Error).message}`);
  }
}

interface SourceDialogProps {
  /** The source to change. Without it, one is added. */
  source?: { name: string; url: string; options: unknown; revision: string };
  onClose(): void;
}

export function SourceDialog({ source, onClose }: SourceDialogProps) {
  const allowance = useAsk(Added, {}).data?.data.qis.sourceAllowance;
  const [, navigate] = useLocation();
  const [url, setUrl] = useState(source?.url ?? "");
  const [options, setOptions] = useState(source?.options ? JSON.stringify(source.options, null, 2) : "");
  const settings = () => ({ url: url.trim(), options: optionsOf(options) });
  const test = useMutation({ mutationFn: async () => (await request(Test, settings())).data.qisTestSource });
  const save = useMutation({
    mutationFn: async ({ name, revision }: { name: string; revision: string }) => {
      await (source ? request(Change, { name, revision, ...settings() }) : request(Add, { name, ...settings() }));
      await refresh();
      toast(source ? `Changed ${name}.` : `Added ${name}.`);
      navigate(address("/sources", { source: name }));
      onClose();
    },
    onMutate: test.reset,
    // A test tells the cause in plain words.
    onError: (error) => hasCode(error, "SOURCE_UNAVAILABLE") && test.mutate(),
  });
  const edit = (set: (text: string) => void) => (event: { target: { value: string } }) => {
    set(event.target.value);
    test.reset();
    save.reset();
  };
  const files = useId();
  const variables = allowance?.variables.map((name) => `\${${name}}`) ?? [];
  const hint = [
    "A database's URL, or a service's as graphql+https://… or rest+https://….",
    allowance?.folder
      ? `Or the name of a file in ${allowance.folder}.`
      : "Files can be added once qis.yaml names their folder, under added_sources.",
    variables.length > 0
      ? `For a password, write one of ${variables.join(", ")}.`
      : "A password must come from an environment variable that added_sources in qis.yaml allows.",
  ].join(" ");

  return (
    <EditDialog
      title={source ? `Settings of ${source.name}` : "Add a source"}
      action={source ? "Save" : "Add source"}
      revision={source?.revision ?? ""}
      change={{ isPending: save.isPending, error: test.isPending || test.data?.error ? null : save.error }}
      onSubmit={(text, revision) => save.mutate({ name: source?.name ?? text("name"), revision })}
      onClose={onClose}
    >
      {!source && (
        <Field label="Name" hint="Goes before its tables' names: lab gives lab.sample in SQL, and lab_sample in GraphQL.">
          <input name="name" required autoComplete="off" />
        </Field>
      )}
      <Field label="Address" hint={hint}>
        <input value={url} onChange={edit(setUrl)} list={files} required autoComplete="off" placeholder="postgres://reader@host/database" />
      </Field>
      <datalist id={files}>
        {allowance?.files.map((file) => (
          <option key={file} value={file} />
        ))}
      </datalist>
      <details open={!!source?.options}>
        <summary>More options</summary>
        <Field label="Options" hint="The source's other keys in qis.yaml, as JSON.">
          <textarea rows={3} value={options} onChange={edit(setOptions)} spellCheck={false} placeholder={'{"keys": {"sample": ["id"]}}'} />
        </Field>
      </details>
      <div>
        <Button
          disabled={test.isPending || url.trim() === ""}
          onClick={() => {
            save.reset();
            test.mutate();
          }}
        >
          {test.isPending ? "Reading…" : "Test"}
        </Button>
      </div>
      <Problem error={test.error} />
      {test.data?.error && <Outage error={test.data.error} diagnosis={test.data.diagnosis} />}
      {test.data && !test.data.error && (
        <Callout tone={test.data.problems.length > 0 ? "warn" : "good"}>
          {/^graphql\+|\.graphql$/.test(url.trim()) ? "The service answers" : `Found ${count(test.data.tables.length, "table")}`}
          {test.data.tables.length > 0 && `: ${test.data.tables.slice(0, 12).join(", ")}`}
          {test.data.tables.length > 12 ? ", …" : "."}
          {test.data.problems.map((problem) => `\n${sentence(problem)}`)}
        </Callout>
      )}
    </EditDialog>
  );
}
