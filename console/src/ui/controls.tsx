import { type LucideIcon, Search } from "lucide-react";
import { type ComponentProps, cloneElement, type ReactElement, type ReactNode, useId } from "react";

interface ButtonProps extends ComponentProps<"button"> {
  kind?: "primary" | "danger" | "quiet";
  icon?: LucideIcon;
}

export function Button({ kind, icon: Icon, children, ...rest }: ButtonProps) {
  return (
    <button type="button" className={`button ${kind ?? ""}`} {...rest}>
      {Icon && <Icon />}
      {children}
    </button>
  );
}

export function IconButton({ icon: Icon, label, ...rest }: ComponentProps<"button"> & { icon: LucideIcon; label: string }) {
  return (
    <button type="button" className="button icon" aria-label={label} title={label} {...rest}>
      <Icon />
    </button>
  );
}

interface FieldProps {
  label: string;
  hint?: ReactNode;
  children: ReactElement<{ id?: string; "aria-describedby"?: string }>;
}

/** Labels one input. */
export function Field({ label, hint, children }: FieldProps) {
  const id = useId();
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      {cloneElement(children, { id, "aria-describedby": hint ? `${id}-hint` : undefined })}
      {hint && (
        <p id={`${id}-hint`} className="muted small">
          {hint}
        </p>
      )}
    </div>
  );
}

interface Controlled<Value> {
  label: string;
  value: Value;
  onChange(value: Value): void;
}

export function Check({ label, value, onChange }: Controlled<boolean>) {
  return (
    <label className="check">
      <input type="checkbox" checked={value} onChange={(event) => onChange(event.target.checked)} />
      {label}
    </label>
  );
}

export function SearchBox({ label, value, onChange, autoFocus }: Controlled<string> & { autoFocus?: boolean }) {
  return (
    <div className="search">
      <Search />
      <input
        type="search"
        autoFocus={autoFocus}
        aria-label={label}
        placeholder={label}
        value={value}
        onChange={(event) => onChange(event.target.value)}
        // In a dialog, Enter would submit the form.
        onKeyDown={(event) => event.key === "Enter" && event.preventDefault()}
      />
    </div>
  );
}

interface ChoiceProps<Value extends string> {
  label: string;
  value: Value;
  onChange(value: NoInfer<Value>): void;
  /** The words for each value. */
  options: Partial<Record<NoInfer<Value>, string>>;
}

export function Select<Value extends string>({ label, value, onChange, options }: ChoiceProps<Value>) {
  return (
    <select aria-label={label} value={value} onChange={(event) => onChange(event.target.value as Value)}>
      {Object.entries<string | undefined>(options).map(([option, words]) => (
        <option key={option} value={option}>
          {words}
        </option>
      ))}
    </select>
  );
}

/** A choice among a few, all in sight. */
export function Segments<Value extends string>({ label, value, onChange, options }: ChoiceProps<Value>) {
  return (
    <fieldset className="segments" aria-label={label}>
      {Object.entries<string | undefined>(options).map(([option, words]) => (
        <button key={option} type="button" aria-pressed={option === value} onClick={() => onChange(option as Value)}>
          {words}
        </button>
      ))}
    </fieldset>
  );
}
