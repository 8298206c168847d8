import type { HostPlaces } from "../host.ts";
import { wire } from "./wire.ts";

const SETTINGS = ".claude/settings.json";
const LOCAL_SETTINGS = ".claude/settings.local.json";
const INSTRUCTIONS = ["CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md"];
const RULES = ".claude/rules/**.md";

/** The places in a plugin's folder. Other programs have files of these names too, so only the manifest tells. */
export const PLUGIN = {
  folder: ".claude-plugin",
  manifest: ".claude-plugin/plugin.json",
  /** In a folder of several plugins. */
  marketplace: ".claude-plugin/marketplace.json",
  hooks: "hooks/hooks.json",
  servers: ".mcp.json",
  subagents: "agents/*.md",
  commands: "commands/*.md",
  /** Holds the plugin's folder, for its hooks. */
  variable: "CLAUDE_PLUGIN_ROOT",
};

export const CLAUDE_CODE: HostPlaces = {
  id: "claude-code",
  aliases: ["claude", "claude-desktop-code"],
  title: "Claude Code",
  load: async () => ({ wire, details: (await import("./host.ts")).details }),
  folder: { usual: ".claude", variable: "CLAUDE_CONFIG_DIR" },
  // Not CLAUDECODE, which editors also set in a person's terminal.
  variables: { session: "CLAUDE_CODE_SESSION_ID", project: ["CLAUDE_PROJECT_DIR"] },
  files: {
    hooks: { user: ["settings.json"], project: [SETTINGS, LOCAL_SETTINGS] },
    mcp: { user: ["~/.claude.json"], project: [".mcp.json"] },
    switches: { user: ["settings.json"], project: [LOCAL_SETTINGS, SETTINGS] },
    permissions: [SETTINGS, LOCAL_SETTINGS],
    instructions: [{ format: "claude", main: INSTRUCTIONS, scoped: [RULES] }],
    skills: ".claude/skills",
    subagents: [".claude/agents/**.md"],
    commands: [".claude/commands/**.md"],
  },
  loads: {
    main: [...INSTRUCTIONS, "AGENTS.md"],
    scoped: [{ place: RULES, format: "claude" }],
    followsImports: true,
    on: ["read", "edit"],
    onCommand: /^(cat( -n)?|(head|tail)( -n)?( -?\d+)?|sed -n '?[\d,]+p'?) [^\s|;&<>]+$/,
  },
  agentsMd: { replacedBy: INSTRUCTIONS, canImport: true },
};
