import { type HostPlaces, SHARED_SKILLS } from "../host.ts";

export const ANTIGRAVITY: HostPlaces = {
  id: "antigravity",
  aliases: ["antigravity-app", "antigravity-ide"],
  title: "Antigravity",
  load: () => import("./host.ts"),
  folder: { usual: ".gemini/config" },
  files: {
    hooks: { user: ["hooks.json"], project: [".agents/hooks.json"] },
    mcp: { user: ["mcp_config.json"], project: [".agents/mcp_config.json"] },
    // `.agent` is the earlier name. People also keep Cursor's rule files in both.
    instructions: [
      { format: "agents-md", main: ["GEMINI.md"] },
      { format: "windsurf", scoped: [".agents/rules/**.md", ".agent/rules/**.md"] },
      { format: "cursor", scoped: [".agents/rules/**.mdc", ".agent/rules/**.mdc"] },
    ],
    skills: SHARED_SKILLS,
  },
  loads: { main: ["AGENTS.md", "GEMINI.md"], scoped: [{ place: ".agents/rules/**.md", format: "windsurf" }] },
  readLimit: { places: ["AGENTS.md", "GEMINI.md"], size: 24_000, unit: "bytes", onlyWith: [".agents/rules", ".agent"] },
};
