declare global {
  interface JSON {
    rawJSON(text: string): unknown;
  }
}

/** An integer that a double cannot hold, as a claim or a JSON column may have. It goes back into JSON as the same number. */
class LongInteger {
  constructor(private readonly digits: string) {}

  toString(): string {
    return this.digits;
  }

  toJSON(): unknown {
    return JSON.rawJSON(this.digits);
  }
}

function keepDigits(_key: string, value: unknown, context?: { source?: string }): unknown {
  const source = context?.source ?? "";
  return /^-?\d+$/.test(source) && !Number.isSafeInteger(value) ? new LongInteger(source) : value;
}

/** As JSON.parse, but no integer loses a digit. */
export function parseExactly<Value>(text: string): Value {
  // A reviver is slow, and few texts need one.
  return JSON.parse(text, /(?<![\d."])\d{16}/.test(text) ? keepDigits : undefined);
}
