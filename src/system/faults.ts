// What went wrong during one request. A step that fails is noted here, and the others go on.

export interface Lapse {
  /** What was lost, to follow the word "Aegis", as in "did not check this". */
  cost: string;
  error: unknown;
  /** It is the same for every call, so the agent need not hear of it each time. */
  isStanding?: boolean;
}

export const UNCHECKED = "did not check this";
export const IN_PART = "did not check all of this";

export class Faults {
  readonly lapses: Lapse[] = [];
  /** Lines for the person, about trouble that the agent hears of in another way. */
  readonly remarks: string[] = [];

  /** Undefined where `step` fails. */
  async spare<T>(cost: string, step: () => Promise<T> | T, { isStanding = false } = {}): Promise<T | undefined> {
    try {
      return await step();
    } catch (error) {
      this.lapses.push({ cost, error, isStanding });
      return undefined;
    }
  }
}
