import { X } from "lucide-react";
import { type KeyboardEvent, useId, useRef, useState } from "react";
import { IconButton } from "./controls";

interface NameListProps {
  names: readonly string[];
  onChange(names: string[]): void;
  suggestions?: readonly string[];
  /** These go to the input, so that `Field` can label it. */
  id?: string;
  "aria-describedby"?: string;
  "aria-label"?: string;
}

/** Some names, which may hold any character. Enter, or leaving the input, adds what was typed. */
export function NameList({ names, onChange, suggestions = [], ...labelling }: NameListProps) {
  const list = useId();
  const input = useRef<HTMLInputElement>(null);
  const [typed, setTyped] = useState("");
  const add = () => {
    const name = typed.trim();
    if (name !== "" && !names.includes(name)) onChange([...names, name]);
    setTyped("");
  };
  const press = (event: KeyboardEvent) => {
    if (event.key !== "Enter" || typed === "") return;
    event.preventDefault();
    add();
  };
  const remove = (name: string) => {
    onChange(names.filter((other) => other !== name));
    input.current?.focus();
  };
  return (
    <div className="name-list">
      {names.map((name) => (
        <span key={name} className="chip">
          {name}
          <IconButton icon={X} label={`Remove ${name}`} onClick={() => remove(name)} />
        </span>
      ))}
      <input
        {...labelling}
        ref={input}
        list={list}
        autoComplete="off"
        placeholder="Add…"
        value={typed}
        onChange={(event) => setTyped(event.target.value)}
        onKeyDown={press}
        onBlur={add}
      />
      <datalist id={list}>
        {suggestions
          .filter((name) => !names.includes(name))
          .map((name) => (
            <option key={name} value={name} />
          ))}
      </datalist>
    </div>
  );
}
