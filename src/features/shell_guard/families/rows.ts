// Matches an invocation against a table of `command_tables.ts`.
import { type Invocation, texts } from "../../../parse/shell/invocation.ts";
import { Options } from "../../../parse/shell/options.ts";
import { type CommandRow, isIn } from "../command_tables.ts";
import { isDryRun } from "../line.ts";

const MAX_OPERANDS = 50;
/** Their long options have one dash. */
const NO_BUNDLES = /^(terraform|tofu|terragrunt|migrate|goose|flyway)$/;

function matchesRow({ program, args }: Invocation, [, operands, conditions = {}]: CommandRow): boolean {
  const { valued, needs, unless = "", value } = conditions;
  const options = new Options(args, { valued, hasNoBundles: NO_BUNDLES.test(program) });
  const words = texts(options.operands.slice(0, MAX_OPERANDS)).map((word) => word.replace(/\s/g, "_"));
  if (words[0] === "help" || words.at(-1) === "help" || options.has("-help", ...unless.split(" "))) return false;
  // To a database's client, `-h` names the host.
  if (options.has("-h") && !/^(dropdb|mysqladmin|mariadb-admin|gh)$/.test(program)) return false;
  if (value && !new RegExp(`^(${value[1]})`, "i").test(options.value(...value[0].split(" "))?.text ?? "")) return false;
  const isOn = (name: string) => options.has(name) && options.value(name)?.text !== "false";
  const pattern = new RegExp(`(?<!\\S)(?:${operands})(?!\\S)`, /^(kubectl|oc|diskutil)$/.test(program) ? "i" : "");
  return pattern.test(words.join(" ")) && (!needs || needs.split(" ").some(isOn));
}

/** Help and dry runs match no row. */
export function isListed(table: CommandRow[], invocation: Invocation): boolean {
  return !isDryRun(invocation) && table.some((row) => isIn([row])(invocation) && matchesRow(invocation, row));
}
