// Keeps a page current. Every page is whole without it.

const tickMillis = 4000;
const reconnectMillis = 1000;
const maxEvents = 2000;

const trace = document.getElementById("trace");
let after = trace?.dataset.after ?? "0";
/** @type {EventSource | undefined} */
let source;
let refreshes = 0;

/** @param {boolean} lost */
function showLost(lost) {
  document.getElementById("offline")?.toggleAttribute("hidden", !lost);
}

/**
 * Replaces a region, and keeps what the reader has opened, typed or focused in it.
 * @param {Element} region
 * @param {Element} fresh
 */
function replace(region, fresh) {
  for (const old of region.querySelectorAll("details[id], input[id]")) {
    const twin = fresh.querySelector(`#${CSS.escape(old.id)}`);
    twin?.toggleAttribute("open", old.hasAttribute("open"));
    if (old instanceof HTMLInputElement) twin?.setAttribute("value", old.value);
  }
  if (region.isEqualNode(fresh)) return;
  const focused = document.activeElement?.id;
  region.replaceWith(fresh);
  if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
}

async function refresh() {
  const turn = ++refreshes;
  try {
    const response = await fetch(location.href);
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    if (response.redirected || response.status === 403 || response.status === 404) return location.reload();
    if (turn !== refreshes) return;
    showLost(!response.ok);
    for (const region of document.querySelectorAll("[data-live]")) {
      const fresh = page.getElementById(region.id);
      if (fresh) replace(region, fresh);
    }
  } catch {
    showLost(true);
  }
}

/** @param {{seq: number, kind: string, text: string}} event */
function append(event) {
  if (!trace) return;
  const item = document.createElement("li");
  item.className = `event-${event.kind}`;
  item.appendChild(document.createElement("b")).textContent = event.kind;
  /** @type {HTMLElement} */
  let holder = item;
  const lines = event.text.trim().split("\n").length;
  if (lines > 12) {
    holder = item.appendChild(document.createElement("details"));
    holder.appendChild(document.createElement("summary")).textContent = `${lines} lines`;
  }
  holder.appendChild(document.createElement("pre")).textContent = event.text;
  const following = scrollY > 0 && innerHeight + scrollY >= document.body.scrollHeight - 40;
  trace.append(item);
  if (trace.childElementCount > maxEvents) trace.firstElementChild?.remove();
  if (following) scrollTo(0, document.body.scrollHeight);
  after = String(event.seq);
}

// A hidden tab gives up its stream: a browser allows only a few connections to one host.
function connect() {
  source?.close();
  const address = trace?.dataset.stream ?? document.getElementById("run-head")?.dataset.stream;
  if (!address || document.hidden) return;
  source = new EventSource(`${address}?after=${after}`);
  source.addEventListener("open", () => showLost(false));
  source.addEventListener("trace", (message) => append(JSON.parse(message.data)));
  source.addEventListener("run", (message) => {
    if (String(JSON.parse(message.data).updated) !== document.getElementById("run-head")?.dataset.updated) refresh();
  });
  // EventSource gives up for good on an error status, so it is never left to reconnect by itself.
  source.addEventListener("error", () => {
    source?.close();
    refresh().then(() => setTimeout(connect, reconnectMillis));
  });
}

connect();
document.addEventListener("visibilitychange", connect);
setInterval(() => {
  if (!document.hidden && document.querySelector("[data-ticking]") && getSelection()?.isCollapsed) refresh();
}, tickMillis);
