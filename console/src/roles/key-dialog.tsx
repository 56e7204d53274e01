import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { request } from "../api/client";
import { graphql, type ResultOf } from "../api/graphql";
import { refresh } from "../api/hooks";
import { Field } from "../ui/controls";
import { EditDialog } from "../ui/edit-dialog";
import { NameList } from "../ui/name-list";
import { toast } from "../ui/toasts";
import { blankClaims, parseClaims } from "./claims";

export const KeyFields = graphql(`fragment KeyFields on QisKey { name role claims networks expires declared revoked revision }`);

export type Key = ResultOf<typeof KeyFields>;

export interface KeyRole {
  name: string;
  claims: string[];
}

const Create = graphql(`
  mutation CreateKey($name: String!, $role: String!, $claims: JSON, $networks: [String!], $expires: DateTime) {
    qisCreateKey(name: $name, role: $role, claims: $claims, networks: $networks, expires: $expires) { secret }
  }
`);

const Change = graphql(`
  mutation ChangeKey($name: String!, $role: String!, $claims: JSON, $networks: [String!], $expires: DateTime, $revision: String!) {
    qisChangeKey(name: $name, role: $role, claims: $claims, networks: $networks, expires: $expires, revision: $revision) { name }
  }
`);

/** A moment as an input of local time takes it. */
function localTime(moment: string): string {
  const date = new Date(moment);
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 16);
}

interface KeyDialogProps {
  /** The key to change. Without it, one is made. */
  apiKey?: Key;
  roles: KeyRole[];
  onSecret(secret: string): void;
  onClose(): void;
}

export function KeyDialog({ apiKey, roles, onSecret, onClose }: KeyDialogProps) {
  const [name, setName] = useState(apiKey?.name ?? "");
  const [role, setRole] = useState(apiKey?.role ?? "");
  const [typedClaims, setTypedClaims] = useState(apiKey && JSON.stringify(apiKey.claims));
  const [networks, setNetworks] = useState(apiKey?.networks ?? []);
  const [expires, setExpires] = useState(apiKey?.expires ?? null);
  const claims = typedClaims ?? blankClaims(roles.find((other) => other.name === role)?.claims ?? []);
  const save = useMutation({
    mutationFn: async (revision: string) => {
      const rights = { name: name.trim(), role, claims: parseClaims(claims), networks: networks.length > 0 ? networks : null, expires };
      if (!apiKey) return (await request(Create, rights)).data.qisCreateKey?.secret;
      await request(Change, { ...rights, revision });
    },
    onSuccess: (secret) => {
      onClose();
      if (secret) onSecret(secret);
      else toast(`Saved ${name}.`);
      void refresh();
    },
  });
  return (
    <EditDialog
      title={apiKey ? `Edit ${apiKey.name}` : "New key"}
      action={apiKey ? "Save key" : "Create key"}
      revision={apiKey?.revision ?? ""}
      change={save}
      onSubmit={(_, revision) => save.mutate(revision)}
      onClose={onClose}
    >
      {!apiKey && (
        <Field label="Name" hint="Names its user in logs, and owns what they save.">
          <input value={name} onChange={({ target }) => setName(target.value)} required autoComplete="off" />
        </Field>
      )}
      <Field label="Role">
        <select value={role} onChange={({ target }) => setRole(target.value)} required>
          <option value="">Choose a role…</option>
          {roles.map((other) => (
            <option key={other.name}>{other.name}</option>
          ))}
        </select>
      </Field>
      <Field label="Claims" hint="What the role's row rules read, as JSON.">
        <input className="formula" value={claims} onChange={({ target }) => setTypedClaims(target.value)} spellCheck={false} />
      </Field>
      <Field label="Networks" hint="The addresses or ranges that it works from, such as 10.0.0.0/8. With none, it works from anywhere.">
        <NameList names={networks} onChange={setNetworks} />
      </Field>
      <Field label="Expires" hint="Leave it empty for never.">
        <input
          type="datetime-local"
          defaultValue={expires ? localTime(expires) : ""}
          onChange={({ target }) => setExpires(target.value ? new Date(target.value).toISOString() : null)}
        />
      </Field>
    </EditDialog>
  );
}
