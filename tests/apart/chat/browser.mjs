// Tabs of a browser, each with a stock client. It reads one command a line, and answers each.
//
// A command only begins its work, as a click does. `view` tells what the tab shows by now.
import { createInterface } from "node:readline";
import { randomUUID } from "node:crypto";

import { HttpAgent } from "@ag-ui/client";
import {
  AbstractChat,
  DefaultChatTransport,
  getToolName,
  isToolUIPart,
  lastAssistantMessageIsCompleteWithApprovalResponses,
  validateUIMessages,
} from "ai";

// The AG-UI client strips what its schema does not know, and only warns of it.
const warnings = [];
console.warn = (...words) => warnings.push(words.join(" "));
console.error = console.log = console.debug = () => {};

class Tab {
  sent = [];
  received = "";
  errors = [];
  working = 0;

  // The real fetch, which also notes what passes.
  fetch = async (url, request) => {
    if (request.body) this.sent.push(JSON.parse(request.body));
    const response = await fetch(url, request);
    if (!response.body) return response;
    const decoder = new TextDecoder();
    const noting = new TransformStream({
      transform: (bytes, out) => {
        this.received += decoder.decode(bytes, { stream: true });
        out.enqueue(bytes);
      },
    });
    return new Response(response.body.pipeThrough(noting), response);
  };

  begin(command, given) {
    this.working++;
    if (given.afterError) this.errors = [];
    this[command](given)
      .catch((error) => this.errors.push(String(error.message ?? error)))
      .finally(() => this.working--);
  }

  view() {
    const { sent, received, errors } = this;
    return { ...this.shown(), busy: this.busy(), sent, received, errors: [...errors, ...warnings] };
  }
}

class AgUi extends Tab {
  constructor({ url, headers, conversation }) {
    super();
    const { fetch } = this;
    this.agent = new HttpAgent({ url: `${url}/ag-ui`, headers, threadId: conversation, fetch });
    this.agent.subscribe({
      // The client reports its own `abortRun` in the same way.
      onRunErrorEvent: ({ event }) => void (event.code === "abort" || this.errors.push(event.message)),
    });
  }

  // The client sends no run that leaves an interrupt out, so the others are set aside.
  async run(answers = [], parameters = {}) {
    const aside = this.agent.pendingInterrupts
      .filter(({ id }) => !answers.some((answer) => answer.interruptId === id))
      .map(({ id }) => ({ interruptId: id, status: "cancelled" }));
    const resume = [...answers, ...aside];
    return this.agent.runAgent({ ...parameters, ...(resume.length && { resume }) });
  }

  async say({ text, answers = [] }) {
    await this.leave();
    this.agent.addMessage({ id: randomUUID(), role: "user", content: text });
    await this.answer({ answers });
  }

  answer({ answers }) {
    const entry = ({ id, ...payload }) => ({ interruptId: id, status: "resolved", payload });
    return this.run(answers.map(entry));
  }

  withdraw({ call }) {
    return this.run([], { forwardedProps: { withdraw: call } });
  }

  load() {
    return this.run();
  }

  // As a chat's button does: drop what follows the user's last message, and run again.
  regenerate() {
    const { messages } = this.agent;
    this.agent.setMessages(messages.slice(0, messages.findLastIndex((m) => m.role === "user") + 1));
    return this.run();
  }

  async follow() {
    while ((await this.run([], { forwardedProps: { wait: true } })).result?.waiting);
  }

  async leave() {
    this.agent.abortRun();
    while (this.agent.isRunning) await new Promise(setImmediate);
  }

  busy() {
    return this.working > 0;
  }

  shown() {
    const { messages, pendingInterrupts } = this.agent;
    const calls = messages.flatMap((message) => message.toolCalls ?? []);
    return {
      said: messages
        .filter(({ role, content }) => role !== "tool" && content && typeof content === "string")
        .map(({ role, content }) => [role, content]),
      calls: calls.map(({ id, function: { name, arguments: args } }) => ({
        id,
        tool: name,
        args: JSON.parse(args || "null"),
        asks: pendingInterrupts.find(({ toolCallId }) => toolCallId === id)?.id ?? null,
        result: messages.findLast(({ toolCallId }) => toolCallId === id)?.content ?? null,
      })),
    };
  }
}

// What `useChat` gives the chat class, less the rendering.
class Chat extends AbstractChat {
  constructor(options) {
    const state = {
      status: "ready",
      error: undefined,
      messages: [],
      snapshot: (thing) => structuredClone(thing),
      pushMessage: (message) => (state.messages = [...state.messages, state.snapshot(message)]),
      popMessage: () => (state.messages = state.messages.slice(0, -1)),
      replaceMessage: (index, message) =>
        (state.messages = state.messages.map((m, n) => (n === index ? state.snapshot(message) : m))),
    };
    super({ ...options, state });
  }
}

// `DefaultChatTransport` parses every chunk with `uiMessageChunkSchema`, and fails on a misfit.
class AiSdk extends Tab {
  constructor({ url, headers, conversation }) {
    super();
    Object.assign(this, { api: `${url}/ai-sdk`, headers });
    this.chat = new Chat({
      id: conversation,
      transport: new DefaultChatTransport({ api: this.api, headers, fetch: this.fetch }),
      sendAutomaticallyWhen: lastAssistantMessageIsCompleteWithApprovalResponses,
      onError: (error) => this.errors.push(error.message),
      onFinish: ({ finishReason }) => (this.finishReason = finishReason),
    });
  }

  say({ text, answers }) {
    return this.chat.sendMessage({ text }, { body: { approvals: answers } });
  }

  async answer({ answers }) {
    // The protocol has no field for an edit, so the router takes one beside the messages.
    if (answers.some(({ editedArgs }) => editedArgs))
      return this.chat.sendMessage(undefined, { body: { approvals: answers } });
    const before = this.sent.length;
    for (const answer of answers) await this.chat.addToolApprovalResponse(answer);
    await new Promise(setImmediate);
    // The client posts by itself only for a card in the last message.
    if (this.sent.length === before) await this.chat.sendMessage();
  }

  withdraw({ call }) {
    return this.chat.sendMessage(undefined, { body: { withdraw: call } });
  }

  regenerate() {
    return this.chat.regenerate();
  }

  async load() {
    const stored = await this.fetch(`${this.api}/${this.chat.id}`, { headers: this.headers });
    if (!stored.ok) throw new Error(await stored.text());
    const { messages } = await stored.json();
    this.chat.messages = messages.length ? await validateUIMessages({ messages }) : [];
  }

  async follow() {
    do {
      this.finishReason = undefined;
      await this.chat.resumeStream();
    } while (this.finishReason === "other");
  }

  leave() {
    return this.chat.stop();
  }

  busy() {
    return this.working > 0 || ["submitted", "streaming"].includes(this.chat.status);
  }

  shown() {
    const parts = this.chat.messages.flatMap(({ role, parts }) => parts.map((p) => [role, p]));
    const ends = { "output-denied": () => "denied", "output-error": (part) => part.errorText };
    return {
      said: parts.filter(([, { type }]) => type === "text").map(([role, { text }]) => [role, text]),
      calls: parts
        .map(([, part]) => part)
        .filter(isToolUIPart)
        .map((part) => ({
          id: part.toolCallId,
          tool: getToolName(part),
          args: part.input,
          asks: part.state === "approval-requested" ? part.approval.id : null,
          result: ends[part.state]?.(part) ?? part.output ?? null,
        })),
    };
  }
}

const CLIENTS = { "ag-ui": AgUi, "ai-sdk": AiSdk };
const tabs = [];
for await (const line of createInterface({ input: process.stdin })) {
  const { command, tab, ...given } = JSON.parse(line);
  let answer;
  if (command === "open") answer = tabs.push(new CLIENTS[given.protocol](given)) - 1;
  else if (command === "view") answer = tabs[tab].view();
  else tabs[tab].begin(command, given);
  process.stdout.write(`${JSON.stringify(answer ?? null)}\n`);
}
process.exit();
