import { Plus, X } from "lucide-react";
import { Button, Field, IconButton } from "../ui/controls";
import type { Grant } from "./definition";

type Preset = NonNullable<Grant["set"]>[number];

/** Edits the values that a role's writes always give some columns. */
export function Presets({ presets, onChange }: { presets: Preset[]; onChange(presets: Preset[]): void }) {
  return (
    <>
      {presets.map((preset, i) => (
        <div className="row preset" key={i}>
          <div className="fields grow">
            <Field label="Always sets the column">
              <input
                value={preset.column}
                required
                autoFocus={preset.column === ""}
                onChange={(event) => onChange(presets.with(i, { ...preset, column: event.target.value }))}
              />
            </Field>
            <Field label="To the SQL value">
              <input
                className="formula"
                value={preset.value}
                required
                spellCheck={false}
                placeholder=":sub"
                onChange={(event) => onChange(presets.with(i, { ...preset, value: event.target.value }))}
              />
            </Field>
          </div>
          <IconButton
            icon={X}
            label={`Remove the value of ${preset.column || "this column"}`}
            onClick={() => onChange(presets.toSpliced(i, 1))}
          />
        </div>
      ))}
      <div>
        <Button kind="quiet" icon={Plus} onClick={() => onChange([...presets, { column: "", value: "" }])}>
          Always write a value
        </Button>
      </div>
    </>
  );
}
