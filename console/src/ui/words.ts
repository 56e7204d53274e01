/** "1 row", "2 rows". */
export function count(n: number, one: string, many = `${one}s`): string {
  return `${n.toLocaleString("en")} ${n === 1 ? one : many}`;
}

/** Makes a sentence of one of qis's messages. One that may start with a name keeps its case. */
export function sentence(message: string): string {
  const text = message.replace(
    /^(an?|the|there|this|no|cannot|line|it|column|table|source|give|name|rows|some|only|unknown|parameter|variable|several|role)(?= )/,
    capitalized,
  );
  return /[.?!]$/.test(text) ? text : `${text}.`;
}

/** FOREIGN_KEY becomes "Foreign key". */
export function wordsOf(constant: string): string {
  return capitalized(constant.toLowerCase().replaceAll("_", " "));
}

export function capitalized(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** Whether a text holds what was typed in a search box. */
export function matches(text: string, search: string): boolean {
  return text.toLowerCase().includes(search.trim().toLowerCase());
}
