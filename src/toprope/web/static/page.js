// The page works without this file. It applies filters at once, and keeps a changing view current.
for (const select of document.querySelectorAll("form[method=get] select")) {
  select.addEventListener("change", () => select.form.submit());
}

async function refresh() {
  const shown = document.querySelector("main[data-refresh]");
  if (!shown) return;
  const inUse = document.hidden || shown.querySelector("input:focus, select:focus") || String(getSelection());
  if (!inUse) {
    const answer = await fetch(location.href);
    if (!answer.ok) return location.reload();
    const fresh = new DOMParser().parseFromString(await answer.text(), "text/html").querySelector("main");
    if (!("refresh" in fresh.dataset)) return location.reload();
    if (fresh.innerHTML !== shown.innerHTML) shown.replaceWith(fresh);
  }
  setTimeout(refresh, 1500);
}
setTimeout(refresh, 1500);
