// Helpers and small conveniences for every page. Deciding works without any script.
"use strict";

const one = (selector, within = document) => within.querySelector(selector);
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const inSight = (element) => element.getClientRects().length > 0;
const on = (type, selector, handle) =>
  document.addEventListener(type, (event) => {
    const found = event.target.closest?.(selector);
    if (found) handle(found, event);
  });

// The cookie tells the server the browser's time zone. The first page's times are converted here.
{
  const { lang, dataset } = document.documentElement;
  const { timeZone } = Intl.DateTimeFormat().resolvedOptions();
  document.cookie = `signoff_zone=${timeZone}; path=${dataset.root}/; max-age=31536000; samesite=lax`;
  const local = new Intl.DateTimeFormat(lang, { dateStyle: "medium", timeStyle: "short", hourCycle: "h23" });
  for (const time of all("time[data-utc]")) time.textContent = local.format(new Date(time.dateTime));
}

// Take the confirmation out of the URL, so that a reload does not show it again.
const showsConfirmation = /[?&](said|decided)=/.test(location.search) || Boolean(one("[data-answered]"));
{
  const address = new URL(location);
  address.searchParams.delete("said");
  address.searchParams.delete("decided");
  if (showsConfirmation) history.replaceState(null, "", address);
}

document.addEventListener("click", (event) => {
  for (const menu of all(".menu[open]")) menu.open = menu.contains(event.target);
});
on("click", "[data-opens]", (button) => document.getElementById(button.dataset.opens).showModal());
on("click", "dialog", (dialog, event) => event.target === dialog && dialog.close());
on("click", "[data-copies]", async (button) => {
  const source = document.getElementById(button.dataset.copies);
  getSelection().selectAllChildren(source);
  await navigator.clipboard?.writeText(source.textContent);
  if (navigator.clipboard) button.textContent = button.dataset.copied;
});

function countPicked() {
  const boxes = all("input[name=id], input[name=item]").filter((box) => !box.disabled);
  const count = boxes.filter((box) => box.checked).length;
  for (const label of all("[data-picked]")) label.textContent = label.dataset.picked.replace("#", count);
  for (const box of all("[data-all]")) {
    box.checked = count > 0 && count === boxes.length;
    box.indeterminate = count > 0 && count < boxes.length;
  }
}

on("change", "[type=checkbox]", (box) => {
  if (box.dataset.all) for (const each of all(`input[name=${box.dataset.all}]:enabled`)) each.checked = box.checked;
  countPicked();
});
addEventListener("pageshow", countPicked);
