// Claude Code's hook format, which Codex shares and other hosts imitate.
import { fieldsOf } from "../system/shape.ts";
import type { Action, Decision, EventName, HookAnswer, HostEvent, Wire } from "./event.ts";
import { eventOf, type Fields, jsonReply, listOf, textOf } from "./fields.ts";
import { type CommandHooks, HOOK_TIMEOUT, type HookPoint, SAMPLE_SESSION } from "./host.ts";

const NAMES: Record<EventName, string> = {
  "pre-tool": "PreToolUse",
  "post-tool": "PostToolUse",
  "prompt": "UserPromptSubmit",
  "session-start": "SessionStart",
  "subagent-start": "SubagentStart",
  "stop": "Stop",
};

/** Not `stop`: context there makes Claude Code continue the turn. */
export const CONTEXT_EVENTS: EventName[] = ["pre-tool", "post-tool", "prompt", "session-start", "subagent-start"];

export function decodeEvent(name: EventName, payload: Fields, action: Action): HostEvent | undefined {
  return eventOf({
    name,
    hookName: textOf(payload.hook_event_name),
    session: payload.session_id,
    cwd: payload.cwd,
    agent: textOf(payload.agent_id),
    transcript: textOf(payload.transcript_path),
    tool: textOf(payload.tool_name),
    callId: textOf(payload.tool_use_id),
    action,
    result: payload.tool_response ?? payload.error,
    prompt: textOf(payload.prompt),
    isTaskNotice: textOf(payload.prompt)?.trimStart().startsWith("<task-notification>") || undefined,
    isCompaction: payload.source === "compact",
    isContinued: payload.stop_hook_active === true,
    hasTasks: listOf(payload.background_tasks).length > 0 || undefined,
  });
}

export function replyFields({ verdict, text }: Decision): Fields {
  if (verdict === "continue") return { decision: "block", reason: text };
  return verdict === "pass"
    ? { additionalContext: text }
    : { permissionDecision: verdict, permissionDecisionReason: text };
}

/** A reply under another event's name is dropped, as `PostToolUse` is for `PostToolUseFailure`. */
export function wrapped({ name, hookName }: HostEvent, fields: Fields): Fields {
  return { hookSpecificOutput: { hookEventName: hookName ?? NAMES[name], ...fields } };
}

/** `systemMessage` is for the person, and valid on every event. */
export function replyWith(decision: Decision, body: Fields): HookAnswer {
  const { verdict, text, notice } = decision;
  if (!notice) return jsonReply(decision, body);
  return { exitCode: 0, stdout: JSON.stringify({ ...verdict === "pass" && !text ? {} : body, systemMessage: notice }) };
}

/** No key besides these: one that Codex does not know makes it run the tool. */
export const encode: Wire["encode"] = (event, decision) => {
  const fields = replyFields(decision);
  return replyWith(decision, decision.verdict === "continue" ? fields : wrapped(event, fields));
};

export function point(event: EventName, matcher?: string): HookPoint {
  return { event, on: NAMES[event], matcher };
}

export const TURN_POINTS = (["session-start", "prompt", "subagent-start", "stop"] as const).map((event) =>
  point(event)
);

/** One shell line and never `args`, which Codex and Copilot ignore. */
export const group: CommandHooks["item"] = ({ matcher }, { sh }) => ({
  matcher,
  hooks: [{ type: "command", command: sh, timeout: HOOK_TIMEOUT }],
});

/** What a reply from anybody's hook decides. The wrapped form counts only with its event's name. */
export function decisionIn(reply: Fields): unknown {
  const { hookEventName, permissionDecision } = fieldsOf(reply.hookSpecificOutput);
  if (hookEventName && permissionDecision) return permissionDecision;
  return reply.decision === "block" || reply.continue === false ? "deny" : undefined;
}

export function sampleCall(cwd: string, tool_name: string, tool_input: Fields): Fields {
  return { session_id: SAMPLE_SESSION, cwd, hook_event_name: NAMES["pre-tool"], tool_name, tool_input };
}
