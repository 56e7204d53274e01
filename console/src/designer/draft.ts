import { useEffect, useState } from "react";
import { parseExactly } from "../api/json";
import { type Catalog, isCurrent, needsNoCall, selectAll } from "../catalog/catalog";
import type { Typed } from "../queries/parameters";
import type { Stored } from "../queries/stored";
import { type Design, emptyDesign, emptyPart, testsOf } from "./design";
import { withColumn } from "./joins";
import { Obstacle, readSql } from "./read-sql";
import { hasComments, sqlOf } from "./write-sql";

/** The user's work on a query. */
export interface Draft {
  /** As it was stored or typed, until the design is changed. */
  sql: string;
  /** Null while the text is edited. */
  design: Design | null;
  /** Why it opened as text. */
  obstacle?: string;
  typed: Typed;
  /** The stored query as it was when the work began. */
  origin: Stored | null;
}

/** A draft of a stored query, of all the columns of a table, or of nothing. */
export async function firstDraft(catalog: Catalog, stored: Stored | null, tableId?: string): Promise<Draft> {
  const table = catalog.tables.get(tableId ?? "");
  if (!stored && table && !needsNoCall(table)) {
    const sql = selectAll(
      table,
      table.arguments.filter(({ required }) => required),
    );
    return { sql, design: null, obstacle: "the designer cannot pass arguments to a table", typed: {}, origin: null };
  }
  if (!stored) {
    const part = table?.columns
      .filter(isCurrent)
      .reduce((so, { name }) => withColumn(new Map(), so, { table, steps: [] }, name), emptyPart);
    const design = { ...emptyDesign, parts: [part ?? emptyPart] };
    return { sql: sqlOf(catalog, design), design, typed: {}, origin: null };
  }
  const draft: Draft = { sql: stored.sql, design: null, typed: {}, origin: stored };
  if (hasComments(stored.sql)) return { ...draft, obstacle: "the designer would drop its comments" };
  try {
    return { ...draft, design: await readSql(catalog, stored.sql) };
  } catch (error) {
    if (error instanceof Obstacle) return { ...draft, obstacle: error.message };
    throw error;
  }
}

/** Gives a design to a draft. A value follows its condition as that becomes a parameter, or as the parameter is renamed. */
export function withDesign(catalog: Catalog, draft: Draft, design: Design): Draft {
  const tests = (of: Design | null) => of?.parts.flatMap(testsOf) ?? [];
  const [before, after] = [tests(draft.design), tests(design)];
  const typed = { ...draft.typed };
  for (const [i, { parameter, value }] of after.entries()) {
    const old = before.length === after.length ? before[i]?.parameter : parameter;
    if (!parameter || old === parameter || before.some((test) => test.parameter === parameter)) continue;
    const carried = old && Object.hasOwn(typed, old) ? typed[old] : value;
    if (carried != null) typed[parameter] = carried;
  }
  return { ...draft, design, typed, sql: sqlOf(catalog, design), obstacle: undefined };
}

const mostUndone = 100;

const slotOf = (key: string) => `qis:design:${key}`;

/** The work that a reload or a visit to another view has left. */
export function keptDraft(key: string): Draft | null {
  return parseExactly(sessionStorage.getItem(slotOf(key)) ?? "null");
}

/** A draft that can be undone step by step, and that outlasts a reload or a visit to another view. */
export function useDraft(key: string, first: Draft) {
  const slot = slotOf(key);
  const [{ own, past }, setState] = useState(() => ({ own: keptDraft(key), past: [] as Draft[] }));
  // Until the user touches it, it follows what is stored.
  const draft = own ?? first;
  const changed = draft.sql !== first.sql || (draft.sql === "" && JSON.stringify(draft.design) !== JSON.stringify(first.design));
  useEffect(() => {
    if (changed) sessionStorage.setItem(slot, JSON.stringify(draft));
    else sessionStorage.removeItem(slot);
  }, [slot, draft, changed]);
  const last = past.at(-1);
  return {
    draft,
    changed,
    /** A change that is no step of its own: the text editor has its own history. */
    amend: (next: Draft) => setState({ own: next, past }),
    step: (next: Draft) => setState({ own: next, past: [...past, draft].slice(-mostUndone) }),
    undo: last && (() => setState({ own: last, past: past.slice(0, -1) })),
    forget: () => sessionStorage.removeItem(slot),
  };
}
