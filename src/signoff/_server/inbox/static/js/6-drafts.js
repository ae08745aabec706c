// Saves what was typed, except secrets, in this tab's storage, so it survives a reload or a new sign-in.
{
  const PREFIX = "signoff draft ";
  const form = one("#decide, #rewind");
  const fields = () => one(".arg-form");
  const person = one(".me a")?.lastChild.textContent;

  // A browser may refuse its storage, or find it full.
  const stored = (use) => {
    try {
      return use(sessionStorage);
    } catch {
      return null;
    }
  };
  const read = (key) => stored((it) => JSON.parse(it.getItem(PREFIX + key)));
  const write = (key, draft) => stored((it) => (it.setItem(PREFIX + key, JSON.stringify(draft)), true));
  const drop = (key) => stored((it) => it.removeItem(PREFIX + key));
  const keys = () => (stored(Object.keys) ?? []).filter((key) => key.startsWith(PREFIX)).map((key) => key.slice(PREFIX.length));

  // A confirmation means that the form was accepted. After any other page, its drafts are kept.
  for (const key of keys()) {
    const draft = read(key);
    if (draft?.sent && showsConfirmation) drop(key);
    else if (draft?.sent) write(key, { ...draft, sent: false });
  }
  on("submit", "form[action$='/signout']", () => keys().forEach(drop));

  // A field with `data-keeps` is saved until its form is accepted: comments, guidance, tick boxes.
  const keptFields = (within) => (person ? all("[data-keeps]", within) : []);
  const keyOf = (field) => `field ${person} ${field.name} ${field.dataset.keeps}`;
  for (const field of keptFields()) {
    const key = keyOf(field);
    const part = field.type === "checkbox" ? "checked" : "value";
    if (read(key) && !field.disabled) field[part] = read(key).typed;
    field.addEventListener("input", () => write(key, { typed: field[part] }));
    // Cancelling an edit of a review keeps the comment, which goes with any answer.
    if (field.form.id !== "decide") one("[data-discards]", field.form)?.addEventListener("click", () => drop(key));
  }

  const editKey = `edit ${person} ${location.pathname}`;

  // Undefined if a secret may be in it and there is no telling where, as in JSON that is half typed.
  const withoutSecrets = (json) => {
    const names = JSON.parse(fields().dataset.secrets).map((name) => name.toLowerCase());
    try {
      let masked = false;
      const value = JSON.parse(json, (name, item) => {
        if (item === null || item === "********" || !names.includes(name.toLowerCase())) return item;
        masked = true;
        return "********";
      });
      // Written anew, a long number would be rounded.
      return !masked ? json : /\d{16}/.test(json) ? undefined : JSON.stringify(value, null, 2);
    } catch {
      return names.some((name) => json.toLowerCase().includes(name)) ? undefined : json;
    }
  };

  const save = () => {
    const typed = Object.fromEntries(new FormData(form));
    for (const name of ["csrf", "comment", "shown"]) delete typed[name];
    for (const { name, value } of all("[type=password]", form)) {
      delete typed[name];
      if (value) typed[`${name}:again`] = "1";
    }
    for (const { name, value } of all(".arg-json", form)) typed[name] = withoutSecrets(value) ?? read(editKey)?.typed[name];
    return write(editKey, { to: form.getAttribute("action"), typed });
  };

  // Only the server can make the form again, since a person may have added or removed fields.
  const restore = async ({ to, typed }) => {
    const isOpen = fields() && to.split("&")[0] === form.getAttribute("action").split("&")[0];
    const isReview = Boolean(one("#unsent"));
    if (!isReview && to !== form?.getAttribute("action")) return;
    const action = !isReview ? "preview" : isOpen ? "restore" : "recall";
    const body = new URLSearchParams({ ...typed, action, csrf: one("[name=csrf]").value, "arg:restored": "1" });
    const answer = await fetch(to, { method: "POST", body, redirect: "error" });
    if (answer.status >= 500) return;
    const page = new DOMParser().parseFromString(await answer.text(), "text/html");
    const [again, unsent] = [one(".arg-form[data-restored]", page), one("#unsent", page)];
    if (unsent) one("#unsent").replaceWith(unsent);
    if (again && isOpen && !touched) {
      fields().replaceWith(again);
      one("[data-notice]", again).scrollIntoView({ block: "nearest" });
      form.dispatchEvent(new Event("restored"));
    } else if (!touched && !one("[data-resumes]")) drop(editKey);
  };

  let touched = false;
  if (person && fields()) {
    form.addEventListener("input", ({ target }) => {
      touched ||= Boolean(target.closest(".arg-form"));
      if (touched) save();
    });
  }
  if (person && one(".arg-form[data-changed]")) save();
  else if (one(".arg-form[data-posted]")) drop(editKey);
  else if (person && read(editKey)) restore(read(editKey)).catch(() => {});

  // A reload would send the last post again, in place of all that has been typed since.
  if (person && one(".arg-form[data-posted]")) history.replaceState(null, "", location.href);

  on("click", "[data-discards]", () => {
    drop(editKey);
    one("#unsent")?.toggleAttribute("hidden", true);
  });

  on("submit", "form", (sent, { defaultPrevented, submitter }) => {
    const hasEdit = sent === form;
    if (!person || (hasEdit && defaultPrevented)) return;
    // A button that adds or removes a field changes the draft, and sends nothing.
    const answers = !hasEdit || (submitter?.name === "action" && submitter.value !== "preview");
    const drafts = [...keptFields(sent).map(keyOf), ...(hasEdit ? [editKey] : [])].filter(read);
    for (const key of drafts) write(key, { ...read(key), sent: answers });
    const isKept = drafts.includes(editKey) || (!touched && stored(() => true));
    if (sent.elements.drafted) sent.elements.drafted.value = isKept ? "1" : "";
  });
}
