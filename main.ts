import { run } from "./src/cli/run.ts";

// A promise that never settles would end the process with 0, which a caller takes for a pass.
addEventListener("beforeunload", () => {
  throw new Error("Aegis ended without an answer. This is a bug in it.");
});

// No top-level await: lazy chunks import this bundle's shared code while the command runs.
run(Deno.args).then(Deno.exit);
