export type Initial = Record<string, string>;

/** A form's values as it is sent. One that is blank or not shown is undefined, so that the service's default holds. */
export class Values {
  constructor(
    private readonly data: FormData,
    private readonly initial: Initial,
  ) {}

  /** With its white space. */
  exact(name: string): string | undefined {
    return String(this.data.get(name) ?? '') || undefined;
  }

  text(name: string): string | undefined {
    return this.exact(name)?.trim() || undefined;
  }

  /** One entry a line. An entry of `known` that has several lines stays one, for as long as it is not edited. */
  lines(name: string, known: string[] = []): string[] | undefined {
    let rest = this.text(name);
    if (!rest) return undefined;
    const entries: string[] = [];
    while (rest) {
      const text: string = `${rest}\n`;
      const whole = known.find((entry) => entry.includes('\n') && text.startsWith(`${entry.trim()}\n`));
      const entry = whole ?? text.slice(0, text.indexOf('\n')).trim();
      entries.push(entry);
      rest = text.slice(entry.trim().length).trim();
    }
    return entries;
  }

  number(name: string): number | undefined {
    const text = this.text(name);
    return text ? Number(text) : undefined;
  }

  /** Whether this field, or one below it such as `services.0.ready`, is not as the form began. */
  isChanged(name: string): boolean {
    const differs = (field: string): boolean => (this.text(field) ?? '') !== (this.initial[field] ?? '').trim();
    return [...this.data.keys()].some((field) => isWithin(field, name) && differs(field));
  }
}

export function isWithin(path: string, field: string): boolean {
  return `${path}.`.startsWith(`${field}.`);
}

/** Undefined for a group of which nothing was filled in. */
export function ifAny<T extends object>(group: T): T | undefined {
  return Object.values(group).some((value) => value !== undefined) ? group : undefined;
}
