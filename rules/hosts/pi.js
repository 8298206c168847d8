export default function aegis(pi) {
  let isContinued = false;
  const payload = (event, ctx) => () => {
    notify = (line) => ctx.ui.notify(line, "warning");
    return { event, ctx: { cwd: ctx.cwd, sessionId: ctx.sessionManager.getSessionId() }, isContinued };
  };

  for (const type of ["session_start", "session_compact"]) {
    pi.on(type, async (_event, ctx) => void await askAegis("session-start", payload({ type }, ctx)));
  }

  pi.on("before_agent_start", async ({ prompt }, ctx) => {
    const { text } = await askAegis("prompt", payload({ prompt }, ctx));
    return text ? { message: { customType: "aegis", content: text, display: false } } : undefined;
  });

  pi.on("tool_call", async (event, ctx) => {
    if (!ALL_TOOLS && !/^(bash|write|edit)$/.test(event.toolName)) return undefined;
    const { verdict, text } = await askAegis("pre-tool", payload(event, ctx));
    if (verdict === "deny") return { block: true, reason: text };
    if (text) heldContext.set(event.toolCallId, text);
    return undefined;
  });

  pi.on("tool_result", async (event, ctx) => {
    const { text, result } = await contextAfter(event.toolCallId, /^(bash|read)$|aegis/.test(event.toolName), payload(event, ctx));
    return text ? { content: [...result ?? event.content ?? [], { type: "text", text }] } : undefined;
  });

  pi.on("agent_end", async ({ messages }, ctx) => {
    const wasCutShort = /aborted|error/.test(messages?.at(-1)?.stopReason ?? "");
    const { verdict, text } = wasCutShort ? {} : await askAegis("stop", payload({}, ctx));
    isContinued = verdict === "continue";
    try {
      if (isContinued) await pi.sendUserMessage(text, { deliverAs: "followUp" });
    } catch {
      isContinued = false; // the session has closed
    }
  });
}
