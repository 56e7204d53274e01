import { useMutation } from "@tanstack/react-query";
import { Plus, RefreshCw, Trash2 } from "lucide-react";
import { useState } from "react";
import { request } from "../api/client";
import { graphql, type ResultOf } from "../api/graphql";
import { refresh, useAsk, useChange } from "../api/hooks";
import { useSession } from "../shell/session";
import { Badge } from "../ui/badge";
import { Button, Field } from "../ui/controls";
import { Dialog, type FormText } from "../ui/dialog";
import { useOpen } from "../ui/hooks";
import { Card } from "../ui/page";
import { Callout, Empty, Loaded, Problem } from "../ui/states";
import { Time } from "../ui/time";
import { count, sentence } from "../ui/words";
import { MappingFields } from "./concept";
import { MappingTable } from "./mappings";

const VocabulariesQuery = graphql(
  `
  query Vocabularies {
    qis {
      ontologies { name url declared version size loadedAt problem affected { element value label change } }
      mappings { ...MappingFields }
    }
  }
`,
  [MappingFields],
);

const Load = graphql(`mutation LoadOntology($name: String!, $url: String) { qisLoadOntology(name: $name, url: $url) { name } }`);
const Save = graphql(`mutation SaveOntology($name: String!, $text: String!) { qisSaveOntology(name: $name, text: $text) { name } }`);
const Delete = graphql(`mutation DeleteOntology($name: String!) { qisDeleteOntology(name: $name) }`);

export function Vocabularies() {
  const asked = useAsk(VocabulariesQuery, {});
  const [loading, load, stopLoading] = useOpen();
  return (
    <Loaded asked={asked}>
      {({ qis: { ontologies, mappings } }) => {
        const ailing = mappings.filter(({ status }) => status !== "OK");
        return (
          <>
            {ontologies.length === 0 && (
              <Empty title="No vocabulary is loaded">Load one here, or list it under ontologies in qis.yaml.</Empty>
            )}
            {ontologies.map((vocabulary) => (
              <Vocabulary key={vocabulary.name} vocabulary={vocabulary} />
            ))}
            <div>
              <Button icon={Plus} onClick={load}>
                Load a vocabulary…
              </Button>
            </div>
            {ailing.length > 0 && (
              <Card title="Mappings that need attention">
                <MappingTable mappings={ailing} />
              </Card>
            )}
            {loading && <LoadDialog onClose={stopLoading} />}
          </>
        );
      }}
    </Loaded>
  );
}

function Vocabulary({ vocabulary }: { vocabulary: ResultOf<typeof VocabulariesQuery>["qis"]["ontologies"][number] }) {
  const { name, url, declared, version, size, loadedAt, problem, affected } = vocabulary;
  const { can } = useSession();
  const [removing, ask, close] = useOpen();
  const reload = useChange(Load, `Read ${name} again.`);
  const remove = useChange(Delete, `Removed ${name}.`);
  const actions = (
    <>
      {declared && <Badge>From qis.yaml</Badge>}
      {url && can("qisLoadOntology") && (
        <Button icon={RefreshCw} disabled={reload.isPending} onClick={() => reload.mutate({ name })}>
          Read again
        </Button>
      )}
      {!declared && name !== "local" && (
        <Button kind="danger" icon={Trash2} onClick={ask}>
          Remove…
        </Button>
      )}
    </>
  );
  return (
    <Card title={name} actions={actions}>
      <p className="muted grow">
        {[count(size, "concept"), version && `release ${version}`, url].filter(Boolean).join(" · ")}
        {loadedAt && " · loaded "}
        {loadedAt && <Time at={loadedAt} />}
      </p>
      {problem ? <Callout tone="bad">{sentence(problem)}</Callout> : <Problem error={reload.error} />}
      {affected.length > 0 && (
        <details>
          <summary>This release affected {count(affected.length, "mapping")}</summary>
          <ul className="plain small">
            {affected.map(({ element, value, label, change }, i) => (
              <li key={i}>
                {element}
                {value !== null && ` “${value}”`}: {label} was {change.toLowerCase()}.
              </li>
            ))}
          </ul>
        </details>
      )}
      {removing && (
        <Dialog title={`Remove ${name}?`} action="Remove" danger change={remove} onSubmit={() => remove.mutate({ name })} onClose={close}>
          <p>Mappings to its concepts stay, but a broader concept no longer finds them.</p>
        </Dialog>
      )}
    </Card>
  );
}

function LoadDialog({ onClose }: { onClose(): void }) {
  const byAddress = useSession().can("qisLoadOntology");
  const [file, setFile] = useState<File>();
  const load = useMutation({
    mutationFn: async (text: FormText) => {
      if (file) await request(Save, { name: text("name"), text: await file.text() });
      else await request(Load, { name: text("name"), url: text("url") });
      await refresh();
    },
    onSuccess: onClose,
  });
  return (
    <Dialog
      title="Load a vocabulary"
      action={load.isPending ? "Loading…" : "Load"}
      change={load}
      onSubmit={(text) => load.mutate(text)}
      onClose={onClose}
    >
      <Field label="Name" hint="The name of a loaded one makes this its new release.">
        <input name="name" required />
      </Field>
      <Field label="File" hint="OBO, OBO Graphs JSON, Turtle or RDF/XML. It must fit in one request.">
        <input type="file" required={!byAddress} onChange={({ target }) => setFile(target.files?.[0])} />
      </Field>
      {byAddress && !file && (
        <Field label="Or its address" hint="An http(s) address, or a path in the folder of added sources.">
          <input name="url" required />
        </Field>
      )}
    </Dialog>
  );
}
