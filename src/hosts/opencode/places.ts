import { type HostPlaces, SHARED_SKILLS } from "../host.ts";

const CONFIG_FILES = ["opencode.json", "opencode.jsonc"];

export const OPENCODE: HostPlaces = {
  id: "opencode",
  title: "opencode",
  load: () => import("./host.ts"),
  folder: { usual: ".config/opencode", variable: "XDG_CONFIG_HOME", inVariable: "opencode" },
  variables: { markers: ["OPENCODE"] },
  files: {
    hooks: { user: ["plugins/aegis.js"], project: [".opencode/plugins/aegis.js"] },
    mcp: { user: CONFIG_FILES, project: CONFIG_FILES },
    permissions: CONFIG_FILES,
    skills: SHARED_SKILLS,
  },
  loads: { main: ["AGENTS.md", "CLAUDE.md"], takesFirst: true, on: ["read"] },
};
