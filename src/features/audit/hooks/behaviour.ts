// What a hook's text shows that it expects of its host, and will not get.
import { UNBLOCKABLE_EVENTS } from "../../../hosts/claude_code/host.ts";
import { PLUGIN } from "../../../hosts/claude_code/places.ts";
import { projectVariables } from "../../../hosts/hosts.ts";
import type { Tree } from "../../../repo/tree.ts";
import { fieldsOf } from "../../../system/shape.ts";
import type { Flaw, FlawKind } from "../detector.ts";
import { quotedList } from "../settings_file.ts";
import { commandLine, type Hook, matcherSelects } from "./declared.ts";
import { scriptsOf } from "./scripts.ts";

const NEVER_SUPPLIED: FlawKind = { id: "hook_input_not_supplied", category: "truthfulness", points: 15, breaks: true };
const CANNOT_BLOCK: FlawKind = { id: "ineffective_block", category: "structure", points: 15 };
const MODEL_CALL: FlawKind = { id: "model_call_per_edit", category: "structure", points: 5 };

/** Tutorials spread these. Hosts send all of it on stdin. */
const MYTH = "(?:CLAUDE_)?TOOL_(?:INPUT\\w*|OUTPUT|NAME|RESULT|RESPONSE|ARGS|FILE_PATH)|" +
  "CLAUDE_(?:FILE_PATHS?|FILE|EVENT_TYPE|COMMAND|BASH_COMMAND|USER_PROMPT|NOTIFICATION)";
const VARIABLE = new RegExp(
  `(?:\\$\\{?|process\\.env\\.|(?:environ\\.get\\(|environ\\[|getenv\\()["'])(${MYTH})\\b`,
  "g",
);
const READS_STDIN = /stdin|\$\(\s*(?:cat|jq\b[^|<)]*)\s*[)|2]|\bread\s+-r|readFileSync\(0/;
const WRONG_FIELD = /\.(?:toolInput|toolName|toolArgs|tool_args|tool_input\.(?:filePath|cmd)|parameters\.\w+)\b/g;
const AFTER_ONLY = /\.tool_(?:response|output|result)\b/g;

const BLOCK_REPLY = /\bdecision\\?["']?\s*:\s*\\?["']block|permissionDecision\\?["']?\s*:\s*\\?["']deny/;
const exitsWith = (code: string) => new RegExp(`\\bexit(?:\\s+|\\()${code}\\b`);
const SAYS_BLOCKED = /\b(?:echo|printf|print|console\.error)\b.*\b(?:blocked|blocking|denied|refus\w+|not allowed)\b/i;
const MODEL =
  /(?:^|[\s;|&("'`])(?:claude\s+(?:-\S+\s+)*(?:-p|--print)|codex\s+exec|gemini\s+-p|ollama\s+run)\b|api\.(?:anthropic|openai)\.com|\.(?:messages|chat\.completions)\.create\(/;

type Fault = Pick<Flaw, "kind" | "message" | "help">;

/** The command line and the scripts that it starts, without comment lines. */
function codeRunBy(tree: Tree, hook: Hook): string {
  return [commandLine(hook), ...scriptsOf(hook).map(({ path }) => tree.read(path) ?? "")].join("\n")
    .split("\n").filter((line) => line.length < 4000 && !/^\s*(?:#|\/\/|\* )/.test(line)).join("\n");
}

function unsetVariables(hook: Hook, source: string): Fault[] {
  const isSet = (name: string) =>
    name in fieldsOf(hook.file.data.env) ||
    new RegExp(`\\b${name}=(?!"?\\$\\{?${name})|\\b(?:read|for)\\s.*(?<![$\\w{])${name}\\b`).test(source);
  const readIn = (text: string) => [...text.matchAll(VARIABLE)].map(([, name = ""]) => name).filter((n) => !isSet(n));
  // A script that also reads stdin has the variable only as a fallback.
  const names = readIn(READS_STDIN.test(source) ? "" : source);
  const { host, isPlugin } = hook.file;
  const supplied = [...host.variables?.project ?? [], ...isPlugin ? [PLUGIN.variable] : []];
  const isNeeded = (name: string) => new RegExp(`\\$\\{?${name}\\b(?!:?-)`).test(commandLine(hook));
  names.push(...[PLUGIN.variable, ...projectVariables()].filter((name) => !supplied.includes(name) && isNeeded(name)));
  if (names.length === 0) return [];
  return [{
    kind: NEVER_SUPPLIED,
    message: `reads ${quotedList(names)}, which ${host.id} does not set for it`,
    help: "Read the JSON on stdin, as in `jq -r .tool_input.file_path`. Its `cwd` says where the agent is.",
  }];
}

/** Only in jq filters, where a name is certainly a field of the input. */
function absentFields({ event }: Hook, source: string): Fault[] {
  const filters = [...source.matchAll(/\bjq\s+(?:-\w+\s+)*('[^']*'|"[^"]*"|\S+)/g)].map(([, filter]) => filter).join(
    " ",
  );
  const servesOthers = /\.tool_input\.(?:command|file_path)\b/.test(filters);
  const fields = [
    ...servesOthers ? [] : filters.match(WRONG_FIELD) ?? [],
    ...event === "PreToolUse" && !source.includes("hook_event_name") ? filters.match(AFTER_ONLY) ?? [] : [],
  ];
  if (!event.includes("ToolUse") || fields.length === 0) return [];
  return [{
    kind: NEVER_SUPPLIED,
    message: `reads ${quotedList(fields)}, which its input never has`,
    help: "Use `.tool_name`, `.tool_input.command` or `.tool_input.file_path`, and `.tool_response` after the tool.",
  }];
}

function idleBlocks(hook: Hook, source: string): Fault[] {
  const fault = (message: string, help: string) => [{ kind: CANNOT_BLOCK, message, help }];
  const exitsTwo = exitsWith("2").test(source);
  const replies = BLOCK_REPLY.test(source);
  const saysBlocked = SAYS_BLOCKED.test(source);
  // One script may serve several events. And on these, exit 2 is also the way to show the user a message.
  const isShared = /hook_event_name|PreToolUse/.test(source);
  const tries = replies || (exitsTwo && (saysBlocked || exitsWith("2").test(commandLine(hook))));
  if (UNBLOCKABLE_EVENTS.includes(hook.event) && tries && !isShared) {
    return fault("tries to block, which that event cannot", "Move the check to PreToolUse or UserPromptSubmit.");
  }
  if (hook.event !== "PreToolUse") return [];
  if (hook.handler.async === true && (exitsTwo || replies)) {
    return fault("tries to block, but is `async`, so nothing waits for it", "Remove `async`.");
  }
  const mayBlock = exitsTwo || replies || /permissionDecision|\bexit[ (]+["$a-zA-Z]/.test(source);
  if (mayBlock || !saysBlocked || !exitsWith("1").test(source)) return [];
  return fault("refuses with exit 1, after which the tool still runs", "Exit 2, with the reason on stderr.");
}

function modelCalls({ file, event, matcher, type, handler }: Hook, source: string): Fault[] {
  const onEdits = file.format.editEvents?.includes(event) ||
    (/^(?:pre|post)ToolUse$/i.test(event) &&
      ["Edit", "Write", "apply_patch"].some((tool) => matcherSelects(matcher, tool)));
  if (!onEdits || handler.if || !(type === "prompt" || type === "agent" || MODEL.test(source))) return [];
  const help = "Use a plain check here, and ask the model once, when the agent stops.";
  return [{ kind: MODEL_CALL, message: "calls a model on every edit", help }];
}

export function behaviourFlaws(tree: Tree, hook: Hook): Flaw[] {
  const { file: { format, path }, line, event } = hook;
  const judges = format.isClaudeFormat ? [unsetVariables, absentFields, idleBlocks] : [];
  const source = codeRunBy(tree, hook);
  const script = scriptsOf(hook)[0]?.path;
  const subject = script ? `The ${event} hook ${quotedList([script])}` : `A ${event} hook`;
  return [...judges, modelCalls].flatMap((judge) => judge(hook, source))
    .map((fault) => ({ ...fault, path, line, message: `${subject} ${fault.message}` }));
}
