import { Check, Field } from "../ui/controls";

interface PickProps<Value extends string> {
  label: string;
  value: Value | null;
  /** Each value with its words, in order. */
  options: readonly (readonly [Value, string])[];
  /** The words for no value. Without them one is required. */
  none?: string;
  onChange(value: Value | null): void;
}

/** A labelled choice. A value that is no longer among the options stays in sight. */
export function Pick<Value extends string>({ label, value, options, none, onChange }: PickProps<Value>) {
  return (
    <Field label={label}>
      <select required={!none} value={value ?? ""} onChange={(event) => onChange((event.target.value || null) as Value | null)}>
        {(none || value === null) && <option value="">{none ?? "Choose…"}</option>}
        {value !== null && !options.some(([option]) => option === value) && <option>{value}</option>}
        {options.map(([option, words]) => (
          <option key={option} value={option}>
            {words}
          </option>
        ))}
      </select>
    </Field>
  );
}

export function optionsOf<Value extends string>(words: Record<Value, string>): [Value, string][] {
  return Object.entries(words) as [Value, string][];
}

export function namesOf(items: readonly { name: string }[]): [string, string][] {
  return items.map(({ name }) => [name, name]);
}

/** Some of a table's columns. None chosen stands for all. */
export function PickColumns({ all, value, onChange }: { all: string[]; value: string[]; onChange(value: string[]): void }) {
  const chosen = value.length > 0 ? value : all;
  const toggle = (name: string, on: boolean) => {
    const next = all.filter((other) => (other === name ? on : chosen.includes(other)));
    if (next.length > 0) onChange(next.length === all.length ? [] : next);
  };
  return (
    <fieldset className="checks">
      <legend>Columns</legend>
      {all.map((name) => (
        <Check key={name} label={name} value={chosen.includes(name)} onChange={(on) => toggle(name, on)} />
      ))}
    </fieldset>
  );
}
