import { Pencil, Plus, RefreshCw, Trash2 } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import { renewCredential } from "../api/credential";
import { graphql } from "../api/graphql";
import { useAsk, useChange } from "../api/hooks";
import { dependentAddress } from "../catalog/dependents";
import { useSession } from "../shell/session";
import { Badge } from "../ui/badge";
import { Code } from "../ui/code";
import { Button, IconButton } from "../ui/controls";
import { Dialog } from "../ui/dialog";
import { useOpen } from "../ui/hooks";
import { Card } from "../ui/page";
import { Callout, Empty, Loaded } from "../ui/states";
import { Time } from "../ui/time";
import { type Key, KeyDialog, KeyFields, type KeyRole } from "./key-dialog";

export const KeysQuery = graphql(`query Keys { qis { keys { ...KeyFields } roles { name claims } } }`, [KeyFields]);

const Rotate = graphql(`mutation RotateKey($name: String!) { qisRotateKey(name: $name) { secret } }`);
const Revoke = graphql(`mutation RevokeKey($name: String!) { qisRevokeKey(name: $name) }`);

export function Keys() {
  const { loginsEnabled } = useSession();
  const asked = useAsk(KeysQuery, {});
  const [adding, add, stopAdding] = useOpen();
  const [secret, setSecret] = useState<string>();
  const addButton = (
    <Button kind="primary" icon={Plus} onClick={add}>
      New key…
    </Button>
  );
  return (
    <>
      {!loginsEnabled && <Callout tone="warn">qis.yaml has no auth, so every caller is an admin and no key is asked for.</Callout>}
      <Loaded asked={asked}>
        {({ qis: { keys, roles } }) => (
          <Card title="API keys" actions={addButton}>
            {keys.length === 0 ? (
              <Empty title="There are no keys" />
            ) : (
              <table aria-label="Keys">
                <thead>
                  <tr>
                    <th>Name</th>
                    <th colSpan={2}>Rights</th>
                  </tr>
                </thead>
                <tbody>
                  {keys.map((key) => (
                    <KeyRow key={`${key.name} ${key.declared}`} apiKey={key} roles={roles} onSecret={setSecret} />
                  ))}
                </tbody>
              </table>
            )}
            {adding && <KeyDialog roles={roles} onSecret={setSecret} onClose={stopAdding} />}
          </Card>
        )}
      </Loaded>
      {secret && (
        <Dialog
          title="The key's secret"
          action="Done"
          dismiss={null}
          onSubmit={() => setSecret(undefined)}
          onClose={() => setSecret(undefined)}
        >
          <p>Copy it now. qis keeps only its hash, so it cannot be shown again.</p>
          <Code label="the secret">{secret}</Code>
        </Dialog>
      )}
    </>
  );
}

interface KeyRowProps {
  apiKey: Key;
  roles: KeyRole[];
  onSecret(secret: string): void;
}

function KeyRow({ apiKey, roles, onSecret }: KeyRowProps) {
  const { name, role, claims, networks, expires, declared, revoked } = apiKey;
  const [doing, setDoing] = useState<"edit" | "rotate" | "revoke">();
  const close = () => setDoing(undefined);
  const expired = !!expires && Date.parse(expires) < Date.now();
  const claimed = JSON.stringify(claims);
  return (
    <tr>
      <th>{name}</th>
      <td>
        <Link href={dependentAddress("ROLE", role)}>{role}</Link> {claimed !== "{}" && <code className="verbatim">{claimed}</code>}
        {networks.length > 0 && <p className="muted small">Only from {networks.join(", ")}</p>}
        {expires && (
          <p className="muted small">
            {expired ? "Expired" : "Expires"} <Time at={expires} />
          </p>
        )}
      </td>
      <td className="number nowrap">
        {declared && <Badge>From qis.yaml</Badge>}
        {revoked && <Badge tone="bad">Revoked</Badge>}
        {!declared && !revoked && (
          <>
            <IconButton icon={Pencil} label={`Edit ${name}`} onClick={() => setDoing("edit")} />
            <IconButton icon={RefreshCw} label={`Give ${name} a new secret`} onClick={() => setDoing("rotate")} />
            <IconButton icon={Trash2} label={`Revoke ${name}`} onClick={() => setDoing("revoke")} />
          </>
        )}
        {doing === "edit" && <KeyDialog apiKey={apiKey} roles={roles} onSecret={onSecret} onClose={close} />}
        {doing === "rotate" && <RotateDialog name={name} onSecret={onSecret} onClose={close} />}
        {doing === "revoke" && <RevokeDialog name={name} onClose={close} />}
      </td>
    </tr>
  );
}

function RotateDialog({ name, onSecret, onClose }: { name: string; onSecret(secret: string): void; onClose(): void }) {
  const isOwn = useSession().name === `key:${name}`;
  const rotate = useChange(Rotate, undefined, ({ qisRotateKey: rotated }) => {
    if (!rotated) return;
    // Otherwise the next request would be refused, and the login would take the secret off the screen.
    if (isOwn) renewCredential(rotated.secret);
    onClose();
    onSecret(rotated.secret);
  });
  return (
    <Dialog
      title={`Give ${name} a new secret?`}
      action="Make a new secret"
      danger
      change={rotate}
      onSubmit={() => rotate.mutate({ name })}
      onClose={onClose}
    >
      <p>The old one stops working at once.</p>
    </Dialog>
  );
}

function RevokeDialog({ name, onClose }: { name: string; onClose(): void }) {
  const isOwn = useSession().name === `key:${name}`;
  const revoke = useChange(Revoke, `Revoked ${name}.`, onClose);
  return (
    <Dialog title={`Revoke ${name}?`} action="Revoke" danger change={revoke} onSubmit={() => revoke.mutate({ name })} onClose={onClose}>
      <p>It stops working for good, and its name stays taken.{isOwn && " You are signed in with it."}</p>
    </Dialog>
  );
}
