import { type FormEvent, type ReactNode, useId, useLayoutEffect, useRef } from "react";
import { noteAction } from "../api/once";
import { Button } from "./controls";
import { Problem } from "./states";

/** Reads a form's text by its inputs' names, trimmed. */
export type FormText = (name: string) => string;

/** Handles a form's submission in the page. */
export function submitted(handle: (text: FormText) => void) {
  return (event: FormEvent<HTMLFormElement>) => {
    event.preventDefault();
    event.stopPropagation();
    const data = new FormData(event.currentTarget);
    handle((name) => String(data.get(name) ?? "").trim());
  };
}

export interface DialogProps {
  title: string;
  /** The words on the button that submits. */
  action: string;
  /** The words on the button that closes, or null where submitting does no more than that. */
  dismiss?: string | null;
  danger?: boolean;
  wide?: boolean;
  /** The mutation that submitting runs. */
  change?: { isPending: boolean; error: Error | null };
  onSubmit(text: FormText): void;
  onClose(): void;
  children: ReactNode;
}

/** A modal form, open for as long as it is rendered. */
export function Dialog({ title, action, dismiss = "Cancel", danger, wide, change, onSubmit, onClose, children }: DialogProps) {
  const dialog = useRef<HTMLDialogElement>(null);
  const heading = useId();
  useLayoutEffect(() => {
    const element = dialog.current;
    element?.showModal();
    noteAction();
    // Closing it before it leaves the page gives the focus back to what opened it.
    return () => element?.close();
  }, []);
  return (
    <dialog ref={dialog} className={wide ? "wide" : undefined} aria-labelledby={heading} onClose={onClose}>
      <form className="stack" onSubmit={submitted(onSubmit)}>
        <h2 id={heading}>{title}</h2>
        {children}
        <footer className="stack">
          <Problem error={change?.error} />
          <div className="row">
            {dismiss && <Button onClick={onClose}>{dismiss}</Button>}
            <Button type="submit" kind={danger ? "danger" : "primary"} disabled={change?.isPending}>
              {action}
            </Button>
          </div>
        </footer>
      </form>
    </dialog>
  );
}
