import { useState } from "react";
import { hasCode } from "../api/client";
import { useChange } from "../api/hooks";
import { type Board, type Panel, SaveBoard } from "./model";

/**
 * Saves a dialog's change to one part of a board, which `partOf` gives. Changes that others make meanwhile to the rest are kept.
 * If they have changed this part, qis refuses the save, and the user may then save again to replace theirs.
 */
export function useBoardEdit(board: Board, noun: string, partOf: (board: Board) => unknown, onSaved: () => void) {
  const [seen, setSeen] = useState(board);
  const save = useChange(SaveBoard, undefined, onSaved);
  const [overtaken, setOvertaken] = useState(false);
  const submit = (changes: { title?: string; panels?: Panel[] }) => {
    const untouched = JSON.stringify(partOf(seen)) === JSON.stringify(partOf(board));
    const onError = (error: Error) => {
      if (!hasCode(error, "CONFLICT")) return;
      setOvertaken(!untouched);
      setSeen(board);
    };
    save.mutate({ id: board.id, revision: (untouched ? board : seen).revision, ...changes }, { onError });
  };
  const words = overtaken
    ? `Someone has changed ${noun} since you began. Cancel to see their change, or go ahead and replace it.`
    : "Someone changed the board at the same moment. Try again.";
  const error = hasCode(save.error, "CONFLICT") ? new Error(words) : save.error;
  return { submit, overtaken, change: { isPending: save.isPending, error } };
}
