import { useState } from "react";
import { hasCode } from "../api/client";
import { Dialog, type DialogProps, type FormText } from "./dialog";

/**
 * The revision to save against: the one that an edit began from, until qis has refused that and the user has been told.
 * `current` is empty for something that does not exist.
 */
export function useRevision(current: string, error: Error | null | undefined): { revision: string; overwrites: boolean } {
  const [began] = useState(current);
  const overwrites = hasCode(error, "CONFLICT") && began !== "" && began !== current;
  return { revision: overwrites ? current : began, overwrites };
}

interface EditDialogProps extends Omit<DialogProps, "onSubmit"> {
  /** That of what is edited, as it is now. */
  revision: string;
  onSubmit(text: FormText, revision: string): void;
}

/** A dialog that keeps the user's work when someone else has saved first, and replaces theirs only on a second word. */
export function EditDialog({ revision: current, onSubmit, ...dialog }: EditDialogProps) {
  const { revision, overwrites } = useRevision(current, dialog.change?.error);
  return (
    <Dialog
      {...dialog}
      action={overwrites ? `${dialog.action} anyway` : dialog.action}
      danger={dialog.danger || overwrites}
      onSubmit={(text) => onSubmit(text, revision)}
    />
  );
}
