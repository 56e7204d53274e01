import { ArrowLeft, ArrowRight, Pencil, Plus, Share2, Trash2 } from "lucide-react";
import { useEffect, useState } from "react";
import { Link } from "wouter";
import { ApiError } from "../api/client";
import { graphql } from "../api/graphql";
import { useChange } from "../api/hooks";
import { subscribe } from "../api/socket";
import { useFeature } from "../shell/session";
import { Button, Field, IconButton } from "../ui/controls";
import { Dialog } from "../ui/dialog";
import { Page, useAddress } from "../ui/page";
import { Empty, Loading, Problem } from "../ui/states";
import { useBoardEdit } from "./editing";
import { type Board, BoardFields, type Panel, SaveBoard } from "./model";
import { PanelGrid } from "./panel";
import { PanelDialog } from "./panel-dialog";
import { ShareDialog } from "./share-dialog";

const FollowBoard = graphql(`subscription FollowBoard($id: String!) { qisBoard(id: $id) { ...BoardFields } }`, [BoardFields]);
const DeleteBoard = graphql(`mutation DeleteBoard($id: String!) { qisDeleteBoard(id: $id) }`);

export function BoardPage({ id }: { id: string }) {
  const [{ board, error }, setState] = useState<{ board?: Board; error?: Error }>({});
  useEffect(
    () =>
      subscribe(
        FollowBoard,
        { id },
        {
          onAnswer: ({ data }) => setState({ board: data.qisBoard }),
          onError: (error) => setState({ error }),
          onEnd: () => setState((last) => ({ error: last.error ?? new ApiError("This board has been deleted.", "BAD_USER_INPUT") })),
        },
      ),
    [id],
  );
  if (board) return <OpenBoard board={board} />;
  return (
    <Page title="Board" actions={<Link href="/boards">All boards</Link>}>
      {error ? <Problem error={error} /> : <Loading />}
    </Page>
  );
}

type Task = { kind: "rename" | "delete" | "share" } | { kind: "edit" | "remove"; panel?: Panel };

function OpenBoard({ board }: { board: Board }) {
  const [task, setTask] = useState<Task>();
  const close = () => setTask(undefined);
  const save = useChange(SaveBoard);
  const mayShare = useFeature("SHARING");
  const mayEdit = useFeature("BOARDS") && (mayShare || !board.shared);
  const move = (from: number, to: number) => {
    const panels = board.panels.toSpliced(from, 1).toSpliced(to, 0, ...board.panels.slice(from, from + 1));
    save.mutate({ id: board.id, revision: board.revision, panels });
  };
  const actions = (
    <>
      {mayEdit && <IconButton icon={Pencil} label="Rename the board" onClick={() => setTask({ kind: "rename" })} />}
      <IconButton icon={Trash2} label="Delete the board" onClick={() => setTask({ kind: "delete" })} />
      {(mayShare || board.shared) && (
        <Button icon={Share2} onClick={() => setTask({ kind: "share" })}>
          {board.shared ? "Shared" : "Share"}
        </Button>
      )}
      {mayEdit && (
        <Button kind="primary" icon={Plus} onClick={() => setTask({ kind: "edit" })}>
          Add panel
        </Button>
      )}
    </>
  );
  const toolsOf = (i: number) => (
    <>
      {i > 0 && <IconButton icon={ArrowLeft} label="Move earlier" onClick={() => move(i, i - 1)} />}
      {i < board.panels.length - 1 && <IconButton icon={ArrowRight} label="Move later" onClick={() => move(i, i + 1)} />}
      <IconButton icon={Pencil} label="Edit" onClick={() => setTask({ kind: "edit", panel: board.panels[i] })} />
      <IconButton icon={Trash2} label="Remove" onClick={() => setTask({ kind: "remove", panel: board.panels[i] })} />
    </>
  );
  return (
    <Page title={board.title} actions={actions}>
      <Problem error={save.error} />
      {board.panels.length === 0 ? (
        <Empty title="This board is empty">Add a table, a chart or a figure. It will update whenever its data changes.</Empty>
      ) : (
        <PanelGrid contents={board.contents} toolsOf={mayEdit ? toolsOf : undefined} />
      )}
      {task?.kind === "rename" && <RenameDialog board={board} onClose={close} />}
      {task?.kind === "delete" && <DeleteDialog board={board} onClose={close} />}
      {task?.kind === "share" && <ShareDialog board={board} onClose={close} />}
      {task?.kind === "edit" && <PanelDialog board={board} panel={task.panel} onClose={close} />}
      {task?.kind === "remove" && task.panel && <RemoveDialog board={board} panel={task.panel} onClose={close} />}
    </Page>
  );
}

function RenameDialog({ board, onClose }: { board: Board; onClose(): void }) {
  const save = useBoardEdit(board, "the title", ({ title }) => title, onClose);
  const [title] = useState(board.title);
  return (
    <Dialog
      title="Rename the board"
      action={save.overtaken ? "Rename anyway" : "Rename"}
      change={save.change}
      onSubmit={(text) => save.submit({ title: text("title") })}
      onClose={onClose}
    >
      <Field label="Title">
        <input name="title" defaultValue={title} maxLength={200} required autoFocus />
      </Field>
    </Dialog>
  );
}

function DeleteDialog({ board, onClose }: { board: Board; onClose(): void }) {
  const { navigate } = useAddress();
  const remove = useChange(DeleteBoard, "The board is deleted.", () => navigate("/boards"));
  return (
    <Dialog
      title={`Delete ${board.title}?`}
      action="Delete"
      danger
      change={remove}
      onSubmit={() => remove.mutate({ id: board.id })}
      onClose={onClose}
    >
      <p>{board.shared && "Its link will stop working. "}Its continual queries stay, and go on running.</p>
    </Dialog>
  );
}

function RemoveDialog({ board, panel, onClose }: { board: Board; panel: Panel; onClose(): void }) {
  const save = useBoardEdit(board, "this panel", ({ panels }) => panels.find(({ name }) => name === panel.name), onClose);
  const panels = board.panels.filter(({ name }) => name !== panel.name);
  return (
    <Dialog
      title={`Remove ${panel.title ?? panel.name}?`}
      action={save.overtaken ? "Remove anyway" : "Remove"}
      danger
      change={save.change}
      onSubmit={() => save.submit({ panels })}
      onClose={onClose}
    >
      <p>The data behind it stays.</p>
    </Dialog>
  );
}
