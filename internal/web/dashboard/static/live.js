// Keeps a page current. Every page is whole without it.

const tickMillis = 4000;
const reconnectMillis = 1000;
// A stream beats every second.
const silenceMillis = 5000;
const maxEvents = 2000;

const trace = document.getElementById("trace");
let after = trace?.dataset.after ?? "0";
/** @type {EventSource | undefined} */
let source;
let refreshes = 0;
let shown = 0;

/** What does not answer: the stream, or the page's own address. */
const lost = { stream: false, page: false };
let heardAt = Date.now();
let connectedAt = 0;

/** @param {Partial<typeof lost>} now */
function showLost(now) {
  Object.assign(lost, now);
  document.getElementById("offline")?.toggleAttribute("hidden", !lost.stream && !lost.page);
}

/**
 * Lists the controls of a region that look like this one, so that its twin is found though it has no id.
 * @param {Element} region
 * @param {Element} control
 */
function alike(region, control) {
  /** @param {Element} e */
  const look = (e) => e.id || `${e.getAttribute("href")} ${e.closest("details")?.id}`;
  return [...region.querySelectorAll(control.localName)].filter((other) => look(other) === look(control));
}

/**
 * Replaces a region, and keeps what the reader has opened, typed or focused in it.
 * @param {Element} region
 * @param {HTMLElement} fresh
 */
function replace(region, fresh) {
  for (const old of region.querySelectorAll("details[id], input[id]")) {
    const twin = fresh.querySelector(`#${CSS.escape(old.id)}`);
    twin?.toggleAttribute("open", old.hasAttribute("open"));
    if (old instanceof HTMLInputElement) twin?.setAttribute("value", old.value);
  }
  if (region.isEqualNode(fresh)) return;
  const focused = document.activeElement;
  if (!focused || !region.contains(focused)) return region.replaceWith(fresh);
  const twins = alike(fresh, focused);
  const twin = twins[alike(region, focused).indexOf(focused)] ?? twins[0];
  region.replaceWith(fresh);
  // Where the control is gone, Tab goes on from its region and not from the top of the page.
  if (!twin) fresh.tabIndex = -1;
  const heir = twin ?? fresh;
  if (heir instanceof HTMLElement || heir instanceof SVGElement) heir.focus({ preventScroll: true });
  if (focused instanceof HTMLInputElement && heir instanceof HTMLInputElement) heir.setSelectionRange(focused.selectionStart, focused.selectionEnd);
}

/** Gives up on an answer that does not begin. A long page may take its time after that. */
async function fetchPage() {
  const stall = new AbortController();
  const timer = setTimeout(() => stall.abort(), silenceMillis);
  try {
    return await fetch(location.href, { signal: stall.signal });
  } finally {
    clearTimeout(timer);
  }
}

async function refresh() {
  const turn = ++refreshes;
  try {
    const response = await fetchPage();
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    if (response.redirected || response.status === 403 || response.status === 404) return location.reload();
    if (turn < shown) return;
    shown = turn;
    showLost({ page: !response.ok });
    for (const region of document.querySelectorAll("[data-live]")) {
      const fresh = page.getElementById(region.id);
      if (fresh) replace(region, fresh);
    }
  } catch {
    if (turn > shown) showLost({ page: true });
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
  source = undefined;
  const address = trace?.dataset.stream ?? document.getElementById("run-head")?.dataset.stream;
  if (!address || document.hidden) return;
  connectedAt = Date.now();
  source = new EventSource(`${address}?after=${after}`);
  source.addEventListener("beat", () => {
    heardAt = Date.now();
    showLost({ stream: false });
    if (lost.page) refresh();
  });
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

// A connection can stall without an error, as when a laptop changes networks.
function watch() {
  if (!source || Date.now() - heardAt < silenceMillis) return;
  showLost({ stream: true });
  if (Date.now() - connectedAt > silenceMillis) connect();
}

connect();
document.addEventListener("visibilitychange", () => {
  heardAt = Date.now();
  connect();
});
setInterval(watch, reconnectMillis);
setInterval(() => {
  if (!document.hidden && document.querySelector("[data-ticking]") && getSelection()?.isCollapsed) refresh();
}, tickMillis);
