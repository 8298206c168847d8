// What a host's hook says and what Aegis answers, in no host's own words.
import type { Environment } from "../system/environment.ts";

export const EVENT_NAMES = ["pre-tool", "post-tool", "prompt", "session-start", "subagent-start", "stop"] as const;

export type EventName = typeof EVENT_NAMES[number];

export interface Replacement {
  old: string;
  new: string;
  all?: boolean;
}

/** Paths are as the host gave them: absolute, or relative to the event's `cwd`. */
export type Edit =
  | { kind: "write"; path: string; content: string }
  | { kind: "replace"; path: string; replacements: Replacement[] }
  | { kind: "delete"; path: string }
  /** Without `source`, the cell is being deleted. Without `cellId` it is new. */
  | { kind: "cell"; path: string; cellId?: string; source?: string; isCode?: boolean }
  /** The text from `*** Begin Patch` to `*** End Patch`. */
  | { kind: "patch"; text: string };

export type Action =
  /** `search` is one that shows the lines that it finds. */
  | { kind: "read"; paths: string[]; search?: { path?: string; glob?: string } }
  | { kind: "edit"; edits: Edit[] }
  /** `exitCode` is known only after it ran, and on some hosts not even then. `isBackground`: the host leaves it running. */
  | { kind: "shell"; command: string; dialect: "bash" | "powershell"; exitCode?: number; isBackground?: true }
  /** `isUnreadable` is a tool that edits or runs, whose arguments are not as its host documents them. */
  | { kind: "other"; isUnreadable?: boolean };

export interface HostEvent {
  name: EventName;
  /** The host's own name for the event, which some replies must repeat. */
  hookName?: string;
  session: string;
  /** The id that `--host` gave, for the ledger. */
  host?: string;
  /** Set for a subagent, which has a context of its own. */
  agent?: string;
  /** The host may have given this subagent none of its instruction files. */
  lacksInstructions?: boolean;
  /** The file in which the host logs the session. */
  transcript?: string;
  /** Absolute. */
  cwd: string;
  /** For tool events: the host's name for the tool, and what it does. */
  tool?: string;
  action?: Action;
  /** The same before and after one call, on a host that numbers them. */
  callId?: string;
  /** For `post-tool`: the tool's output in the host's own shape, unread until a guard asks `textsIn` for it. */
  result?: unknown;
  /** For `session-start`: the session goes on, with its context compacted. */
  isCompaction?: boolean;
  /** For `prompt`. */
  prompt?: string;
  /** For `prompt`: it is the host's word that a background task has ended, and no person's. */
  isTaskNotice?: boolean;
  /** For `stop`: this turn goes on because a hook said so. */
  isContinued?: boolean;
  /** At a stop: the host says that something is still running in the background. */
  hasTasks?: boolean;
}

export interface Decision {
  /** `continue` keeps a turn from stopping. A pass is never an approval: the host's own prompts still apply. */
  verdict: "pass" | "deny" | "ask" | "continue";
  /** For the model: the reason or, on a pass, context. A pass without it prints nothing. */
  text?: string;
  /** For the person, on a host that can show it. The model does not read it. */
  notice?: string;
  /** What the model gets instead of the event's `result`, in the same shape. It always comes with `text`. */
  result?: unknown;
}

export interface HookAnswer {
  stdout?: string;
  stderr?: string;
  exitCode: number;
}

/** One host's hook protocol. */
export interface Wire {
  /** Its id. That may not be the one that `--host` gave, since other hosts run Claude Code's hook files too. */
  host: string;
  /** Undefined when the payload is not this host's. */
  decode(name: EventName, payload: Record<string, unknown>, env: Environment): HostEvent | undefined;
  encode(event: HostEvent, decision: Decision): HookAnswer;
  /** The events on which a pass can carry text to the model. */
  carriesContext: readonly EventName[];
  /** A session's start is announced only after its first prompt. */
  startsAfterPrompt?: boolean;
  /** Longer context is cut by the host. */
  maxContextBytes: number;
  /** Whether `ask` reaches a person. Where it would not, Aegis denies. */
  canAsk: boolean;
  /** Whether the person would see this decision's `notice`. */
  showsNotice(event: HostEvent, decision: Decision): boolean;
  /** Whether a decision can replace this result before the model reads it. */
  canReplaceResult?(event: HostEvent): boolean;
}
