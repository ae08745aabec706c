// Live updates. They change words in boxes of fixed size and raise a floating notice. They never
// add, remove or move anything, since a finger may be on its way to a button.
{
  const main = one("main[data-live]");
  const EVERY = 3000;
  let timer;

  const showTime = (place, { text, soon }) => {
    place.textContent = text;
    place.classList.toggle("soon", Boolean(soon));
  };

  const apply = ({ news, reload, stale, left, rows = {} }) => {
    if (reload && !one("input:focus, .menu[open], dialog[open]")) return location.reload();
    for (const row of all("li.row[data-id]")) {
      const now = rows[row.dataset.id];
      if (!now) continue;
      showTime(one(".when", row), now);
      row.classList.toggle("gone", Boolean(now.gone));
    }
    if (left) showTime(one("#time-left"), left);
    if (stale) for (const button of all("#decide .bar button")) button.disabled = true;
    const notice = one("#news");
    if (news && one("span", notice).textContent !== news) one("span", notice).textContent = news;
    notice.hidden = !news;
  };

  const poll = async () => {
    try {
      const answer = await fetch(main.dataset.live, { redirect: "error" });
      if (answer.ok) apply(await answer.json());
    } catch {
      // The server is away, or the session has ended. The next poll or click finds out.
    }
    clearTimeout(timer);
    if (!document.hidden) timer = setTimeout(poll, EVERY);
  };

  if (main) {
    timer = setTimeout(poll, EVERY);
    document.addEventListener("visibilitychange", () => document.hidden || poll());
  }
}
