import { parseExactly } from "../api/json";
import { splitName } from "../catalog/names";

type Claims = Record<string, unknown>;

/** An object with an empty value for each claim that some rules read. A dotted name is a claim within another. */
export function blankClaims(names: string[]): string {
  const claims: Claims = Object.create(null);
  for (const name of names) {
    const path = splitName(name);
    const last = path.pop() ?? name;
    let within = claims;
    for (const part of path) {
      within[part] ||= Object.create(null);
      within = within[part] as Claims;
    }
    within[last] ??= "";
  }
  return JSON.stringify(claims).replaceAll('":', '": ');
}

export function parseClaims(text: string): unknown {
  try {
    return parseExactly(text.trim() || "{}");
  } catch {
    throw new Error('The claims must be a JSON object, such as {"sub": "ann"}.');
  }
}

/** The headers with which an admin acts as a role. A header holds only ASCII, on one line. */
export function actingAs(role: string, claims: string): Record<string, string> {
  const escaped = (letter: string) => `\\u${letter.charCodeAt(0).toString(16).padStart(4, "0")}`;
  const utf8 = String.fromCharCode(...new TextEncoder().encode(role));
  return { "Qis-Role": utf8, "Qis-Claims": (claims.trim() || "{}").replace(/[\t\r\n]/g, " ").replace(/[^ -~]/g, escaped) };
}
