import { hook, MAX_PAYLOAD_BYTES } from "../../app/hook/hook.ts";
import { EVENT_NAMES } from "../../hosts/event.ts";
import { UserError } from "../../system/errors.ts";
import { defineCommand, type Reply } from "../command.ts";

const SILENT_PASS: Reply = { json: undefined, text: () => "" };

export default defineCommand({
  summary: "Answer an agent host's hook (the host runs this)",
  details: `Reads the host's payload on stdin. EVENT is one of ${EVENT_NAMES.join(", ")}.\n` +
    "Hosts read some exit codes as a denial, so a fault exits 0 and is logged for `aegis doctor`.",
  operands: "EVENT",
  flags: { host: { type: "string", value: "HOST", help: "The host that calls" } },
  async run({ flags: { host }, operands: [word], env, terminal }) {
    const name = EVENT_NAMES.find((known) => known === word);
    if (!name || !host) {
      throw new UserError(name ? "Missing --host" : `Unknown event "${word}"`, {
        hint: "See `aegis hook run --help`.",
      });
    }
    const answer = await hook(env, { name, host, payload: terminal.readInput(MAX_PAYLOAD_BYTES) });
    if (answer.stderr) terminal.warn(answer.stderr);
    terminal.print(answer.stdout ?? "");
    return { ...SILENT_PASS, exitCode: answer.exitCode };
  },
  async onError({ message, hint }, env, terminal) {
    const { logFault } = await import("../../features/agent_loop/faults.ts");
    logFault(env, { host: "", event: "", kind: "usage", message });
    terminal.warn(`aegis: ${message}, so this was not checked. ${hint}`);
    return SILENT_PASS;
  },
});
