import "./states.css";
import { CircleAlert, CircleCheck, Info, LoaderCircle, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { hasCode, type Notice } from "../api/client";
import type { Asked } from "../api/hooks";
import { withoutApiAdvice } from "./advice";
import { Button } from "./controls";
import { sentence } from "./words";

const icons = { good: CircleCheck, info: Info, warn: TriangleAlert, bad: CircleAlert };

export function Callout({ tone, action, children }: { tone: keyof typeof icons; action?: ReactNode; children: ReactNode }) {
  const Icon = icons[tone];
  return (
    <div className="callout" data-tone={tone} role={tone === "bad" ? "alert" : "status"}>
      <Icon />
      <div className="grow">{children}</div>
      {action}
    </div>
  );
}

/** Shows an error, if there is one. */
export function Problem({ error, retry }: { error: Error | null | undefined; retry?: () => void }) {
  if (!error) return null;
  const mayPass = !hasCode(error, "BAD_USER_INPUT") && !hasCode(error, "FORBIDDEN");
  return (
    <Callout tone="bad" action={retry && mayPass && <Button onClick={retry}>Try again</Button>}>
      {sentence(withoutApiAdvice(error.message))}
    </Callout>
  );
}

/** Says what a partial result lacks. */
export function Notices({ notices }: { notices: readonly Notice[] }) {
  if (notices.length === 0) return null;
  return (
    <Callout tone="warn">
      <strong>Partial result.</strong> {notices.map((notice) => sentence(notice.message)).join("\n")}
    </Callout>
  );
}

export function Loading({ children = "Loading…" }: { children?: ReactNode }) {
  return (
    <div className="loading" role="status">
      <LoaderCircle />
      {children}
    </div>
  );
}

export function Empty({ title, action, children }: { title: string; action?: ReactNode; children?: ReactNode }) {
  return (
    <div className="empty">
      <strong>{title}</strong>
      {children && <p>{children}</p>}
      {action}
    </div>
  );
}

interface LoadedProps<Data> {
  asked: Asked<Data>;
  waiting?: string;
  children: (data: Data) => ReactNode;
}

/** Shows an answer with its notices, or that it is on its way, or why there is none. */
export function Loaded<Data>({ asked: { data: answer, error, refetch }, waiting, children }: LoadedProps<Data>) {
  // The shell says when qis is out of reach, and what was read stays, with any work in it.
  if (error && !(answer && hasCode(error, "UNREACHABLE"))) return <Problem error={error} retry={() => void refetch()} />;
  if (!answer) return <Loading>{waiting}</Loading>;
  return (
    <>
      <Notices notices={answer.notices} />
      {children(answer.data)}
    </>
  );
}
