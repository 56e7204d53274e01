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

const advice = /: change what \w+ it, or pass force: true| without force: true/;

/** Confirms a removal. Where qis refuses because something would break, it says what, and offers to go ahead. */
export function ForceDialog({ title, action, change, onSubmit, onClose, children }: ForceDialogProps) {
  const refusal = change.error?.message ?? "";
  const forcible = refusal.includes("force: true");
  return (
    <Dialog
      title={title}
      action={forcible ? `${action} anyway` : action}
      danger
      change={{ isPending: change.isPending, error: forcible ? new Error(refusal.replace(advice, "")) : change.error }}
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
