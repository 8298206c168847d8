import type { HostPlaces } from "../host.ts";

/** It was renamed Devin. */
const RULES = [".windsurf/rules/**.md", ".devin/rules/**.md"];

export const WINDSURF: HostPlaces = {
  id: "windsurf",
  title: "Windsurf",
  load: () => import("./host.ts"),
  folder: { usual: ".codeium/windsurf" },
  files: {
    hooks: { user: ["hooks.json"], project: [".windsurf/hooks.json"] },
    mcp: { user: ["mcp_config.json"], project: [] },
    instructions: [{ format: "windsurf", main: [".windsurfrules"], scoped: RULES }],
    skills: ".windsurf/skills",
  },
  loads: {
    main: ["AGENTS.md", ".windsurfrules"],
    scoped: RULES.map((place) => ({ place, format: "windsurf" })),
    on: ["read"],
  },
  readLimit: { places: RULES, size: 12_000, unit: "characters" },
};
