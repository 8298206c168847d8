// The security rules that ship with Aegis. They are the same in every workspace, so no RuleSet holds them.
import { assetPath, IS_BUNDLED } from "../system/build.ts";
import type { Rule } from "./rule.ts";

export const PARSED_SECURITY_RULES = "rules/security.json";

let rules: Rule[] | undefined;

/** The build parses them, so that no check has to. */
export async function securityRules(): Promise<Rule[]> {
  return rules ??= IS_BUNDLED
    ? JSON.parse(Deno.readTextFileSync(assetPath(PARSED_SECURITY_RULES))) as Rule[]
    : (await import("./parse.ts")).parseSecurityRules().rules;
}
