/** A problem that the user can fix. The ways in print it, with its hint, and exit 2. */
export class UserError extends Error {
  readonly hint: string;
  /** A stable word for programs, such as `pin_missing`. */
  readonly reason: string | undefined;

  constructor(message: string, help: { hint: string; reason?: string; cause?: unknown }) {
    super(message, { cause: help.cause });
    this.hint = help.hint;
    this.reason = help.reason;
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Undefined where `read` fails, for a caller that can do without it. */
export function attempt<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

/** A rule's regex was still matching at its time limit. It is here so that catching it loads no regex engine. */
export class SlowRegex extends Error {}

/** For a search for an excuse. Where it cannot be made, as without git, there is none, and the finding stands. */
export async function orNoExcuse<T>(search: () => Promise<T> | T): Promise<T | undefined> {
  try {
    return await search();
  } catch (error) {
    if (error instanceof UserError) return undefined;
    throw error;
  }
}
