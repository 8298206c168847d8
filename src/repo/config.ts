// `.aegis/config.json`, as loaded.

export const MAX_CONFIG_CHARACTERS = 64 * 1024;

/** From the weakest. */
export const LEVELS = ["off", "warning", "error"] as const;

export type Level = typeof LEVELS[number];

export interface Config {
  /** Levels of built-in checks, by id. */
  checks: Record<string, Level>;
  /** Levels for some paths only. Of those that hold for a path and name a check or its group, the last one counts. */
  overrides?: { paths: string[]; checks: Record<string, Level> }[];
  /** Everything reports, and nothing blocks. */
  observe: boolean;
  /** A change that touches only `.aegis/` may weaken rules with an `Aegis-Weaken` trailer, where no signer is listed. */
  weakenByTrailer: boolean;
  /** The oldest Aegis that knows all that the rules and settings use. */
  requires: string;
  /** What one scan may deliver. Without a count, only the tokens limit it. */
  jit: { maxTokens: number; maxRules?: number; maxMandatory?: number; scanWindowSeconds: number };
  /** How a rule's evidence fades, and the weight below which a trap counts as unused. */
  expiry: { halfLifeSessions: number; epsilon: number };
}

export const DEFAULT_CONFIG: Config = {
  checks: {},
  observe: false,
  weakenByTrailer: false,
  requires: "0",
  jit: { maxTokens: 2000, scanWindowSeconds: 3600 },
  expiry: { halfLifeSessions: 30, epsilon: 0.01 },
};
