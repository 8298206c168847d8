import { fieldsOf } from "../../system/shape.ts";
import { type HostPlaces, SHARED_SKILLS } from "../host.ts";

const CONFIG = { user: ["config.toml"], project: [".codex/config.toml"] };
const OVERRIDE = "AGENTS.override.md";

export const CODEX: HostPlaces = {
  id: "codex-cli",
  aliases: ["codex", "codex-ide", "codex-app", "chatgpt-desktop"],
  title: "Codex",
  load: () => import("./host.ts"),
  folder: { usual: ".codex", variable: "CODEX_HOME" },
  variables: { session: "CODEX_SESSION_ID" },
  files: {
    hooks: { user: ["hooks.json"], project: [".codex/hooks.json"] },
    mcp: CONFIG,
    switches: CONFIG,
    permissions: CONFIG.project,
    instructions: [{ format: "agents-md", main: [OVERRIDE] }],
    skills: SHARED_SKILLS,
  },
  loads: { main: [OVERRIDE, "AGENTS.md"], takesFirst: true },
  agentsMd: { replacedBy: [OVERRIDE] },
  readLimit: { places: ["AGENTS.md", OVERRIDE], size: 32 * 1024, unit: "bytes" },
  rootsInCall: (meta) => Object.keys(fieldsOf(fieldsOf(meta["x-codex-turn-metadata"]).workspaces)),
};
