import { graphql } from "../api/graphql";
import { useChange } from "../api/hooks";
import { useFeature, useSession } from "../shell/session";
import { Code } from "../ui/code";
import { Button } from "../ui/controls";
import { Dialog } from "../ui/dialog";
import { Problem } from "../ui/states";
import type { Board } from "./model";

const ShareBoard = graphql(`mutation ShareBoard($id: String!) { qisShareBoard(id: $id) { id } }`);
const RevokeBoard = graphql(`mutation RevokeBoard($id: String!) { qisRevokeBoard(id: $id) { id } }`);

export function ShareDialog({ board: { id, shared, token }, onClose }: { board: Board; onClose(): void }) {
  const share = useChange(ShareBoard);
  const revoke = useChange(RevokeBoard, "The link no longer works.", onClose);
  const mayShare = useFeature("SHARING");
  const { name } = useSession();
  const link = `${location.origin}/console/shared#${token}`;
  return (
    <Dialog
      title="Share read-only"
      action={shared ? "Open link" : "Create link"}
      dismiss={shared ? "Done" : undefined}
      change={share}
      onSubmit={() => (token ? open(link, "_blank", "noopener") : share.mutate({ id }))}
      onClose={onClose}
    >
      <p>Anyone with the link sees what the panels show, as it updates, with no login. They can change nothing, and see no other data.</p>
      {token && <Code label="the link">{link}</Code>}
      {shared && mayShare && name.startsWith("jwt:") && (
        <div className="row">
          <Button disabled={share.isPending} onClick={() => share.mutate({ id })}>
            Renew link
          </Button>
          <span className="muted small">It rests on the login that last shared or saved the board, and can expire with it.</span>
        </div>
      )}
      {shared && (
        <div className="row">
          <Button kind="danger" disabled={revoke.isPending} onClick={() => revoke.mutate({ id })}>
            Revoke link
          </Button>
          <span className="muted small">It stops working at once, also where it is open.</span>
        </div>
      )}
      <Problem error={revoke.error} />
    </Dialog>
  );
}
