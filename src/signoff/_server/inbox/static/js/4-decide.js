// A double click sends a form only once.
{
  on("submit", "form[method=post]", (sent, event) => {
    if (event.defaultPrevented || event.submitter?.formMethod === "dialog") return;
    if (sent.classList.contains("sending")) event.preventDefault();
    else sent.classList.add("sending");
    // The person may stop the browser, and must then be able to send the form again.
    setTimeout(() => sent.classList.remove("sending"), sent.dataset.patience ?? 5000);
  });
  addEventListener("pageshow", () => all(".sending").forEach((sent) => sent.classList.remove("sending")));
}
