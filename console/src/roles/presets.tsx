import { Field } from "../ui/controls";
import type { Grant } from "./definition";

type Preset = NonNullable<Grant["set"]>[number];

/** Edits the values that a role's writes always give some columns. */
export function Presets({ presets, onChange }: { presets: Preset[]; onChange(presets: Preset[]): void }) {
  return (
    <>
      {presets.map((preset, i) => (
        <div className="row" key={i}>
          <Field label="Always sets the column">
            <input
              value={preset.column}
              required
              onChange={(event) => onChange(presets.with(i, { ...preset, column: event.target.value }))}
            />
          </Field>
          <Field label="To the SQL value">
            <input
              value={preset.value}
              required
              placeholder=":sub"
              onChange={(event) => onChange(presets.with(i, { ...preset, value: event.target.value }))}
            />
          </Field>
          <button type="button" onClick={() => onChange(presets.toSpliced(i, 1))}>
            Remove value
          </button>
        </div>
      ))}
      <div>
        <button type="button" onClick={() => onChange([...presets, { column: "", value: "" }])}>
          Add a value that is always written
        </button>
      </div>
    </>
  );
}
