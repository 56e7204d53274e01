import { Plus, RefreshCw, Trash2 } from "lucide-react";
import { graphql, type ResultOf } from "../api/graphql";
import { refresh, useAsk, useChange } from "../api/hooks";
import { useSession } from "../shell/session";
import { Badge } from "../ui/badge";
import { Button } from "../ui/controls";
import { EditDialog } from "../ui/edit-dialog";
import { useOpen } from "../ui/hooks";
import { Card } from "../ui/page";
import { Callout, Empty, Loaded, Problem } from "../ui/states";
import { Time } from "../ui/time";
import { count, sentence } from "../ui/words";
import { MappingFields } from "./concept";
import { MappingTable } from "./mappings";
import { VocabularyDialog, VocabularySettings } from "./vocabulary-dialog";

const VocabulariesQuery = graphql(
  `
  query Vocabularies {
    qis {
      ontologies { ...VocabularySettings declared version size loadedAt problem affected { element value label change } }
      mappings { ...MappingFields }
    }
  }
`,
  [MappingFields, VocabularySettings],
);

const Reload = graphql(`mutation ReloadOntology($name: String!) { qisLoadOntology(name: $name) { name } }`);
const Delete = graphql(
  `mutation DeleteOntology($name: String!, $revision: String!) { qisDeleteOntology(name: $name, revision: $revision) }`,
);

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
            {loading && <VocabularyDialog loaded={ontologies} onClose={stopLoading} />}
          </>
        );
      }}
    </Loaded>
  );
}

function Vocabulary({ vocabulary }: { vocabulary: ResultOf<typeof VocabulariesQuery>["qis"]["ontologies"][number] }) {
  const { name, url, declared, version, size, loadedAt, problem, affected, relations, language, revision } = vocabulary;
  const { can } = useSession();
  const [removing, ask, close] = useOpen();
  const [editing, edit, stopEditing] = useOpen();
  const reload = useChange(Reload, `Read ${name} again.`);
  const remove = useChange(Delete, `Removed ${name}.`);
  const actions = (
    <>
      {declared && <Badge>From qis.yaml</Badge>}
      {url && can("qisLoadOntology") && (
        <Button icon={RefreshCw} disabled={reload.isPending} onClick={() => reload.mutate({ name }, { onError: refresh })}>
          Read again
        </Button>
      )}
      {!declared && <Button onClick={edit}>Settings or new release…</Button>}
      {!declared && (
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
      {(relations.length > 0 || language) && (
        <p className="muted">
          {[`Follows ${["is_a", ...relations].join(", ")}`, language && `labels in ${language}`].filter(Boolean).join(" · ")}
        </p>
      )}
      {problem ? <Callout tone="bad">{sentence(problem)}</Callout> : !declared && <Problem error={reload.error} />}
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
      {editing && <VocabularyDialog vocabulary={vocabulary} loaded={[vocabulary]} onClose={stopEditing} />}
      {removing && (
        <EditDialog
          revision={revision}
          title={`Remove ${name}?`}
          action="Remove"
          danger
          change={remove}
          onSubmit={(_, began) => remove.mutate({ name, revision: began })}
          onClose={close}
        >
          <p>Mappings to its concepts stay, but a broader concept no longer finds them.</p>
        </EditDialog>
      )}
    </Card>
  );
}
