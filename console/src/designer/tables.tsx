import { Pencil, Plus, X } from "lucide-react";
import { useState } from "react";
import type { Catalog } from "../catalog/catalog";
import { Button, Check, IconButton, Select } from "../ui/controls";
import { Dialog } from "../ui/dialog";
import { ColumnSelect, columnsOf } from "./column-select";
import type { Joined, JoinKind, Pair, Part } from "./design";
import { pairsOf, samePairs, type Ways, withoutTable } from "./joins";
import { pairSql } from "./write-sql";

const kinds: Record<JoinKind, string> = {
  INNER: "Only matches",
  LEFT: "All rows above",
  RIGHT: "All rows of this table",
  FULL: "All rows of both",
};

interface TablesProps {
  catalog: Catalog;
  ways: Ways;
  part: Part;
  onChange(part: Part): void;
}

/** The tables of a part, and how each joins those above it. */
export function Tables({ catalog, ways, part, onChange }: TablesProps) {
  const [editing, setEditing] = useState<string>();
  return (
    <ul className="joins">
      {part.tables.map((joined, i) => {
        const { table, alias, join, on } = joined;
        const change = (changes: Partial<Joined>) => onChange({ ...part, tables: part.tables.with(i, { ...joined, ...changes }) });
        return (
          <li key={alias}>
            <span>
              <strong>{table}</strong>
              {alias !== catalog.tables.get(table)?.path.at(-1) && <span className="muted"> as {alias}</span>}
            </span>
            <span className="row">
              {on.length > 0 && (
                <>
                  <code className="muted grow">{on.map((pair) => pairSql(alias, pair)).join(" and ")}</code>
                  <Select
                    label={`Rows kept in the join of ${alias}`}
                    value={join}
                    options={kinds}
                    onChange={(kind) => change({ join: kind })}
                  />
                  <IconButton icon={Pencil} label={`Change how ${alias} joins`} onClick={() => setEditing(alias)} />
                </>
              )}
              {i > 0 && on.length === 0 && (
                <Button kind="danger" onClick={() => setEditing(alias)}>
                  Choose how it joins…
                </Button>
              )}
            </span>
            <IconButton icon={X} label={`Remove the table ${alias}`} onClick={() => onChange(withoutTable(part, alias))} />
            {editing === alias && (
              <JoinDialog
                catalog={catalog}
                ways={ways}
                earlier={part.tables.slice(0, i)}
                joined={joined}
                onJoin={(pairs) => change({ on: pairs })}
                onClose={() => setEditing(undefined)}
              />
            )}
          </li>
        );
      })}
    </ul>
  );
}

interface JoinDialogProps extends Pick<TablesProps, "catalog" | "ways"> {
  earlier: Joined[];
  joined: Joined;
  onJoin(pairs: Pair[]): void;
  onClose(): void;
}

function JoinDialog({ catalog, ways, earlier, joined, onJoin, onClose }: JoinDialogProps) {
  const [theirs, own] = [columnsOf(catalog, earlier), columnsOf(catalog, [joined])];
  const relations = earlier.flatMap(({ table, alias }) =>
    (ways.get(table) ?? [])
      .filter(({ to }) => to.id === joined.table)
      .map((edge) => ({ name: `${alias}.${edge.relation.name}`, pairs: pairsOf(alias, edge) })),
  );
  const likely = theirs.find(({ name }) => own.some((column) => column.name === name));
  const guess: Pair = { earlier: likely ?? theirs[0] ?? { alias: "", name: "" }, column: (likely ?? own[0])?.name ?? "", cast: false };
  const [pairs, setPairs] = useState(joined.on.length > 0 ? joined.on : (relations[0]?.pairs ?? [guess]));
  const submit = () => {
    onJoin(pairs);
    onClose();
  };
  return (
    <Dialog title={`How ${joined.alias} joins`} action="Join" onSubmit={submit} onClose={onClose}>
      {relations.length === 0 && <p className="muted">No foreign key or link leads to it from the tables above.</p>}
      {relations.map((relation) => (
        <label key={relation.name} className="check">
          <input type="radio" name="relation" checked={samePairs(pairs, relation.pairs)} onChange={() => setPairs(relation.pairs)} />
          By the relation {relation.name}
        </label>
      ))}
      <h3>Rows match where</h3>
      {pairs.map((pair, i) => (
        <div key={i} className="row">
          <ColumnSelect
            label={`Column of ${joined.alias}`}
            among={own}
            value={{ alias: joined.alias, name: pair.column }}
            onChange={({ name }) => setPairs(pairs.with(i, { ...pair, column: name }))}
          />
          =
          <ColumnSelect
            label="Column that it equals"
            among={theirs}
            value={pair.earlier}
            onChange={(column) => setPairs(pairs.with(i, { ...pair, earlier: column }))}
          />
          <Check label="as text" value={pair.cast} onChange={(cast) => setPairs(pairs.with(i, { ...pair, cast }))} />
          {pairs.length > 1 && <IconButton icon={X} label="Remove this pair" onClick={() => setPairs(pairs.toSpliced(i, 1))} />}
        </div>
      ))}
      <div>
        <Button kind="quiet" icon={Plus} onClick={() => setPairs([...pairs, guess])}>
          Another pair
        </Button>
      </div>
    </Dialog>
  );
}
