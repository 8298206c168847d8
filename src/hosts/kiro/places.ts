import type { HostPlaces } from "../host.ts";

export const KIRO: HostPlaces = {
  id: "kiro",
  aliases: ["kiro-ide", "kiro-cli"],
  title: "Kiro",
  load: () => import("./host.ts"),
  folder: { usual: ".kiro" },
  files: {
    hooks: { user: ["hooks/*.json"], project: [".kiro/hooks/*.json"] },
    mcp: { user: ["settings/mcp.json"], project: [".kiro/settings/mcp.json"] },
    instructions: [{ format: "kiro", scoped: [".kiro/steering/**.md"] }],
    skills: ".kiro/skills",
  },
  loads: { main: ["AGENTS.md"], scoped: [{ place: ".kiro/steering/**.md", format: "kiro" }], on: ["read"] },
};
