// Statements and framework commands that wipe a database.
import { type Invocation, texts } from "../../../parse/shell/invocation.ts";
import { Options } from "../../../parse/shell/options.ts";
import type { Finding } from "../../../repo/finding.ts";
import { DATABASE_WIPES } from "../command_tables.ts";
import { DATABASE_CLIENTS } from "../families.ts";
import { guardFinding } from "../guards.ts";
import { isDryRun } from "../line.ts";
import { isListed } from "./rows.ts";

const SQL_DATA = String.raw`--.*|/\*[^]*?(?:\*/|(?![^]))|"[^"]*"?|\x60[^\x60]*\x60?|^[ \t]*[\\.#].*`;
const ESCAPING_STRING = String.raw`'(?:\\.|[^'\\])*'?`;
const DOLLAR_STRING = String.raw`(?<!\bDO\s{1,9})(\$\w*\$)[^]*?(?:\1|(?![^]))`;
/** In MySQL `#` starts a comment and a backslash escapes a quote. Elsewhere it does so only in `E'...'`. */
const MYSQL_DATA = new RegExp(`${SQL_DATA}|#.*|${ESCAPING_STRING}`, "gim");
const STANDARD_DATA = new RegExp(String.raw`${SQL_DATA}|(?<=\bE)${ESCAPING_STRING}|'[^']*'?|${DOLLAR_STRING}`, "gim");
const SCRIPT_DATA = /\/\/.*|\/\*[^]*?(?:\*\/|$)|'(?:\\.|[^'\\])*'?|"(?:\\.|[^"\\])*"?/g;
/** What may stand before a statement that is still carried out. */
const LEAD = /^(DO \$\w*\$ ?)?(BEGIN )?(EXPLAIN (ANALY[SZ]E( VERBOSE)? |\([^)]*ANALY[SZ]E(?! (false|off))[^)]*\) ?))?/i;

function isDestructive(statement: string): boolean {
  if (/^(DROP (DATABASE|SCHEMA|TABLE|KEYSPACE)\b|TRUNCATE [^(])/i.test(statement)) return true;
  const start = /^(DELETE|WITH) /i.test(statement) ? statement.search(/\bDELETE (\w+ )?FROM\b/i) : -1;
  return start >= 0 && !hasOwnWhere(statement.slice(start));
}

/** A subquery's `WHERE` does not count, nor one after the bracket that ends the clause. */
function hasOwnWhere(clause: string): boolean {
  let depth = 0;
  for (const [token] of clause.matchAll(/[()]|\bWHERE\b/gi)) {
    if (token === "(") depth++;
    else if (token === ")" && --depth < 0) return false;
    else if (token !== ")" && depth === 0) return true;
  }
  return false;
}

function destructiveSql(text: string, program: string): string | undefined {
  const code = text.replace(
    /^(my|maria|clickhouse)/.test(program) ? MYSQL_DATA : STANDARD_DATA,
    (data) => /^['"`$]/.test(data) ? " _ " : " ",
  );
  return code.split(/;|^GO$/im).map((one) => one.replace(/\s+/g, " ").trim().replace(LEAD, "")).find(isDestructive);
}

/** Any argument may be the statement: one that is a name or an option matches nothing. */
function givenTexts({ program, args, stdin }: Invocation): string[] {
  const has = (pattern: RegExp) => args.some(({ text }) => pattern.test(text));
  // Once psql has a command, its input is only data for `COPY`.
  const readsInput = program !== "psql" || !has(/^(-c|--command(=.*)?)$/) || has(/^(-f|--file)/);
  return [
    ...texts(args).map((text) => text.replace(/^(--[\w-]+=|-[A-Za-z]*?[ceQq](?=[A-Za-z]+ ))/, "")),
    ...args.flatMap(({ printed }) => printed ?? []),
    readsInput ? stdin?.text ?? "" : "",
  ];
}

function isInMemory({ program, args }: Invocation): boolean {
  if (!/^(sqlite3?|duckdb)$/.test(program)) return false;
  const [file] = new Options(args, { valued: "-cmd -c -s -init -separator -nullvalue", hasNoBundles: true }).operands;
  return !file || /:memory:|mode=memory|^$/.test(file.text);
}

function statementIn(invocation: Invocation): string | undefined {
  const { program, args, stdin } = invocation;
  if (program.startsWith("mongo")) {
    return givenTexts(invocation).find((text) => /\.\s*dropDatabase\s*\(/.test(text.replace(SCRIPT_DATA, " ")));
  }
  if (program.endsWith("-cli")) {
    const valued = "-h -p -a -n -u -s -r -i -t -d --cluster --user --pass --cacert --cert --key --pattern --eval --sni";
    const options = new Options(args, { valued, isOrdered: true });
    const command = options.operands[options.value("--cluster")?.text === "call" ? 1 : 0];
    return (command?.text ?? stdin?.text)?.split("\n").find((line) => /^flush(all|db)\b/i.test(line.trim()));
  }
  const isClient = DATABASE_CLIENTS.test(program) || /^(db|dbconsole|dbshell)$/.test(args[0]?.text ?? "");
  return isClient && !isInMemory(invocation)
    ? givenTexts(invocation).map((text) => destructiveSql(text, program)).find(Boolean)
    : undefined;
}

/** The variable by which a tool chooses its database. Prisma, for one, reads none of them. */
const ENVIRONMENT_NAMES: [programs: RegExp, variable: RegExp][] = [
  [/^(rails|rake)$/, /^(RAILS|RACK)_ENV$/],
  [/^(artisan|sail|console|symfony)$/, /^APP_ENV$/],
  [/^mix$/, /^MIX_ENV$/],
  [/^(sequelize(-cli)?|knex|ace)$/, /^NODE_ENV$/],
  [/^dotnet(-ef)?$/, /^(ASPNETCORE|DOTNET)_ENVIRONMENT$/],
];
const TEST_OPTION = /^(--env(ironment)?|-e)=test(ing)?$|\.env\.test(ing)?(\.local)?$/i;
const TEST_NAME = /[_-]test(\?.*)?$/;

/** Each option with the word that may be its value, as `--name=value`. */
function optionsOf({ args, wrapper }: Invocation): string[] {
  const words = texts(args);
  const own = words.flatMap((word, at) => word.startsWith("-") ? [word, `${word}=${words[at + 1]}`] : []);
  return wrapper && /^(dotenvx?|env-cmd)$/.test(wrapper.program) ? [...own, ...optionsOf(wrapper)] : own;
}

function isForTests(invocation: Invocation): boolean {
  const { program, env, args } = invocation;
  // These drop the database that they are given, whatever the environment or the user is called.
  if (/^(dropdb|mysqladmin|mariadb-admin)$/.test(program)) {
    const valued = `-h -U -u -P -S --host --port --user --username --maintenance-db${
      program === "dropdb" ? " -p" : ""
    }`;
    return TEST_NAME.test(new Options(args, { valued }).operands.at(-1)?.text ?? "");
  }
  const options = optionsOf(invocation);
  // Rake takes variables as arguments too.
  const settings = [...env, ...texts(args).map((word) => word.split("="))];
  const [, variable] = ENVIRONMENT_NAMES.find(([programs]) => programs.test(program)) ?? [];
  return [...options, env.get("DATABASE_URL") ?? ""].some((one) => TEST_NAME.test(one)) ||
    options.some((one) => TEST_OPTION.test(one)) ||
    settings.some(([name = "", value = ""]) => variable?.test(name) && /^test(ing)?$/i.test(value));
}

export function judgeDatabases(invocation: Invocation): Finding | undefined {
  if (isDryRun(invocation)) return undefined;
  const about = statementIn(invocation);
  if (about) return guardFinding("sql-destructive", about);
  return isListed(DATABASE_WIPES, invocation) && !isForTests(invocation) ? guardFinding("database-wipe") : undefined;
}
