import { decisionIn, group, point, sampleCall, TURN_POINTS } from "../claude_format.ts";
import { wordList } from "../fields.ts";
import type { HostDetails } from "../host.ts";

/** It adds more often, so only a near miss of one of these is ever reported. */
export const CLAUDE_TOOLS = wordList(`Agent AskUserQuestion Bash BashOutput Edit EnterPlanMode ExitPlanMode Glob Grep
  KillBash KillShell LS LSP Monitor MultiEdit NotebookEdit NotebookRead PowerShell Read Skill SlashCommand Task TaskCreate
  TaskGet TaskList TaskOutput TaskStop TaskUpdate TeamCreate TodoRead TodoWrite ToolSearch WebFetch WebSearch Write`);

/** Those that change nothing, and send nothing out. */
export const HARMLESS_TOOLS = wordList("Read Grep Glob LS NotebookRead TodoWrite TodoRead AskUserQuestion");

/** The events whose matcher selects a tool. */
export const TOOL_EVENTS = wordList("PreToolUse PostToolUse PostToolUseFailure PermissionRequest PermissionDenied");

export const UNBLOCKABLE_EVENTS = wordList(`SessionStart SessionEnd Notification SubagentStart PostCompact StopFailure
  InstructionsLoaded`);

export const CLAUDE_EVENTS = [
  ...TOOL_EVENTS,
  ...wordList(
    `PostToolBatch UserPromptSubmit UserPromptExpansion Stop SubagentStop PreCompact Elicitation ElicitationResult
    TeammateIdle TaskCreated TaskCompleted Setup CwdChanged FileChanged ConfigChange WorktreeCreate WorktreeRemove
    PreModelSwitch PostModelSwitch MessageDisplay DirectoryAdded`,
  ),
  ...UNBLOCKABLE_EVENTS,
];

/** Another server's tool may write any file. */
const WRITERS = "Bash|PowerShell|Monitor|Write|Edit|MultiEdit|NotebookEdit|mcp__.*";

/** Tools that change nothing of the user's. The others keep their permission prompt. */
const UNPROMPTED_TOOLS = ["aegis_scan", "aegis_check", "aegis_list_rules", "aegis_create_rule", "aegis_session"];

export const details: HostDetails = {
  isTried: true,
  programs: ["claude"],
  mcp: { key: "mcpServers", defaults: { type: "stdio" } },
  hooks: {
    kind: "commands",
    key: "hooks",
    item: group,
    points: [
      point("pre-tool", `^(${WRITERS}|Read|Grep)$`),
      point("post-tool", `^(${WRITERS}|Read)$`),
      { event: "post-tool", on: "PostToolUseFailure", matcher: `^(${WRITERS})$` },
      ...TURN_POINTS,
    ],
    isClaudeFormat: true,
    events: { own: [], andClaudes: true },
    shellEvents: { PreToolUse: "Bash" },
    tools: CLAUDE_TOOLS,
    takesArgs: true,
    hasPosixShell: true,
    decisionIn,
  },
  hookSwitch: { keys: ["disableAllHooks"], off: true },
  unprompted: { key: ["permissions", "allow"], entries: UNPROMPTED_TOOLS.map((tool) => `mcp__aegis__${tool}`) },
  advice: [{
    severity: "note",
    scope: "project",
    message: "Claude Code skips a project's hooks when it starts in a subfolder",
    help: "Hooks at user scope run from any folder.",
  }],
  samples: {
    edit: ({ cwd, path, after }) => sampleCall(cwd, "Write", { file_path: path, content: after }),
    command: ({ cwd, command }) => sampleCall(cwd, "Bash", { command }),
  },
};
