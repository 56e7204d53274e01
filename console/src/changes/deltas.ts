import { graphql, type ResultOf } from "../api/graphql";
import { type Catalog, findElement } from "../catalog/catalog";

export const DeltaFields = graphql(`fragment DeltaFields on QisDelta { id version at source kind element from to message }`);

export type Delta = ResultOf<typeof DeltaFields>;

/**
 * The deltas that wait for a curator, newest first: the last removal or change of meaning of each element that is
 * still missing, and the last change of type of each column that still serves an earlier one.
 */
export function openDeltas<D extends Delta>(deltas: D[], catalog: Catalog): D[] {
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
export function subjectOf({ source, element }: Delta): string {
  return element ? `${source}.${element}` : source;
}
