import { useEffect, useState, useSyncExternalStore } from "react";
import { hasCode } from "../api/client";
import { graphql, type ResultOf } from "../api/graphql";
import { guestSocket, subscribe } from "../api/socket";
import { Badge } from "../ui/badge";
import { Page } from "../ui/page";
import { Callout, Empty, Loading, Problem } from "../ui/states";
import { ContentFields } from "./model";
import { PanelGrid } from "./panel";

const FollowShared = graphql(
  `subscription FollowShared($token: String!) { qisSharedBoard(token: $token) { title contents { ...ContentFields } } }`,
  [ContentFields],
);

function onHashChange(changed: () => void): () => void {
  addEventListener("hashchange", changed);
  return () => removeEventListener("hashchange", changed);
}

/** Shown with no login and no sidebar. The token is in the fragment, which reaches no server's log. */
export function SharedBoard() {
  const token = useSyncExternalStore(onHashChange, () => location.hash.slice(1));
  return (
    <main className="shared-board">
      <Guest key={token} token={token} />
    </main>
  );
}

interface Seen {
  board?: ResultOf<typeof FollowShared>["qisSharedBoard"];
  error?: Error;
  ended?: boolean;
  cutOff?: boolean;
}

function Guest({ token }: { token: string }) {
  const [{ board, error, ended, cutOff }, setSeen] = useState<Seen>({});
  useEffect(() => {
    const socket = guestSocket(token);
    socket.on("closed", () => setSeen((last) => ({ ...last, cutOff: true })));
    subscribe(
      FollowShared,
      { token },
      {
        socket,
        onAnswer: ({ data }) => setSeen({ board: data.qisSharedBoard }),
        onError: (error) => setSeen(hasCode(error, "FORBIDDEN") ? { ended: true } : { error }),
        onEnd: () => setSeen((last) => (last.error ? last : { ended: true })),
      },
    );
    return () => void socket.dispose();
  }, [token]);
  return (
    <Page title={board?.title ?? "Shared board"} actions={board && <Badge>Read-only</Badge>}>
      <Problem error={error} />
      {cutOff && !ended && !error && <Callout tone="bad">qis cannot be reached, so this may be out of date. Trying again…</Callout>}
      {ended && (
        <Empty title="This link does not work">It is incomplete, or the board is no longer shared. Ask its owner for a new one.</Empty>
      )}
      {board && (board.contents.length > 0 ? <PanelGrid contents={board.contents} /> : <Empty title="This board is empty" />)}
      {!board && !ended && !error && <Loading />}
    </Page>
  );
}
