// The styles make a new page's buttons ignore clicks for a moment. Someone who keeps clicking has
// not seen the new page yet, so each click restarts the delay.
{
  const delay = () => one(".bar .actions")?.getAnimations()[0];

  on("pointerdown", ".bar", (bar, { target }) => {
    if (delay() && !target.matches("textarea")) delay().currentTime = 0;
  });
  // An answer chosen with a keyboard shortcut is deliberate, so it is not delayed.
  on("submit", "form", (form, event) => {
    if (delay() && event.submitter?.matches(".bar .actions :not(.armed)")) event.preventDefault();
  });
}
