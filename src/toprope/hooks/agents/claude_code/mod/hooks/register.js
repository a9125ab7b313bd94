// Toprope's mod for Claude Code. Its settings hooks decide every call; this only carries their questions to the model.
const LOOK_MS = 100;
const taken = new Set();
const turns = new Set();
let waiting = 0;

async function answer($, path) {
  const reply = (fields) => $.fs.write(path.replace(/question$/, "reply"), JSON.stringify(fields));
  const question = JSON.parse(await $.fs.read(path));
  await reply({});
  try {
    const { isAnswered, text, reason, status, usage = {} } = await $.model.complete(question);
    const read = [usage.input_tokens, usage.cache_read_input_tokens, usage.cache_creation_input_tokens];
    const promptTokens = read.reduce((sum, count) => sum + (count ?? 0), 0);
    const error = `Claude Code got no answer: ${reason} ${status ?? ""}`.trim();
    await reply(isAnswered ? { text, promptTokens, replyTokens: usage.output_tokens ?? 0 } : { error });
  } catch (error) {
    await reply({ error: String(error) });
  }
}

async function look($) {
  try {
    const state = (await $.env.get("TOPROPE_HOME")) || `${await $.env.get("HOME")}/.toprope`;
    const mailbox = `${state}/run/questions/${await $.session.id()}`;
    if (!(await $.fs.exists(mailbox))) return;
    const names = (await $.fs.list(mailbox)).map(({ name }) => name);
    const fresh = names.filter((name) => name.endsWith(".question") && !taken.has(name));
    for (const name of fresh) taken.add(name);
    await Promise.all(fresh.map((name) => answer($, `${mailbox}/${name}`)));
  } catch {
    // The hook reports a question that nobody answered.
  }
}

async function watched($, event, next) {
  waiting += 1;
  try {
    return await next(event);
  } finally {
    waiting -= 1;
  }
}

export function register(on) {
  on("session.start", async ($, event, next) => {
    $.clock.every(LOOK_MS, () => {
      if (waiting || turns.size) look($);
    });
    await look($);
    return next(event);
  });
  // A sub-agent's call, and a shell line of a slash command, can come outside any turn.
  on("tool.call", watched);
  on("command.run", watched);
  on("turn.start", ($, event, next) => {
    turns.add(event.turnId);
    return next(event);
  });
  on("turn.complete", ($, event, next) => {
    turns.delete(event.turnId);
    return next(event);
  });
}
