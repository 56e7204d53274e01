import type { ReactNode } from "react";
import { Dialog } from "./dialog";

interface ForceDialogProps {
  title: string;
  action: string;
  change: { isPending: boolean; error: Error | null; reset(): void };
  onSubmit(force: boolean): void;
  onClose(): void;
  children: ReactNode;
}

/** Tells a refusal that `force` would override from any other error. */
export function refusalOf(error: Error | null): { forcible: boolean; error: Error | null } {
  return { forcible: !!error?.message.includes("force: true"), error };
}

/** Confirms a removal. Where qis refuses because something would break, it says what, and offers to go ahead. */
export function ForceDialog({ title, action, change, onSubmit, onClose, children }: ForceDialogProps) {
  const { forcible, error } = refusalOf(change.error);
  return (
    <Dialog
      title={title}
      action={forcible ? `${action} anyway` : action}
      danger
      change={{ isPending: change.isPending, error }}
      onSubmit={() => onSubmit(forcible)}
      onClose={() => {
        change.reset();
        onClose();
      }}
    >
      <p>{children}</p>
    </Dialog>
  );
}
