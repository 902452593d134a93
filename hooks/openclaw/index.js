// lume's plugin for OpenClaw. It passes events to `git-lume hook openclaw`, which decides.
// A handler that throws or stalls would block the agent's tool, so every fault is only logged.

import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { json } from "node:stream/consumers";

const COMMAND = JSON.parse(readFileSync(new URL("command.json", import.meta.url), "utf8"));
const PATIENCE = 13_000; // OpenClaw gives up on a handler after 15 seconds.
const CONTEXT_LASTS = 3_600_000; // Renewing it each turn would defeat the provider's prompt cache.
const MOST_SESSIONS = 500;
const MOST_PRIVATE_PROMPTS = 50;
const FLUSH = "memory";
// By a session's key. A subagent may have been started from a group, and may report to it.
const SHARED = /(^|:)(group|channel|subagent):|:guild-|@g\.us$/i;
const SCHEDULED = /^agent:[^:]+:cron:/i;
const OFF_THE_RECORD = /:(subagent:|incognito-)/;

// OpenClaw may load this file more than once, and tools' hooks are told neither folder nor trigger.
const sessions = (globalThis[Symbol.for("lume.sessions")] ??= new Map());

function remember(ctx) {
  const session = sessions.get(ctx.sessionId) ?? { id: ctx.sessionId, privatePrompts: [] };
  sessions.delete(session.id);
  sessions.set(session.id, session);
  if (sessions.size > MOST_SESSIONS) sessions.delete(sessions.keys().next().value);
  return Object.assign(session, {
    folder: ctx.workspaceDir,
    isShared: SHARED.test(ctx.sessionKey),
    isScheduled: SCHEDULED.test(ctx.sessionKey),
    isOffTheRecord: [FLUSH, "heartbeat"].includes(ctx.trigger) || OFF_THE_RECORD.test(ctx.sessionKey),
  });
}

function lume(hook, session, fields = {}) {
  const event = {
    session_id: session.id,
    cwd: session.folder,
    shared: session.isShared,
    scheduled: session.isScheduled,
    off_the_record: session.isOffTheRecord,
    private_prompts: session.privatePrompts,
    ...fields,
  };
  const [program, ...words] = [...COMMAND, "hook", "openclaw", hook];
  return new Promise((done, fail) => {
    const options = { timeout: PATIENCE, maxBuffer: Infinity };
    const child = execFile(program, words, options, (error, out) => (error ? fail(error) : done(out)));
    child.stdin.on("error", fail);
    child.stdin.end(JSON.stringify(event));
  }).then((out) => {
    const answer = JSON.parse(out || "{}");
    if (answer.systemMessage) throw new Error(answer.systemMessage);
    return answer.hookSpecificOutput ?? answer;
  });
}

// How much of the workspace's files OpenClaw shows. lume supplies the rest.
function room(config, agent) {
  const settings = { ...config?.agents?.defaults, ...config?.agents?.entries?.[agent] };
  return { room_each: settings.bootstrapMaxChars, room_in_all: settings.bootstrapTotalMaxChars };
}

async function wake(event, ctx, config) {
  const session = remember(ctx);
  if (ctx.trigger === FLUSH) {
    session.flushRun = ctx.runId;
    return undefined;
  }
  session.prompt = event.prompt;
  // A later reply may repeat what was marked. It is kept here, so that it never reaches the disk.
  if (/<private/i.test(event.prompt)) {
    session.privatePrompts = [...session.privatePrompts, event.prompt].slice(-MOST_PRIVATE_PROMPTS);
  }
  if (!session.wokeAt || Date.now() - session.wokeAt > CONTEXT_LASTS) {
    session.context = (await lume("start", session, room(config, ctx.agentId))).additionalContext;
    session.wokeAt = Date.now();
  }
  return session.context ? { appendSystemContext: session.context } : undefined;
}

function isFlush(session, event, ctx) {
  const run = ctx.runId ?? event.runId;
  return event.toolName === "write" && run !== undefined && session?.flushRun === run;
}

async function guard(event, ctx) {
  const session = sessions.get(ctx.sessionId);
  if (!session) return undefined;
  const call = { tool_name: event.toolName, tool_input: event.params };
  // The flush's `write` looks like an overwrite, but it appends, and must never be refused.
  if (isFlush(session, event, ctx)) {
    const tool_input = { ...event.params, path: resolve(session.folder, event.params.path) };
    const { content } = await lume("flush", session, { tool_input });
    return content ? { params: { ...event.params, content } } : undefined;
  }
  const { permissionDecisionReason: blockReason } = await lume("edit", session, call);
  return blockReason ? { block: true, blockReason } : undefined;
}

// A flush has no `agent_end`, at which other turns' text is committed.
async function commitFlush(event, ctx) {
  const session = sessions.get(ctx.sessionId);
  if (isFlush(session, event, ctx)) await lume("stop", session);
}

function textOf({ content = [] } = {}) {
  if (typeof content === "string") return content;
  return content.flatMap((block) => (block.type === "text" ? [block.text] : [])).join("\n");
}

async function endTurn(event, ctx) {
  const session = sessions.get(ctx.sessionId);
  if (!session) return;
  const last = event.messages?.at(-1);
  await lume("stop", session, {
    prompt: session.prompt,
    last_assistant_message: last?.role === "assistant" ? textOf(last) : "",
  });
}

function wakeAgain(event, ctx) {
  const session = sessions.get(ctx.sessionId);
  if (session) session.wokeAt = 0;
}

async function endSession(event, ctx) {
  const session = sessions.get(event.sessionId ?? ctx.sessionId);
  if (session) await lume("end", session);
}

// lume notes a shared session when it wakes. LUME_SHARED holds even if waking failed.
function nameSession(event, ctx) {
  const variables = ctx.sessionId ? { LUME_SESSION: ctx.sessionId } : {};
  if (SHARED.test(event.sessionKey ?? ctx.sessionKey)) variables.LUME_SHARED = "1";
  return variables;
}

// For lume's summaries: the agent's own model and login, with no tools, files or session.
// The prompt comes on standard input, since a command line is short and other users can read it.
async function complete(llm) {
  const { prompt, system, seconds } = await json(process.stdin);
  const request = {
    messages: [{ role: "user", content: prompt }],
    systemPrompt: system,
    purpose: "lume.summary",
    execution: { mode: "isolated-agent-runtime", timeoutMs: seconds * 1000 },
  };
  const failure = (error) => ({ error: `${error.message} ${error.cause?.message ?? ""}` });
  const result = await llm.complete(request).catch(failure);
  await new Promise((done) => process.stdout.write(`\n${JSON.stringify({ lume: result })}\n`, done));
}

const COMPLETE = { name: "lume-complete", description: "Answer one prompt for lume", hasSubcommands: false };

export default {
  id: "lume",
  name: "lume",
  register(api) {
    const addCommand = ({ program }) => program.command(COMPLETE.name).action(() => complete(api.runtime.llm));
    api.registerCli?.(addCommand, { descriptors: [COMPLETE] });
    const on = (hook, handler, options) => {
      const safely = async (event, ctx) => {
        try {
          return await handler(event, ctx, api.config);
        } catch (error) {
          api.logger.warn(`lume: ${hook} failed: ${error.message}`);
          return undefined;
        }
      };
      api.on(hook, safely, options);
    };
    on("before_prompt_build", wake);
    on("resolve_exec_env", nameSession);
    on("before_tool_call", guard, { matcher: ["write", "edit", "apply_patch"] });
    on("after_tool_call", commitFlush, { matcher: ["write"] });
    on("agent_end", endTurn);
    on("after_compaction", wakeAgain);
    on("session_end", endSession);
  },
};
