// Toprope's plugin for OpenClaw: each event goes to the hook command, whose answer is the handler's result.
import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";

const settings = JSON.parse(readFileSync(new URL("./toprope.json", import.meta.url), "utf8"));
const options = { timeoutMs: (settings.timeout + 5) * 1000 };

// OpenClaw tells each hook only part of what it knows of a session, and may load this module more than once.
const known = (globalThis[Symbol.for("toprope")] ??= new Map());

function remember(key, facts) {
  const given = Object.entries(facts).filter(([, value]) => value != null);
  const merged = { ...known.get(key), ...Object.fromEntries(given) };
  if (key) {
    known.delete(key);
    known.set(key, merged);
  }
  if (known.size > 5000) known.delete(known.keys().next().value);
  return merged;
}

function run([program, ...args], input) {
  return new Promise((resolve, reject) => {
    const limits = { timeout: settings.timeout * 1000, maxBuffer: 2 ** 28 };
    const done = (error, output) => (error && !output ? reject(error) : resolve(output));
    execFile(program, args, limits, done).stdin.on("error", () => {}).end(input);
  });
}

async function ask(hook, event, ctx = {}) {
  try {
    const { sessionId, sessionKey, workspaceDir, channelId } = ctx;
    const session = remember(sessionKey, { sessionId, sessionKey, workspaceDir });
    const cwd = session.workspaceDir ?? process.cwd();
    const folders = Object.keys(settings.commands).filter((folder) => folder === "/" || `${cwd}/`.startsWith(`${folder}/`));
    if (!folders.length) return undefined;
    const { messages, systemPrompt, ...rest } = event;
    const payload = { hook, event: rest, ctx: { ...session, channelId }, cwd };
    const output = await run(settings.commands[folders.sort().at(-1)], JSON.stringify(payload));
    return output.trim() ? JSON.parse(output) : undefined;
  } catch (error) {
    const wayOut = "The user can run `toprope install openclaw` again, or `openclaw plugins disable toprope`.";
    return { block: true, blockReason: `Toprope's hook failed, so this is stopped (${error.message}). ${wayOut}` };
  }
}

export default {
  id: "toprope",
  name: "Toprope",
  register(api) {
    api.on("subagent_spawned", (event, ctx) => {
      const parent = known.get(ctx.requesterSessionKey);
      remember(event.childSessionKey, { rootSessionId: parent?.rootSessionId ?? parent?.sessionId });
    });
    api.on("before_prompt_build", (event, ctx) => {
      remember(ctx.sessionKey, { inputProvenance: ctx.inputProvenance ?? {} });
      return ask("briefing", event, ctx);
    }, options);
    api.on("before_agent_run", async (event, ctx) => {
      const answer = await ask("before_agent_run", event, ctx);
      return answer?.block ? { outcome: "block", reason: "unjudged", message: answer.blockReason } : answer ?? { outcome: "pass" };
    }, options);
    api.on("before_tool_call", (event, ctx) => {
      remember(event.toolCallId, { sessionId: ctx.sessionId, sessionKey: ctx.sessionKey });
      return ask("before_tool_call", event, ctx);
    }, options);
    api.registerAgentToolResultMiddleware(async (event, ctx) => {
      const answer = await ask("middleware", event, known.get(event.toolCallId) ?? ctx);
      known.delete(event.toolCallId);
      return answer?.block ? { result: { content: [{ type: "text", text: answer.blockReason }], details: {} } } : answer;
    }, { runtimes: ["openclaw", "codex"] });
    api.on("before_agent_finalize", (event, ctx) => ask("before_agent_finalize", event, ctx), options);
  },
};
