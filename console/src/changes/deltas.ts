import { graphql, type ResultOf } from "../api/graphql";
import { type Catalog, findElement } from "../catalog/catalog";
import { address } from "../ui/page";

export const DeltaFields = graphql(`fragment DeltaFields on QisDelta { id version at source kind element from to message }`);

export const Deltas = graphql(`query Deltas { qis { deltas { ...DeltaFields } } }`, [DeltaFields]);

export type Delta = ResultOf<typeof DeltaFields>;

/**
 * The deltas that wait for a curator, newest first: the last removal or change of meaning of each element that is
 * still missing, and the last change of type of each column that still serves an earlier one.
 */
function openDeltas(deltas: Delta[], catalog: Catalog): Delta[] {
  const open = deltas.filter(({ source, element, kind }) => {
    const { table, column } = findElement(catalog, source, element);
    if (!table || table.status === "RETIRED") return false;
    // What becomes of a column of a removed table is decided with the table.
    if (column && table.status === "REMOVED") return false;
    if (kind === "REMOVED" || kind === "MEANING_CHANGED") return (column ?? table).status === "REMOVED";
    return kind === "RETYPED" && column?.status === "LIVE" && column.supersededFields.length > 0;
  });
  return [...new Map(open.map((delta) => [`${delta.source}.${delta.element}`, delta])).values()].sort((a, b) => b.id - a.id);
}

/** The name of what a delta changed. */
export function subjectOf({ source, element }: { source: string; element: string }): string {
  return element ? `${source}.${element}` : source;
}

/** A table or column that waits for a curator or an admin. */
export interface Task {
  source: string;
  element: string;
  /** A kind of delta or of pending change, or QUESTION. */
  kind: string;
  /** The change that made it wait, where there is one. */
  delta?: Delta;
}

/** All that waits, once for each element: open deltas, then what else qis holds back, then files' questions. */
export function tasksOf(deltas: Delta[], catalog: Catalog): Task[] {
  const all: Task[] = [
    ...openDeltas(deltas, catalog).map((delta) => ({ ...delta, delta })),
    ...catalog.sources.flatMap(({ name, pendingChanges }) => pendingChanges.map(({ kind, element }) => ({ source: name, element, kind }))),
    ...catalog.questions.map(({ source, element }) => ({ source, element, kind: "QUESTION" })),
  ];
  const tasks = new Map<string, Task>();
  for (const task of all) tasks.set(subjectOf(task), tasks.get(subjectOf(task)) ?? task);
  return [...tasks.values()];
}

export function taskAddress({ source, element, delta }: Task): string {
  return address("/changes", delta ? { delta: delta.id } : { of: source, waiting: element });
}
