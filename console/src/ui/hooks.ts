import { useEffect, useState } from "react";
import { parseExactly } from "../api/json";

/** A value as it was when it last held still, so that typing does not ask at each key. It is compared as JSON. */
export function useSettled<Value>(value: Value, milliseconds = 300): Value {
  const text = JSON.stringify(value);
  const [settled, setSettled] = useState(value);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(parseExactly<Value>(text)), milliseconds);
    return () => clearTimeout(timer);
  }, [text, milliseconds]);
  return settled;
}

/** Whether a dialog is open, and the functions that open and close it. */
export function useOpen(): [boolean, () => void, () => void] {
  const [open, setOpen] = useState(false);
  return [open, () => setOpen(true), () => setOpen(false)];
}
