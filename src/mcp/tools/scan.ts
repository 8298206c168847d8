import * as z from "zod/mini";
import { inView } from "../../rules/scan/document.ts";
import { defineTool, FILES, READ_ONLY, VIEW } from "../tool.ts";

/** A server has one client, and the protocol gives it no session id. So the process is the session. */
const SESSION_ID = crypto.randomUUID();
const BEGAN = Date.now() - performance.now();

export default defineTool({
  name: "aegis_scan",
  title: "Get the rules for files",
  description: "Call before you edit or create files. Returns this project's rules for those files, the most " +
    "important first: follow `guidance`. The files need not exist yet.",
  input: z.strictObject({ files: FILES, view: VIEW }),
  annotations: READ_ONLY,
  alwaysLoad: true,
  files: ({ files }) => files,

  async run({ view }, { workspace, paths }) {
    const { scan } = await import("../../app/rules/scan.ts");
    const reader = { via: "mcp", sessionId: SESSION_ID, host: workspace.env.variable("AEGIS_CLIENT") } as const;
    return inView(await scan(workspace, { paths, reader, view, began: BEGAN }), view);
  },
});
