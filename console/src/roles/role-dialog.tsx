import { Plus } from "lucide-react";
import { useState } from "react";
import { graphql } from "../api/graphql";
import { useAsk, useChange } from "../api/hooks";
import { type Catalog, WithCatalog } from "../catalog/catalog";
import { Button, Check, Field, Select } from "../ui/controls";
import { EditDialog } from "../ui/edit-dialog";
import { NameList } from "../ui/name-list";
import { Section } from "../ui/page";
import { argumentsOf, type Definition, type Feature, type Grant, type Known, listEntries, type Role } from "./definition";
import { GrantFields } from "./grant-fields";

const Names = graphql(`query GrantableNames { qis { queries { name } operations { id } } }`);

export const features: Record<Feature, string> = {
  CONTINUAL: "Continual queries",
  BOARDS: "Boards",
  SHARING: "Shared links",
  WEBHOOKS: "Webhooks",
};

interface RoleDialogProps {
  /** As it was when the edit began. */
  first: Definition;
  roles: Role[];
  /** The mutation that saves it. */
  document: string;
  onSaved(name: string): void;
  onClose(): void;
}

export function RoleDialog({ first, roles, document, onSaved, onClose }: RoleDialogProps) {
  const [role, setRole] = useState(first);
  const isNew = first.revision === "";
  const name = role.name.trim();
  const save = useChange<unknown, object>(document, `Saved ${name}.`, () => onSaved(name));
  const names = useAsk(Names, {}).data?.data.qis;
  const knownIn = (catalog: Catalog): Known => ({
    catalog,
    roles: roles.filter((other) => !other.builtIn && other.name !== name).map((other) => other.name),
    queries: names?.queries.map((query) => query.name) ?? [],
    operations: names?.operations.map(({ id }) => id) ?? [],
  });
  return (
    <EditDialog
      title={isNew ? "New role" : `Edit ${first.name}`}
      action="Save role"
      wide
      revision={isNew ? "" : (roles.find((other) => other.name === first.name)?.revision ?? "")}
      change={save}
      onSubmit={(_, revision) => save.mutate(argumentsOf({ ...role, name, revision }))}
      onClose={onClose}
    >
      <div className="fields">
        {isNew && (
          <Field label="Name">
            <input value={role.name} onChange={({ target }) => setRole({ ...role, name: target.value })} required autoComplete="off" />
          </Field>
        )}
        <Field label="What it is for">
          <textarea rows={1} value={role.description ?? ""} onChange={({ target }) => setRole({ ...role, description: target.value })} />
        </Field>
      </div>
      <WithCatalog>{(catalog) => <Rights role={role} known={knownIn(catalog)} onChange={setRole} />}</WithCatalog>
    </EditDialog>
  );
}

function Rights({ role, known, onChange }: { role: Definition; known: Known; onChange(role: Definition): void }) {
  const setTables = (tables: Grant[]) => onChange({ ...role, tables });
  const setFeature = (feature: Feature, granted: boolean) =>
    onChange({ ...role, features: granted ? [...role.features, feature] : role.features.filter((other) => other !== feature) });
  return (
    <>
      <Section title="Tables and views">
        {role.tables.map((grant, i) => (
          <GrantFields
            key={i}
            catalog={known.catalog}
            grant={grant}
            onChange={(changed) => setTables(role.tables.with(i, changed))}
            onRemove={() => setTables(role.tables.toSpliced(i, 1))}
          />
        ))}
        <div>
          <Button icon={Plus} onClick={() => setTables([...role.tables, { table: "" }])}>
            Add a table
          </Button>
        </div>
      </Section>
      <div className="columns role-lists">
        {listEntries.map(([key, { title, hint, suggest }]) => (
          <Field key={key} label={title} hint={hint}>
            <NameList names={role[key]} suggestions={suggest?.(known)} onChange={(names) => onChange({ ...role, [key]: names })} />
          </Field>
        ))}
      </div>
      <Section title="What it may leave running">
        <div className="row">
          {(Object.keys(features) as Feature[]).map((feature) => (
            <Check
              key={feature}
              label={features[feature]}
              value={role.features.includes(feature)}
              onChange={(on) => setFeature(feature, on)}
            />
          ))}
        </div>
      </Section>
      <Section title="What it may send">
        <Select<string>
          label="Requests that it may send"
          value={String(role.persistedOnly)}
          options={{ null: "As qis.yaml says for all roles", false: "Any request", true: "Only persisted operations" }}
          onChange={(choice) => onChange({ ...role, persistedOnly: JSON.parse(choice) })}
        />
      </Section>
    </>
  );
}
