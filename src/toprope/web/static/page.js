// The page works without this file. It applies choices at once, and keeps a changing view current.
const PAUSE = 1500;

document.addEventListener("change", ({ target }) => {
  if (target.matches("form[method=get] select")) target.form.requestSubmit();
  if (target.matches("input[type=radio]")) {
    target.form.elements.focus.value = target.id;
    target.form.requestSubmit(target.form.querySelector("[value=choose]"));
  }
});

// A second click must not send a form again.
document.addEventListener("submit", (event) => {
  if (event.target.method !== "post") return;
  if (event.target.sent) event.preventDefault();
  event.target.sent = true;
});

// After Back, browsers put back what was last typed, which is not what the page shows.
addEventListener("pageshow", () => setTimeout(() => {
  for (const form of document.forms) {
    form.reset();
    form.sent = false;
  }
}));

const CONTROLS = "a, button, summary, input, select";
const nameOf = (control) => [control.tagName, control.href, control.form?.action, control.name, control.parentNode.id,
  control.tagName === "BUTTON" && control.value].join();

function replace(shown, fresh) {
  const focused = shown.contains(document.activeElement) && document.activeElement;
  const successor = focused && [...fresh.querySelectorAll(CONTROLS)].find((each) => nameOf(each) === nameOf(focused));
  for (const open of shown.querySelectorAll("details[id][open]")) {
    fresh.querySelector(`#${CSS.escape(open.id)}`)?.setAttribute("open", "");
  }
  shown.replaceWith(fresh);
  if (successor) successor.focus({ preventScroll: true });
}

function inUse(shown) {
  const typed = [...shown.querySelectorAll("input")].some((input) => input.value !== input.defaultValue);
  return typed || shown.querySelector("input:focus, select:focus, [method=post] button:hover") || String(getSelection());
}

let last = document.querySelector("main").innerHTML;

async function update(shown) {
  const answer = await fetch(location.href, { headers: { "X-Refresh": "1" } });
  if (!answer.ok) return location.reload();
  const fresh = new DOMParser().parseFromString(await answer.text(), "text/html").querySelector("main");
  if (fresh.innerHTML === last || inUse(shown)) return;
  last = fresh.innerHTML;
  replace(shown, fresh);
}

async function refresh() {
  const shown = document.querySelector("main[data-refresh]");
  if (!shown) return;
  const started = performance.now();
  if (!document.hidden) {
    const lost = await update(shown).then(() => false, () => true);
    document.querySelector("#lost").hidden = !lost;
    for (const claim of document.querySelectorAll("[data-now]")) claim.hidden = lost;
  }
  // Slow answers are asked for less often.
  setTimeout(refresh, Math.max(PAUSE, 3 * (performance.now() - started)));
}
setTimeout(refresh, PAUSE);
