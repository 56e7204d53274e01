import { Pencil } from "lucide-react";
import { useLocation } from "wouter";
import { graphql } from "../api/graphql";
import { refresh, useAsk, useChange } from "../api/hooks";
import { Reasons } from "../catalog/dependents";
import { Badge, Status } from "../ui/badge";
import { Button } from "../ui/controls";
import { EditDialog } from "../ui/edit-dialog";
import { useOpen } from "../ui/hooks";
import { Section } from "../ui/page";
import { type Definition, definitionOf, listEntries, type Role } from "./definition";
import { KeysQuery } from "./keys";
import { RolePreview } from "./preview";
import { features } from "./role-dialog";

const Delete = graphql(`mutation DeleteRole($name: String!, $revision: String!) { qisDeleteRole(name: $name, revision: $revision) }`);

export function RolePane({ role, onEdit }: { role: Role; onEdit(definition: Definition): void }) {
  const [deleting, ask, close] = useOpen();
  const keys = useAsk(KeysQuery, {}).data?.data.qis.keys ?? [];
  const holders = keys.filter((key) => key.role === role.name && !key.revoked).map(({ name }) => name);
  return (
    <>
      <header className="row">
        <h2>{role.name}</h2>
        <Status of={role.status} />
        {(role.builtIn || role.declared) && <Badge>{role.builtIn ? "Built in" : "From qis.yaml"}</Badge>}
        <span className="grow" />
        {!role.builtIn && <Button onClick={() => onEdit({ ...definitionOf(role), name: "", revision: "" })}>Copy…</Button>}
        {!role.builtIn && !role.declared && (
          <>
            <Button icon={Pencil} onClick={() => onEdit(definitionOf(role))}>
              Edit…
            </Button>
            <Button kind="danger" onClick={ask}>
              Delete…
            </Button>
          </>
        )}
      </header>
      {role.description && <p className="muted lines">{role.description}</p>}
      <Reasons {...role} />
      <Rights role={role} holders={holders} />
      <Section title="What it sees">
        <RolePreview key={String(role.claims)} role={role} />
      </Section>
      {deleting && <DeleteDialog role={role} holders={holders} onClose={close} />}
    </>
  );
}

function Rights({ role, holders }: { role: Role; holders: string[] }) {
  const facts = {
    ...Object.fromEntries(listEntries.map(([key, { title }]) => [title, role[key]])),
    "May leave running": role.features.map((feature) => features[feature]),
    "May send": role.persistedOnly === null ? [] : [role.persistedOnly ? "Only persisted operations" : "Any request"],
    Keys: holders,
  };
  return (
    <>
      {role.tables.length > 0 && (
        <table aria-label="Tables">
          <thead>
            <tr>
              <th>Table</th>
              <th>Columns</th>
              <th>Rows</th>
              <th>Writes</th>
            </tr>
          </thead>
          <tbody>
            {role.tables.map(({ table, columns, rows, write, writeRows, set }) => (
              <tr key={table}>
                <th>{table}</th>
                <td>{columns?.join(", ") ?? "All"}</td>
                <td>{rows ? <code>{rows}</code> : "All"}</td>
                <td className="lines">
                  {write
                    ?.map((grant) => grant.operation.toLowerCase() + (grant.columns ? ` ${grant.columns.join(", ")}` : ""))
                    .join("\n") || "None"}
                  {set?.map(({ column, value }) => (
                    <code key={column}>{`\nset ${column} = ${value}`}</code>
                  ))}
                  {writeRows && <code>{`\nwhere ${writeRows}`}</code>}
                </td>
              </tr>
            ))}
          </tbody>
        </table>
      )}
      <dl className="facts">
        {Object.entries(facts).flatMap(([title, names]) =>
          names.length > 0 ? [<dt key={title}>{title}</dt>, <dd key={`${title} are`}>{names.join(", ")}</dd>] : [],
        )}
      </dl>
    </>
  );
}

function DeleteDialog({ role: { name, revision }, holders, onClose }: { role: Role; holders: string[]; onClose(): void }) {
  const [, navigate] = useLocation();
  const remove = useChange(Delete, `Deleted ${name}.`, async () => {
    await refresh();
    navigate("/roles");
  });
  return (
    <EditDialog
      title={`Delete ${name}?`}
      action="Delete"
      danger
      revision={revision}
      change={remove}
      onSubmit={(_, began) => remove.mutate({ name, revision: began })}
      onClose={onClose}
    >
      <p>Whoever has it is refused from then on.{holders.length > 0 && ` These keys have it: ${holders.join(", ")}.`}</p>
    </EditDialog>
  );
}
