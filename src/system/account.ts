// The account that runs this process, as the system's own list has it. Variables are anybody's to set or unset.
import { attempt } from "./errors.ts";
import { readText } from "./files.ts";

/** Undefined on Windows, on macOS and under a directory service, which keep their accounts elsewhere. */
export function listedAccount(): { name?: string; home?: string } | undefined {
  const rows = attempt(() => readText("/etc/passwd"))?.split("\n").map((row) => row.split(":"));
  const fields = rows?.find(([, , uid]) => uid === String(Deno.uid()));
  return fields && { name: fields[0], home: fields[5] };
}

/** What a shell makes of `~` without HOME. Where that is not known, it is still somebody's home. */
export function accountHome(): string {
  return listedAccount()?.home || "/home/user";
}
