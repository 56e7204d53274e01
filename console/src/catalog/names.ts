/** One part of an element's name, as the API takes it: double quotes protect a dot. */
export function quoteName(name: string): string {
  return name !== "" && !/[."]/.test(name) ? name : doubleQuoted(name);
}

export function splitName(dotted: string): string[] {
  const parts = dotted.match(/"(?:[^"]|"")*"|[^.]+/g) ?? [];
  return parts.map((part) => (part.startsWith('"') ? part.slice(1, -1).replaceAll('""', '"') : part));
}

const reserved = new Set(
  `ALL AND ANY ARRAY AS ASC BETWEEN CASE CAST COLLATE CROSS CURRENT_DATE CURRENT_TIMESTAMP DESC DISTINCT ELSE END EXCEPT FALSE
  FETCH FOR FROM FULL GROUP HAVING ILIKE IN INNER INTERSECT INTO IS ISNULL JOIN LATERAL LEFT LIKE LIMIT LOCALTIMESTAMP MINUS NATURAL
  NOT NOTNULL NULL OFFSET ON OR ORDER OUTER RIGHT SELECT SIMILAR SOME TABLESAMPLE THEN TRUE UNION USING WHEN WHERE WINDOW WITH`.split(
    /\s+/,
  ),
);

/** A dotted name in SQL, with quotes where they are needed. */
export function sqlName(...parts: string[]): string {
  return parts.map((part) => (/^[A-Za-z_]\w*$/.test(part) && !reserved.has(part.toUpperCase()) ? part : doubleQuoted(part))).join(".");
}

function doubleQuoted(name: string): string {
  return `"${name.replaceAll('"', '""')}"`;
}
