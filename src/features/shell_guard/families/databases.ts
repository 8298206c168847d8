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

const TEST_SETTING = /^((RAILS|RACK|APP|MIX|NODE|FLASK|ASPNETCORE|DOTNET)_ENV\w*|--env(ironment)?|-e)[= ]test(ing)?$/i;
const TEST_NAME = /[_-]test(\?.*)?$/;

function isForTests({ program, env, args }: Invocation): boolean {
  // These drop the database that they are given, whatever the environment or the user is called.
  if (/^(dropdb|mysqladmin|mariadb-admin)$/.test(program)) {
    const valued = `-h -U -u -P -S --host --port --user --username --maintenance-db${
      program === "dropdb" ? " -p" : ""
    }`;
    return TEST_NAME.test(new Options(args, { valued }).operands.at(-1)?.text ?? "");
  }
  const words = texts(args);
  const pairs = words.map((word, at) => `${word} ${words[at + 1]}`);
  if ([...words, env.get("DATABASE_URL") ?? ""].some((one) => TEST_NAME.test(one))) return true;
  return [...[...env].map((pair) => pair.join("=")), ...words, ...pairs].some((one) => TEST_SETTING.test(one));
}

export function judgeDatabases(invocation: Invocation): Finding | undefined {
  if (isDryRun(invocation)) return undefined;
  const about = statementIn(invocation);
  if (about) return guardFinding("sql-destructive", about);
  return isListed(DATABASE_WIPES, invocation) && !isForTests(invocation) ? guardFinding("database-wipe") : undefined;
}
