import { type HostPlaces, SHARED_SKILLS } from "../host.ts";

const INSTRUCTIONS = ".github/copilot-instructions.md";
const RULES = ".github/instructions/**.instructions.md";

export const COPILOT: HostPlaces = {
  id: "copilot",
  aliases: ["copilot-cli"],
  title: "Copilot CLI",
  load: () => import("./host.ts"),
  folder: { usual: ".copilot", variable: "COPILOT_HOME" },
  variables: {
    markers: ["COPILOT_CLI", "COPILOT_AGENT_SESSION_ID"],
    project: ["COPILOT_PROJECT_DIR", "CLAUDE_PROJECT_DIR"],
  },
  files: {
    hooks: { user: ["hooks/*.json"], project: [".github/hooks/*.json"] },
    mcp: { user: ["mcp-config.json"], project: [".mcp.json"] },
    switches: {
      user: ["settings.json", "config.json"],
      project: [".github/copilot/settings.local.json", ".github/copilot/settings.json"],
    },
    instructions: [{ format: "copilot", main: [INSTRUCTIONS], scoped: [RULES] }],
    skills: SHARED_SKILLS,
  },
  loads: {
    main: [INSTRUCTIONS, "AGENTS.md", "CLAUDE.md", ".claude/CLAUDE.md", "GEMINI.md"],
    scoped: [{ place: RULES, format: "copilot" }, { place: ".claude/rules/**.md", format: "claude" }],
    followsImports: true,
    on: ["read"],
  },
  // A time stamp is a weak sign, so any field that only another host sends overrules it.
  isOwnPayload: (payload) =>
    "timestamp" in payload && !["permission_mode", "prompt_id", "cursor_version"].some((field) => field in payload),
};
