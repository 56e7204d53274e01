import { Pencil, X } from "lucide-react";
import { useState } from "react";
import { graphql } from "../api/graphql";
import { useChange } from "../api/hooks";
import { useSession } from "../shell/session";
import { Button, Field, IconButton, SearchBox } from "../ui/controls";
import { EditDialog } from "../ui/edit-dialog";
import { useOpen } from "../ui/hooks";
import { NameList } from "../ui/name-list";
import { Section } from "../ui/page";
import { type Concept, foundAs, useConceptSearch } from "./concept";

const Update = graphql(`
  mutation UpdateConcept($id: String!, $revision: String!, $label: String!, $definition: String!, $synonyms: [String!]!, $parents: [String!]) {
    qisUpdateConcept(id: $id, revision: $revision, label: $label, definition: $definition, synonyms: $synonyms, parents: $parents) { id }
  }
`);

const Retire = graphql(`
  mutation RetireConcept($id: String!, $revision: String!, $replacedBy: String) {
    qisRetireConcept(id: $id, revision: $revision, replacedBy: $replacedBy) { id }
  }
`);

interface LocalConcept extends Concept {
  revision: string;
  definition: string | null;
  synonyms: string[];
  obsolete: boolean;
  parents: Concept[];
}

interface DialogProps {
  concept: LocalConcept;
  onClose(): void;
}

/** The buttons with which a curator renames, moves and retires a local concept. */
export function LocalActions({ concept }: { concept: LocalConcept }) {
  const [editing, edit, stopEditing] = useOpen();
  const [retiring, retire, stopRetiring] = useOpen();
  return (
    <>
      {useSession().can("qisUpdateConcept") && !concept.obsolete && (
        <>
          <span className="grow" />
          <Button icon={Pencil} onClick={edit}>
            Edit…
          </Button>
          <Button kind="danger" onClick={retire}>
            Retire…
          </Button>
        </>
      )}
      {editing && <UpdateDialog concept={concept} onClose={stopEditing} />}
      {retiring && <RetireDialog concept={concept} onClose={stopRetiring} />}
    </>
  );
}

function UpdateDialog({ concept, onClose }: DialogProps) {
  const [first] = useState(concept);
  const [synonyms, setSynonyms] = useState(first.synonyms);
  const [parents, setParents] = useState(first.parents);
  const update = useChange(Update, "Saved the concept.", onClose);
  // Parents are sent only if they were changed, since one that has become obsolete would be refused.
  const moved = String(parents.map(({ id }) => id)) !== String(concept.parents.map(({ id }) => id));
  return (
    <EditDialog
      title={`Edit ${first.label}`}
      action="Save"
      revision={concept.revision}
      change={update}
      onSubmit={(text, revision) =>
        update.mutate({
          id: concept.id,
          revision,
          label: text("label"),
          definition: text("definition"),
          synonyms,
          parents: moved ? parents.map(({ id }) => id) : null,
        })
      }
      onClose={onClose}
    >
      <Field label="Name">
        <input name="label" defaultValue={first.label} required />
      </Field>
      <Field label="Definition">
        <textarea name="definition" rows={2} defaultValue={first.definition ?? ""} />
      </Field>
      <Field label="Other names">
        <NameList names={synonyms} onChange={setSynonyms} />
      </Field>
      <Section title="Goes under">
        <ConceptChoice label="Find a broader concept" except={concept.id} chosen={parents} onChange={setParents} />
      </Section>
    </EditDialog>
  );
}

function RetireDialog({ concept: { id, label, revision }, onClose }: DialogProps) {
  const [heir, setHeir] = useState<Concept>();
  const retire = useChange(Retire, `Retired ${label}.`, onClose);
  return (
    <EditDialog
      title={`Retire ${label}?`}
      action="Retire"
      danger
      revision={revision}
      change={retire}
      onSubmit={(_, began) => retire.mutate({ id, revision: began, replacedBy: heir?.id })}
      onClose={onClose}
    >
      <p>
        This cannot be undone.{" "}
        {heir ? `Its values will stand for ${heir.label}.` : "No broader concept will find its values, unless another takes its place."}
      </p>
      <ConceptChoice
        label="Find a concept to take its place"
        except={id}
        chosen={heir ? [heir] : []}
        onChange={(all) => setHeir(all.at(-1))}
      />
    </EditDialog>
  );
}

interface ConceptChoiceProps {
  label: string;
  /** The id of a concept that cannot be chosen. */
  except: string;
  chosen: Concept[];
  onChange(chosen: Concept[]): void;
}

function ConceptChoice({ label, except, chosen, onChange }: ConceptChoiceProps) {
  const [search, setSearch] = useState("");
  const found = useConceptSearch(search, 6).data?.data.qis.concepts ?? [];
  const offered = search.trim() === "" ? [] : found.filter(({ id }) => id !== except && !chosen.some((other) => other.id === id));
  const choose = (concept: Concept) => {
    onChange([...chosen, concept]);
    setSearch("");
  };
  return (
    <div className="stack tight">
      <div className="name-list">
        {chosen.map((concept) => (
          <span key={concept.id} className="chip" title={concept.id}>
            {concept.label}
            <IconButton icon={X} label={`Remove ${concept.label}`} onClick={() => onChange(chosen.filter((other) => other !== concept))} />
          </span>
        ))}
      </div>
      <SearchBox label={label} value={search} onChange={setSearch} />
      {offered.map((concept) => (
        <div key={concept.id} className="row">
          <p className="grow">
            {concept.label} <span className="muted small">{foundAs(concept)}</span>
          </p>
          <Button kind="quiet" aria-label={`Choose ${concept.label}`} onClick={() => choose(concept)}>
            Choose
          </Button>
        </div>
      ))}
    </div>
  );
}
