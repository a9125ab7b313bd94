// Toprope's plugin for OpenCode: each event goes to the hook command, whose answer says what to change.
import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";

const WAY_OUT = "The user can run `toprope install opencode` again, or `toprope uninstall opencode`.";

// Nothing here may fail while the plugin loads, since OpenCode would then go on without it.
function run(cwd, payload) {
  const { commands, timeout } = JSON.parse(readFileSync(new URL("./toprope.json", import.meta.url), "utf8"));
  const folders = Object.keys(commands).filter((folder) => folder === "/" || `${cwd}/`.startsWith(`${folder}/`));
  if (!folders.length) return "";
  const [program, ...args] = commands[folders.sort().at(-1)];
  return new Promise((resolve, reject) => {
    const limits = { timeout: timeout * 1000, maxBuffer: 2 ** 28 };
    const done = (error, output) => (error && !output ? reject(error) : resolve(output));
    execFile(program, args, limits, done).stdin.on("error", () => {}).end(JSON.stringify(payload));
  });
}

function replaceResult(output, text, keepMedia) {
  if (Array.isArray(output.content)) {
    output.content = [{ type: "text", text }, ...output.content.filter((part) => keepMedia && part.type === "image")];
    delete output.structuredContent;
  } else {
    output.output = text;
  }
  if (!keepMedia) delete output.attachments;
}

export const Toprope = async ({ client, directory = process.cwd() }) => {
  const parents = new Map();
  const briefings = new Map();
  const replies = new Map();
  const notices = new Map();
  const running = new Set();
  // OpenCode does not wait for `event`, so what it reports is finished before anything later is sent.
  let reported = Promise.resolve();

  async function rootOf(id) {
    if (!parents.has(id)) {
      try {
        parents.set(id, (await client.session.get({ path: { id } })).data.parentID);
      } catch {
        return id;
      }
    }
    return parents.get(id) ? rootOf(parents.get(id)) : id;
  }

  // A line for the person is shown at once, and stays under the agent's next words.
  async function tell(session, message) {
    notices.set(session, [...(notices.get(session) ?? []), message]);
    if (process.argv.includes("run")) console.error(message);
    try {
      await client.tui.showToast({ body: { title: "Toprope", message, variant: "warning", duration: 15000 } });
    } catch {
      // There is no screen.
    }
  }

  async function send(hook, input, output) {
    try {
      const session = await rootOf(input.sessionID);
      const printed = await run(directory, { hook, input, output, session_id: session, cwd: directory });
      const answer = JSON.parse(printed.trim() || "{}");
      if (answer.notice) tell(session, answer.notice);
      return answer;
    } catch (error) {
      return { block: true, reason: `Toprope's hook failed, so this is stopped (${error.message}). ${WAY_OUT}` };
    }
  }

  const ask = (...event) => reported.then(() => send(...event));
  const report = (...event) => (reported = ask(...event));

  return {
    "chat.message": async (input, { parts }) => {
      const texts = parts.map(({ text, prompt, synthetic, ignored }) => ({ text, prompt, synthetic, ignored }));
      const answer = await ask("chat.message", input, { parts: texts });
      if (answer.block) {
        await tell(input.sessionID, answer.reason);
        throw new Error(answer.reason);
      }
      briefings.set(input.sessionID, answer.briefing);
    },
    "experimental.chat.system.transform": async ({ sessionID }, { system }) => {
      // Some providers accept only one system message.
      if (briefings.get(sessionID)) system.push([system.pop(), briefings.get(sessionID)].filter(Boolean).join("\n\n"));
    },
    "tool.execute.before": async (input, output) => {
      replies.delete(input.sessionID);
      const answer = await ask("tool.execute.before", input, output);
      if (answer.block) throw new Error(answer.reason);
      running.add(input.callID);
    },
    "tool.execute.after": async (input, output) => {
      running.delete(input.callID);
      if (!output) return;
      const { exit, answers } = output.metadata ?? {};
      const content = output.content?.map?.((part) => ({ type: "text", text: part.text ?? part.resource?.text ?? "" }));
      const answer = await ask("tool.execute.after", input, { output: output.output, content, metadata: { exit, answers } });
      if (answer.block || "text" in answer) replaceResult(output, answer.reason ?? answer.text, !answer.block);
    },
    "experimental.text.complete": async ({ sessionID }, output) => {
      replies.set(sessionID, output.text);
      if (notices.has(sessionID)) output.text = [output.text, ...notices.get(sessionID)].join("\n\n");
      notices.delete(sessionID);
    },
    event: async ({ event: { type, properties } }) => {
      const { info, part, sessionID } = properties ?? {};
      if (type === "session.created") parents.set(info.id, info.parentID);
      // A call that fails gets no `tool.execute.after`.
      if (part?.state?.status === "error" && running.delete(part.callID)) {
        const input = { tool: part.tool, sessionID: part.sessionID, callID: part.callID, args: part.state.input };
        await report("tool.execute.after", input, { error: String(part.state.error) });
      }
      if (type === "session.idle" && replies.has(sessionID)) {
        const text = replies.get(sessionID);
        replies.delete(sessionID);
        await report(type, { sessionID }, { text });
      }
    },
    dispose: () => reported,
  };
};
