import type { HostPlaces } from "../host.ts";

export const CURSOR: HostPlaces = {
  id: "cursor",
  aliases: ["cursor-ide", "cursor-cli"],
  title: "Cursor",
  load: () => import("./host.ts"),
  folder: { usual: ".cursor" },
  variables: { markers: ["CURSOR_AGENT"], project: ["CURSOR_PROJECT_DIR", "CLAUDE_PROJECT_DIR"] },
  files: {
    hooks: { user: ["hooks.json"], project: [".cursor/hooks.json"] },
    mcp: { user: ["mcp.json"], project: [".cursor/mcp.json"] },
    permissions: [".cursor/cli.json"],
    instructions: [{
      format: "cursor",
      main: [".cursorrules"],
      scoped: [".cursor/rules/**.mdc", ".cursor/rules/**.md", ".cursor/rules.mdc"],
    }],
    skills: ".claude/skills",
  },
  loads: {
    main: ["AGENTS.md", "CLAUDE.md"],
    scoped: [{ place: ".cursor/rules/**.mdc", format: "cursor" }],
    on: ["read"],
  },
  isOwnPayload: (payload) => "cursor_version" in payload,
};
