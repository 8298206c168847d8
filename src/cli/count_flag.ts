import { UserError } from "../system/errors.ts";

/** The value of a flag that takes a whole number from 1 up. */
export function countIn(flag: string, text: string | undefined, most: number): number | undefined {
  if (text === undefined) return undefined;
  if (/^[1-9]\d*$/.test(text) && Number(text) <= most) return Number(text);
  throw new UserError(`--${flag} cannot be "${text}"`, { hint: `Give a whole number from 1 to ${most}.` });
}
