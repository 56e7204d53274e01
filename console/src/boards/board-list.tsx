import { Plus } from "lucide-react";
import { Link } from "wouter";
import { graphql } from "../api/graphql";
import { useAsk, useChange } from "../api/hooks";
import { useFeature, useSession } from "../shell/session";
import { Badge } from "../ui/badge";
import { Button, Field } from "../ui/controls";
import { Dialog } from "../ui/dialog";
import { useOpen } from "../ui/hooks";
import { address, Page, useAddress } from "../ui/page";
import { Empty, Loaded } from "../ui/states";
import { Time } from "../ui/time";
import { count } from "../ui/words";
import { SaveBoard } from "./model";
import { BoardTabs } from "./tabs";

const BoardsQuery = graphql(`query Boards { qis { boards { id title owner savedAt shared panels { name } } } }`);

export function BoardList() {
  const asked = useAsk(BoardsQuery, {});
  const me = useSession().name;
  const [creating, create, close] = useOpen();
  const button = useFeature("BOARDS") && (
    <Button kind="primary" icon={Plus} onClick={create}>
      New board
    </Button>
  );
  return (
    <Page title="Boards" actions={button}>
      <BoardTabs />
      <Loaded asked={asked}>
        {({ qis: { boards } }) =>
          boards.length === 0 ? (
            <Empty title="No boards yet">A board is a page of tables, charts and figures that update by themselves.</Empty>
          ) : (
            <div className="board-list">
              {boards.map((board) => (
                <Link key={board.id} className="card" href={address("/boards", { board: board.id })}>
                  <div className="row">
                    <h2 className="grow">{board.title}</h2>
                    {board.shared && <Badge tone="info">Shared</Badge>}
                  </div>
                  <p className="muted small">
                    {count(board.panels.length, "panel")} · saved <Time at={board.savedAt} />
                    {board.owner !== me && ` · ${board.owner}`}
                  </p>
                </Link>
              ))}
            </div>
          )
        }
      </Loaded>
      {creating && <NewBoardDialog onClose={close} />}
    </Page>
  );
}

function NewBoardDialog({ onClose }: { onClose(): void }) {
  const { navigate } = useAddress();
  const save = useChange(SaveBoard, undefined, ({ qisSaveBoard }) => navigate(address("/boards", { board: qisSaveBoard?.id })));
  return (
    <Dialog title="New board" action="Create" change={save} onSubmit={(text) => save.mutate({ title: text("title") })} onClose={onClose}>
      <Field label="Title">
        <input name="title" maxLength={200} required autoFocus />
      </Field>
    </Dialog>
  );
}
