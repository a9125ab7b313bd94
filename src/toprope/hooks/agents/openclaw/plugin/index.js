// Toprope's plugin for OpenClaw: each event goes to the hook command, whose answer is the handler's result.
import { execFile } from "node:child_process";
import { randomUUID } from "node:crypto";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";

const settings = JSON.parse(readFileSync(new URL("./toprope.json", import.meta.url), "utf8"));
const CLI = { name: "toprope-judge", description: "Answer the test question of `toprope doctor`", hasSubcommands: false };
const LOOK_MS = 50;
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

async function completion(api, { system, prompt, model, maxTokens, timeoutMs }) {
  try {
    const { text, usage = {} } = await api.runtime.llm.complete({
      systemPrompt: system,
      messages: [{ role: "user", content: prompt }],
      ...(model ? { model } : {}),
      maxTokens,
      signal: AbortSignal.timeout(timeoutMs),
      purpose: "toprope.judge",
    });
    const promptTokens = (usage.inputTokens ?? 0) + (usage.cacheReadTokens ?? 0) + (usage.cacheWriteTokens ?? 0);
    return { text, promptTokens, replyTokens: usage.outputTokens ?? 0 };
  } catch (error) {
    return { error: `OpenClaw got no answer: ${error.message}` };
  }
}

// While it runs, the hook can leave a question for the judge in its mailbox.
async function look(api, mailbox) {
  const folder = `${process.env.TOPROPE_HOME || `${homedir()}/.toprope`}/run/questions/${mailbox}`;
  try {
    for (const name of existsSync(folder) ? readdirSync(folder) : []) {
      const reply = `${folder}/${name.replace(/question$/, "reply")}`;
      if (!name.endsWith(".question") || existsSync(reply)) continue;
      const question = JSON.parse(readFileSync(`${folder}/${name}`, "utf8"));
      writeFileSync(reply, "{}");
      writeFileSync(reply, JSON.stringify(await completion(api, question)));
    }
  } catch {
    // The hook reports a question that nobody answered.
  }
}

// A line for the person goes to the console at once, and into the chat with the reply.
function tell(api, sessionKey, notice) {
  api.logger.warn(notice);
  remember(`notices:${sessionKey}`, { [notice]: true });
}

function withNotices({ payload, kind, sessionKey }, ctx) {
  const key = `notices:${sessionKey ?? ctx?.sessionKey}`;
  if (kind !== "final" || !known.has(key)) return undefined;
  const text = [payload.text, ...Object.keys(known.get(key))].filter(Boolean).join("\n\n");
  known.delete(key);
  return { payload: { ...payload, text } };
}

async function ask(api, hook, event, ctx = {}) {
  const mailbox = randomUUID();
  const watch = setInterval(() => look(api, mailbox), LOOK_MS);
  try {
    const { sessionId, sessionKey, workspaceDir, channelId, trigger } = ctx;
    const session = remember(sessionKey, { sessionId, sessionKey, workspaceDir });
    const cwd = session.workspaceDir ?? process.cwd();
    const folders = Object.keys(settings.commands).filter((folder) => folder === "/" || `${cwd}/`.startsWith(`${folder}/`));
    if (!folders.length) return undefined;
    const { messages, systemPrompt, ...rest } = event;
    // A fork is a new session that starts with an old conversation.
    if (hook === "before_agent_run" && !known.has(`greeted:${sessionId}`)) {
      remember(`greeted:${sessionId}`, {});
      rest.messages = messages;
    }
    const payload = { hook, event: rest, ctx: { ...session, channelId, trigger }, cwd, mailbox };
    const output = await run(settings.commands[folders.sort().at(-1)], JSON.stringify(payload));
    const { notice, ...answer } = JSON.parse(output.trim() || "{}");
    if (notice) tell(api, sessionKey, notice);
    return Object.keys(answer).length ? answer : undefined;
  } catch (error) {
    const wayOut = "The user can run `toprope install openclaw` again, or `openclaw plugins disable toprope`.";
    return { block: true, blockReason: `Toprope's hook failed, so this is stopped (${error.message}). ${wayOut}` };
  } finally {
    clearInterval(watch);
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
      return ask(api, "briefing", event, ctx);
    }, options);
    api.on("before_agent_run", async (event, ctx) => {
      const answer = await ask(api, "before_agent_run", event, ctx);
      return answer?.block ? { outcome: "block", reason: "unjudged", message: answer.blockReason } : answer ?? { outcome: "pass" };
    }, options);
    api.on("before_tool_call", (event, ctx) => {
      remember(event.toolCallId, { sessionId: ctx.sessionId, sessionKey: ctx.sessionKey });
      return ask(api, "before_tool_call", event, ctx);
    }, options);
    api.registerAgentToolResultMiddleware(async (event, ctx) => {
      const answer = await ask(api, "middleware", event, known.get(event.toolCallId) ?? ctx);
      known.delete(event.toolCallId);
      return answer?.block ? { result: { content: [{ type: "text", text: answer.blockReason }], details: {} } } : answer;
    }, { runtimes: ["openclaw", "codex"] });
    api.on("before_agent_finalize", (event, ctx) => ask(api, "before_agent_finalize", event, ctx), options);
    api.on("reply_payload_sending", withNotices);
    api.registerCli(({ program }) => {
      program.command(`${CLI.name} <mailbox>`).description(CLI.description).action((mailbox) => look(api, mailbox));
    }, { descriptors: [CLI] });
  },
};
