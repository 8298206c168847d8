import { type HostPlaces, SHARED_SKILLS } from "../host.ts";

export const PI: HostPlaces = {
  id: "pi",
  title: "pi",
  load: () => import("./host.ts"),
  folder: { usual: ".pi/agent", variable: "PI_CODING_AGENT_DIR" },
  variables: { markers: ["PI_CODING_AGENT"] },
  files: {
    hooks: { user: ["extensions/aegis.ts"], project: [".pi/extensions/aegis.ts"] },
    mcp: { user: ["mcp.json"], project: [".pi/mcp.json"] },
    skills: SHARED_SKILLS,
  },
  loads: { main: ["AGENTS.md", "CLAUDE.md"], takesFirst: true },
};
