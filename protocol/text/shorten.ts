// Fits text into a limited room.

const MAX_LINE_CHARACTERS = 200;

export function oneLine(text: string, maxCharacters = MAX_LINE_CHARACTERS): string {
  return cut(text.trim().replace(/\s+/g, ' '), maxCharacters);
}

export function cut(text: string, maxCharacters: number): string {
  return text.length > maxCharacters ? `${text.slice(0, maxCharacters).toWellFormed()}…` : text;
}

/** The latest of `items` whose sizes fit in `room` together, in their order. One of size 0 is always kept. */
export function latestWithin<T>(items: T[], room: number, sizeOf: (item: T) => number): T[] {
  let left = room;
  const fits = (item: T): boolean => {
    const size = sizeOf(item);
    left -= size;
    return size === 0 || left >= 0;
  };
  return items.toReversed().filter(fits).reverse();
}
