/** Control characters, which drive terminals, and invisible ones, which reorder or hide text. */
const unprintable = /[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}]/gu;

/** Someone else's text as one bounded line, with whatever is not printable spelled out as an escape. */
export function printable(text: string, maxLength = 300): string {
  const line = text
    .slice(0, maxLength + 1)
    .replace(/[\t\n\r]/g, ' ')
    .replace(unprintable, (character) => `\\u{${(character.codePointAt(0) ?? 0).toString(16)}}`);
  if (line.length <= maxLength) return line;
  // The cut may split a surrogate pair.
  return `${line.slice(0, maxLength - 1).replace(/\p{Cs}$/u, '')}…`;
}

/** As JSON's escapes, one for each UTF-16 unit. */
export function toJsonEscapes(text: string): string {
  return text.replace(/[^]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

/** JSON that is safe to print: `JSON.stringify` leaves some characters as they are that a terminal would obey. */
export function toPrintableJson(value: unknown, indent?: number): string {
  return JSON.stringify(value, null, indent).replace(unprintable, (character) =>
    character === '\n' ? character : toJsonEscapes(character),
  );
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
