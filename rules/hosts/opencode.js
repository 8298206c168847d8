export const Aegis = ({ client, directory }) => {
  notify = (message) => client.tui.showToast({ body: { message, variant: "warning", duration: 15_000 } });
  /** For a subagent's session, the session that a person started. */
  const roots = new Map();
  /** For each running turn, its agent and model. */
  const turns = new Map();
  const continued = new Set();
  const payload = (id, fields) => () => ({
    ...fields,
    cwd: directory,
    rootSessionID: roots.get(id),
    isContinued: continued.has(id),
  });

  async function stop(id, event) {
    const turn = turns.get(id);
    if (!turns.delete(id)) return;
    const { verdict, text } = await askAegis("stop", payload(id, event));
    if (verdict !== "continue") return void continued.delete(id);
    continued.add(id);
    await client.session.promptAsync({ path: { id }, body: { ...turn, parts: [{ type: "text", text }] } });
  }

  async function onEvent(event) {
    const { info, sessionID: id = info?.id } = event.properties ?? {};
    if (event.type === "session.created" && info?.parentID) roots.set(id, roots.get(info.parentID) ?? info.parentID);
    if (event.type === "session.created" || event.type === "session.compacted") {
      await askAegis(roots.has(id) ? "subagent-start" : "session-start", payload(id, event));
    }
    // A turn that failed, or that the user cut short, is not continued.
    if (event.type === "session.error") turns.delete(id);
    if (event.type === "session.idle") await stop(id, event);
  }

  return Promise.resolve({
    event: ({ event }) => onEvent(event).catch(() => {}), // the session may have closed

    async "chat.message"(input, output) {
      if (roots.has(input.sessionID)) return;
      turns.set(input.sessionID, { agent: output.message?.agent, model: output.message?.model });
      await askAegis("prompt", payload(input.sessionID, { input, output }));
    },

    async "tool.execute.before"(input, output) {
      if (!ALL_TOOLS && !/^(bash|write|edit|multiedit|patch|apply_patch)$/.test(input.tool)) return;
      const { verdict, text } = await askAegis("pre-tool", payload(input.sessionID, { input, output }));
      if (verdict === "deny") throw new Error(text);
      if (text) heldContext.set(input.callID, text);
    },

    async "tool.execute.after"(input, output) {
      const shown = ALL_TOOLS ? { output: output?.output, content: output?.content } : {};
      const fields = { input, output: { ...shown, metadata: { exit: output?.metadata?.exit } } };
      const { text, result } = await contextAfter(input.callID, /^(bash|read|aegis_.*)$/.test(input.tool), payload(input.sessionID, fields));
      if (!text || !output) return;
      const { content } = output;
      if (Array.isArray(content)) content.splice(0, content.length, ...result ?? content, { type: "text", text });
      else output.output = `${result ?? output.output ?? ""}\n\n${text}`;
    },
  });
};
