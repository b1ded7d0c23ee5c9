// Reloads a tab whose sign-in has ended or been replaced, so that it shows the sign-in form or the new name.
window.linklensWatch ??= (() => {
  async function check() {
    const visitor = document.querySelector(".ll-visitor")?.dataset;
    const answer = visitor && (await fetch(visitor.check, { cache: "no-store" }).catch(() => null));
    if (answer?.status === 401 || (answer?.ok && (await answer.text()) !== visitor.pass)) location.reload();
  }
  addEventListener("focus", check);
  // The server closes such a tab's socket at its next click, and a new password comes with a restart.
  return setInterval(() => document.querySelector("[data-test-connection-state=CONNECTED]") || check(), 1000);
})();
