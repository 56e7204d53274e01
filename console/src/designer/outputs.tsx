import { ChevronLeft, X } from "lucide-react";
import { type Catalog, isCurrent } from "../catalog/catalog";
import { Status } from "../ui/badge";
import { IconButton } from "../ui/controls";
import type { ColumnRef, Output, Part } from "./design";
import { withoutOutputs } from "./joins";
import { columnOf } from "./write-sql";

interface OutputsProps {
  catalog: Catalog;
  part: Part;
  /** The first part's columns, which name those of any other. */
  headings?: Output[];
  sortedBy: ColumnRef[];
  onChange(part: Part): void;
}

/** The columns of a part, to name, order and remove. */
export function Outputs({ catalog, part, headings, sortedBy, onChange }: OutputsProps) {
  const { outputs } = part;
  return (
    <ul className="outputs">
      {outputs.map((output, i) => {
        const origin = `${output.alias}.${output.name}`;
        const column = columnOf(catalog, part, output);
        return (
          <li key={`${origin} ${outputs.slice(0, i).filter(({ alias, name }) => `${alias}.${name}` === origin).length}`}>
            <div>
              {headings ? (
                <strong>{headings[i]?.as ?? "One too many"}</strong>
              ) : (
                <input
                  aria-label={`Name of ${origin}`}
                  title="Its name in the result"
                  value={output.as}
                  placeholder={output.name}
                  size={Math.max((output.as || output.name).length, 4)}
                  onChange={(event) => onChange({ ...part, outputs: outputs.with(i, { ...output, as: event.target.value }) })}
                />
              )}
              <span className="muted">{origin}</span>
            </div>
            {column && !isCurrent(column) && <Status of={column.status} />}
            {i > 0 && (
              <IconButton
                icon={ChevronLeft}
                label={`Move ${origin} left`}
                onClick={() => onChange({ ...part, outputs: outputs.toSpliced(i, 1).toSpliced(i - 1, 0, output) })}
              />
            )}
            <IconButton
              icon={X}
              label={`Remove ${origin}`}
              onClick={() => onChange(withoutOutputs(part, (_, place) => place === i, sortedBy))}
            />
          </li>
        );
      })}
    </ul>
  );
}
