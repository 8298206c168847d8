import { fieldsOf } from "../../system/shape.ts";
import {
  CONTEXT_EVENTS,
  decisionIn,
  decodeEvent,
  encode,
  group,
  point,
  replyWith,
  sampleCall,
  TURN_POINTS,
  wrapped,
} from "../claude_format.ts";
import type { Action, Wire } from "../event.ts";
import { type Fields, NATIVE_DIALECT, OTHER, patching, running, textOf } from "../fields.ts";
import type { HostDetails } from "../host.ts";

/** Codex reports no exit code. A patch in a shell heredoc needs no digging out: it fires `apply_patch` too. */
function actionOf({ tool_name: tool, tool_input: input }: Fields): Action {
  const { command } = fieldsOf(input);
  if (tool === "apply_patch") return patching(command);
  return tool === "Bash" ? running(command, undefined, NATIVE_DIALECT) : OTHER;
}

export const wire: Wire = {
  host: "codex-cli",
  carriesContext: CONTEXT_EVENTS,
  maxContextBytes: 9_500,
  // On `ask`, Codex runs the tool.
  canAsk: false,
  showsNotice: () => true,
  decode: (name, payload) => decodeEvent(name, payload, actionOf(payload)),
  canReplaceResult: () => true,
  encode(event, decision) {
    const { text, result } = decision;
    if (result === undefined) return encode(event, decision);
    // After a tool a block undoes nothing: its reason stands in for the result.
    const reason = textOf(result) ?? JSON.stringify(result);
    return replyWith(decision, { decision: "block", reason, ...wrapped(event, { additionalContext: text }) });
  },
};

const APPROVE_HOOKS = "Start codex, type /hooks, and approve Aegis's.";
const APPROVE_PROJECT = "Start codex here, and answer its question about this folder.";

export const details: HostDetails = {
  isTried: true,
  hidesExitCodes: true,
  programs: ["codex"],
  mcp: { key: "mcp_servers", mergesEntries: true },
  hooks: {
    kind: "commands",
    key: "hooks",
    item: group,
    // Any change to one of these voids the trust that users gave it, so more tools get entries of their own.
    points: [
      point("pre-tool", "Bash|apply_patch"),
      point("post-tool", "^(Bash|mcp__aegis__.*)$"),
      ...TURN_POINTS,
      point("pre-tool", "^mcp__"),
      point("post-tool", "^(apply_patch$|mcp__)"),
    ],
    onlyKeys: ["hooks", "description"],
    isClaudeFormat: true,
    events: { own: [], andClaudes: true },
    shellEvents: { PreToolUse: "Bash" },
    decisionIn: (reply) => decisionIn(reply) === "deny" ? "deny" : undefined,
    needsReason: true,
  },
  hookSwitch: { keys: ["features.hooks", "features.codex_hooks"], off: false },
  trust: {
    record: "config.toml",
    load: () => import("./trust.ts"),
    screen: "/hooks",
    approveHooks: APPROVE_HOOKS,
    approveProject: APPROVE_PROJECT,
    isByPosition: true,
  },
  advice: [{
    severity: "warning",
    message: "Codex skips new or changed hooks, without a word, until you trust them",
    help: `${APPROVE_HOOKS} \`aegis doctor\` shows whether they are trusted.`,
  }, {
    severity: "warning",
    scope: "project",
    message: "Codex reads .codex/ only in a project that you trust",
    help: APPROVE_PROJECT,
  }],
  samples: {
    edit: ({ cwd, path, before, after }) =>
      sampleCall(cwd, "apply_patch", {
        command: `*** Begin Patch\n*** Update File: ${path}\n@@\n-${before}\n+${after}\n*** End Patch`,
      }),
    command: ({ cwd, command }) => sampleCall(cwd, "Bash", { command }),
  },
};
