import type { ReactNode } from "react";
import { wordsOf } from "./words";

export type Tone = "neutral" | "good" | "info" | "warn" | "bad";

export function Badge({ tone = "neutral", children }: { tone?: Tone; children: ReactNode }) {
  return (
    <span className="badge" data-tone={tone}>
      {children}
    </span>
  );
}

const tones: Record<string, Tone> = {
  UP: "good",
  OK: "good",
  ADDED: "good",
  REPAIRED: "info",
  RESTORED: "info",
  RENAMED: "info",
  DEGRADED: "warn",
  PARTIAL: "warn",
  RETYPED: "warn",
  MEANING_CHANGED: "bad",
  MEANING_UNCONFIRMED: "warn",
  QUESTION: "warn",
  ACCEPTED: "info",
  REPLACED: "warn",
  DEPRECATED: "warn",
  DOWN: "bad",
  SOURCE_DOWN: "bad",
  BROKEN: "bad",
  REMOVED: "bad",
};

/** A health, a status or a kind of change, as the API spells it. */
export function Status({ of }: { of: string }) {
  return <Badge tone={tones[of]}>{of === "OK" ? of : wordsOf(of)}</Badge>;
}
