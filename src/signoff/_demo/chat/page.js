// The customer's chat, on the AI SDK routes of `chat_router`. The store has the chat, and this page
// only shows it. `one`, `all` and `on` are the inbox's, as is the Enter key in a `data-sends` field.
{
  const { chat: address, id: chatId } = document.body.dataset;
  const list = one("#messages");
  const scroller = one(".scroll");
  const composer = one("#composer");
  const trouble = one("#trouble");
  const title = document.title;
  const dollars = new Intl.NumberFormat("en-US", { style: "currency", currency: "USD" });

  let items = new Map(); // What is in the chat, in order: texts, calls and questions, by key.
  let unsent = []; // Messages that the server does not have yet.
  const stranded = new Set(); // The posts of those messages that failed. They go with the next post.
  let known = null; // How each item was when a screen reader was last told.
  let posts = Promise.resolve();
  let posting = 0;
  let following, retry, lastText;
  const nodes = new Map();

  // Reading the chat

  const merge = (key, more) => items.set(key, { ...items.get(key), ...more });

  // A stored part and a streamed chunk have the same fields, as far as this page reads them.
  const absorb = ({ type, toolCallId, input, id, data }) => {
    if (toolCallId && input) merge(toolCallId, { input });
    else if (type === "data-signoff") merge(id, { call: data });
    // A question follows its own text, which lists options that this page shows as buttons.
    else if (type === "data-question") merge(lastText, { question: data, text: data.question });
  };

  const replace = (messages) => {
    items = new Map();
    for (const { id, role, parts } of messages) {
      let place = 0;
      for (const part of parts) {
        if (part.type === "text") merge((lastText = `${id} ${place++}`), { role, text: part.text });
        else absorb(part);
      }
    }
  };

  const request = async (url, options) => {
    const answer = await fetch(url, { redirect: "manual", ...options });
    if (answer.ok) return answer;
    const cause = answer.type === "opaqueredirect" || answer.status === 403 ? "signed-out" : answer.status === 409 ? "held" : "failed";
    throw new Error(answer.statusText, { cause });
  };

  async function* chunksOf(answer) {
    const reader = answer.body.pipeThrough(new TextDecoderStream()).getReader();
    let rest = "";
    for (let read; !(read = await reader.read()).done; ) {
      const lines = (rest + read.value).split("\n");
      rest = lines.pop();
      for (const line of lines) if (line.startsWith("data: {")) yield JSON.parse(line.slice(6));
    }
  }

  // Loads the chat, and then each change to it for as long as anything in it is open.
  const follow = async () => {
    following?.abort();
    const { signal } = (following = new AbortController());
    let query = "";
    while (!signal.aborted) {
      try {
        const chat = await (await request(`${address}/${chatId}${query}`, { signal })).json();
        if (signal.aborted) return;
        replace(chat.messages);
        if (retry === follow) report(null);
        render();
        announce();
        if (!chat.waiting && !refunds("confirm").length && !openQuestion()) return;
        query = `?${new URLSearchParams({ after: chat.cursor })}`;
      } catch (error) {
        if (signal.aborted) return;
        if (!retry) report(error, follow);
        query = "";
        await new Promise((resume) => setTimeout(resume, 2000));
      }
    }
  };

  // Writing to it. Posts go one at a time, in the order in which they were made.

  const post = (body) => {
    const bodies = new Set([...stranded, body]);
    stranded.clear();
    bodies.forEach(enqueue);
  };

  const enqueue = (body) => {
    following?.abort();
    posting += 1;
    report(null);
    render(true);
    posts = posts.then(async () => {
      try {
        await stream(body);
      } catch (error) {
        if (unsent.includes(body.message)) stranded.add(body);
        report(error, () => post(body)); // The server does nothing twice for the same body.
      }
      posting -= 1;
      render();
      if (!posting) follow();
    });
  };

  const stream = async (body) => {
    const answer = await request(address, {
      method: "POST",
      headers: { "Content-Type": "application/json", "X-CSRF-Token": composer.elements.csrf.value },
      body: JSON.stringify({ id: chatId, ...body }),
    });
    if (body.message) merge(...asItem(body.message));
    unsent = unsent.filter((message) => message !== body.message);
    for await (const chunk of chunksOf(answer)) {
      if (chunk.type === "error") throw new Error(chunk.errorText, { cause: "failed" });
      if (chunk.type === "text-start") merge((lastText = chunk.id), { role: "assistant", text: "" });
      else if (chunk.type === "text-delta") items.get(chunk.id).text += chunk.delta;
      else absorb(chunk);
      render();
    }
  };

  const asItem = ({ id, role, parts }) => [`${id} 0`, { role, text: parts[0].text }];

  const say = (text) => {
    const message = { id: crypto.randomUUID().slice(-12), role: "user", parts: [{ type: "text", text }] };
    unsent.push(message);
    post({ message });
  };

  // Showing it. Nodes are kept, so that the focus and a half-made edit outlast an update.

  const isRefund = (item) => item.call?.tool === "refund_order" && item.input;
  const refunds = (status) => [...items.values()].filter((item) => isRefund(item) && item.call.status === status);
  const openQuestion = () => [...items.values()].findLast((item) => item.question?.open)?.question;
  const clone = (name) => one(`template#${name}`).content.firstElementChild.cloneNode(true);
  const setText = (node, text) => node.textContent === text || (node.textContent = text);

  const showOnly = (when, within) => {
    for (const each of all("[data-when]", within)) each.hidden = each.dataset.when !== when;
  };

  const report = (error, again) => {
    retry = again;
    trouble.hidden = !error;
    showOnly(error?.cause ?? "unreachable", trouble);
  };

  const setEditing = (card, editing) => {
    one("fieldset", card).hidden = one("fieldset", card).disabled = !editing;
    one(".amount", card).hidden = one("[data-does=edit]", card).hidden = editing;
  };

  const renderRefund = (card, { call, input }) => {
    const shown = JSON.stringify([call.status, call.approvalId, input]);
    if (card.shown === shown) return;
    const args = { method: "card", ...input };
    Object.assign(card, { shown, call, args });
    const { amount, method, reason } = one("form", card).elements;
    const order = all("[data-order]").find((each) => each.dataset.order === args.order_id);
    for (const field of [amount, method, reason]) field.value = args[field.name];
    amount.max = order?.dataset.price ?? "";
    const about = [order ? one("b", order).textContent : args.order_id, reason.selectedOptions[0]?.text, method.selectedOptions[0]?.text];
    setText(one(".amount", card), dollars.format(args.amount));
    setText(one(".summary .muted", card), about.join(" · "));
    if (card.contains(document.activeElement)) card.focus(); // Its buttons are about to go.
    card.dataset.status = call.status;
    setEditing(card, false);
    showOnly(call.status, card);
  };

  const renderMessages = () => {
    const visible = new Map([...items, ...unsent.map(asItem)].filter(([, item]) => item.text || isRefund(item)));
    for (const [key, node] of nodes) {
      if (visible.has(key)) continue;
      node.remove();
      nodes.delete(key);
    }
    [...visible].forEach(([key, item], place) => {
      if (!nodes.has(key)) nodes.set(key, clone(item.role ?? "refund"));
      const node = nodes.get(key);
      if (item.text) setText(one("p", node), item.text);
      else renderRefund(node, item);
      if (list.children[place] !== node) list.insertBefore(node, list.children[place] ?? null);
    });
    one("#typing").hidden = !posting || Boolean(list.lastElementChild?.matches(".assistant"));
  };

  const renderSuggestions = () => {
    const group = one("#suggestions");
    const options = (openQuestion()?.options ?? []).map(String);
    const state = ["confirm", "waiting"].find((status) => refunds(status).length);
    showOnly(openQuestion() ? null : (state ?? (lastRefund()?.call.status === "done" ? "paid" : "start")), group);
    const said = new Set([...items.values()].slice(placeOf(lastRefund()) + 1).map((item) => item.text));
    if (state || lastRefund()?.call.status === "done") {
      for (const each of all("[data-when]", group)) each.hidden ||= said.has(each.textContent);
    }
    const offered = all("[data-option]", group);
    if (offered.map((each) => each.textContent).join() === options.join()) return;
    for (const each of offered) each.remove();
    for (const textContent of options) group.append(Object.assign(clone("option"), { textContent }));
  };

  const lastRefund = () => [...items.values()].findLast(isRefund);
  const placeOf = (item) => [...items.values()].indexOf(item);

  const renderTour = () => {
    const refund = refunds("waiting").at(-1) ?? lastRefund();
    const chatted = [...items.values()].slice(placeOf(refund)).some((item) => item.role === "user");
    // The tour is about a refund that staff approve, and smaller ones skip that.
    const paid = refund?.input.amount > 100 ? 5 : 0;
    const done = { confirm: 1, waiting: chatted ? 3 : 2, running: 1, done: paid }[refund?.call.status] ?? 0;
    all(".tour li").forEach((step, place) => {
      step.classList.toggle("done", place < done);
      step.classList.toggle("open", refund?.call.status === "waiting");
      step.ariaCurrent = place === Math.min(done, 4) ? "step" : null;
    });
  };

  const render = (toEnd = scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < 60) => {
    renderMessages();
    if (!posting) renderSuggestions();
    if (!posting) renderTour();
    if (toEnd) scroller.scrollTop = scroller.scrollHeight;
  };

  // A screen reader hears each finished message once, and not every word as it streams.
  const announce = () => {
    const now = new Map([...nodes].map(([key, node]) => [key, node.shown ?? node.textContent]));
    const news = [...nodes].filter(([key, node]) => known && known.get(key) !== now.get(key) && !node.matches(".user"));
    known = now;
    if (!news.length) return;
    const heard = [...news.map(([, node]) => node), ...all("[data-option]")];
    const lines = heard.map((node) => Object.assign(document.createElement("p"), { textContent: node.innerText }));
    one("#announcer").replaceChildren(...lines);
    if (document.hidden) document.title = `● ${title}`;
  };

  // What the customer does

  composer.addEventListener("submit", (event) => {
    event.preventDefault();
    const text = composer.elements.text.value.trim();
    if (!text) return;
    composer.elements.text.value = "";
    say(text);
  });

  // The second click of a double click could land on a button that has just taken this one's place.
  on("click", "[data-says]", (button, { detail }) => {
    if (detail > 1) return;
    say(button.textContent);
    // The button may go. On a touch screen, the focus would raise the keyboard.
    if (!detail || matchMedia("(pointer: fine)").matches) composer.elements.text.focus();
  });

  const answer = (card, approved, editedArgs) => post({ approvals: [{ id: card.call.approvalId, approved, editedArgs }] });

  on("click", ".refund button", (button, event) => {
    const card = button.closest(".refund");
    if (event.detail > 1) event.preventDefault();
    else if (button.dataset.does === "decline") answer(card, false);
    else if (button.dataset.does === "withdraw") post({ withdraw: card.call.toolCallId });
    else if (button.dataset.does === "edit") {
      setEditing(card, true);
      one("input", card).select();
      one("input", card).focus({ preventScroll: true });
      card.scrollIntoView({ block: "nearest" });
    }
  });

  on("submit", ".refund form", (form, event) => {
    event.preventDefault();
    const card = form.closest(".refund");
    const { amount, method, reason } = form.elements;
    const args = { ...card.args, amount: amount.valueAsNumber, method: method.value, reason: reason.value };
    const edited = Object.keys(args).some((name) => args[name] !== card.args[name]);
    answer(card, true, edited ? args : undefined);
  });

  on("keydown", ".refund fieldset", (fields, { key, isComposing }) => {
    if (key !== "Escape" || isComposing) return;
    const card = fields.closest(".refund");
    card.shown = null; // So that its fields are filled in again.
    render();
    one("[data-does=edit]", card).focus();
  });

  one("button", trouble).addEventListener("click", () => {
    composer.elements.text.focus(); // The button is about to go.
    retry();
  });

  // Where there is room, the review opens beside the chat, so that the answer is seen to arrive.
  on("click", ".tour a", (link, event) => {
    const room = one(".window").getBoundingClientRect().left;
    if (room < 400 || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    open(link.href, "_blank", `noopener,left=${screenX},top=${screenY},width=${Math.round(room) - 16},height=${innerHeight}`);
  });

  // Staff, or another tab, may have changed a chat in which nothing was open.
  const comeBack = () => {
    if (document.hidden) return;
    document.title = title;
    if (!posting) follow();
  };
  document.addEventListener("visibilitychange", comeBack);
  addEventListener("focus", comeBack);

  render();
  follow();
}
