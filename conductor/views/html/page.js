// Keeps the view fresh, and sends its forms. The server draws everything, and the address holds all state.

const POLL = 800, PATIENCE = 4000, SETTLING = 1000;  // ms
const byId = (id) => document.getElementById(id);
const idOf = (node) => node.getAttribute?.("id");  // a form's field that is named "id" hides the property
const parse = (text) => new DOMParser().parseFromString(text, "text/html");
const sending = new Set();
let title = document.title, shown = {}, refreshing = Promise.resolve(), settled = true, settling, pointer = [-1, -1];

// Changing the view in place keeps the focus, the scroll, what is unfolded and what is typed.

function morph(old, fresh, known) {
  if (old.isEqualNode(fresh)) return;
  if (old.nodeType !== Node.ELEMENT_NODE) return void (old.data = fresh.data);
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (name === "open" || value === old.getAttribute(name)) continue;
    if (value === null) old.removeAttribute(name);
    else old.setAttribute(name, value);
  }
  const spare = [...old.childNodes].filter((node) => !idOf(node));
  const pairs = [...fresh.childNodes].map((child) => {
    const twin = idOf(child) ? known.get(idOf(child)) : spare[0]?.nodeName === child.nodeName && spare.shift();
    return [twin && twin.nodeName === child.nodeName ? twin : child.cloneNode(), child];
  });
  const kept = new Set(pairs.map(([twin]) => twin));
  for (const node of [...old.childNodes]) if (!kept.has(node)) node.remove();
  let next = old.firstChild;
  for (const [twin, child] of pairs) {
    if (twin === next) next = next.nextSibling;
    else old.insertBefore(twin, next);
    morph(twin, child, known);
  }
}

function buttonUnderPointer() {
  const button = document.elementFromPoint(...pointer)?.closest("form[method=post] button");
  return button && `${idOf(button.form)} ${button.textContent}`;
}

function show(page) {
  const focused = document.activeElement, aimedAt = buttonUnderPointer(), around = [];
  for (let node = focused; node; node = node.parentElement) around.push(node);
  morph(byId("view"), page.getElementById("view"), new Map([...document.querySelectorAll("[id]")].map((node) => [idOf(node), node])));
  title = page.title;
  if (document.activeElement !== focused) {
    const nearest = around.find((node) => node.isConnected && (node === focused || node.hasAttribute("tabindex")));
    (nearest ?? byId("main")).focus({ preventScroll: true });
  }
  if (![undefined, null, aimedAt].includes(buttonUnderPointer())) settle();
  lockButtons();
}

// A second click, or one that was aimed before the view changed, must not land on what has moved under the pointer.

function settle() {
  settled = false;
  clearTimeout(settling);
  settling = setTimeout(() => {
    settled = true;
    lockButtons();
  }, SETTLING);
  lockButtons();
}

const isLocked = (form) => !settled || sending.has(idOf(form));

function lockButtons() {
  for (const button of document.querySelectorAll("form[method=post] button")) {
    button.ariaDisabled = isLocked(button.form) ? "true" : null;
  }
}

// Refreshing

function sayStale(why) {
  const words = why ? `Not live. ${why}` : "";
  if (byId("stale").textContent !== words) byId("stale").textContent = words;
  document.body.classList.toggle("stale", Boolean(why));
  document.title = why ? `Not live: ${byId("name").textContent}` : title;
}

// A log follows only while its reader is at its end. Anywhere else it stays on the stretch that is shown.
let logEnd = byId("log")?.dataset.end;
const isFollowing = (log) => logEnd && log.scrollHeight - log.scrollTop - log.clientHeight < 4;
const scrollToEnd = (log) => (log.scrollTop = log.scrollHeight);

// One at a time, so that an old answer never replaces a newer one.
const refresh = (afresh) => (refreshing = refreshing.then(() => fetchView(afresh)));

async function fetchView(afresh) {
  const log = byId("log"), following = log && isFollowing(log);
  const watchdog = setTimeout(() => sayStale("The server of this page is not answering."), PATIENCE);
  try {
    const address = following ? logEnd : (log?.dataset.here ?? location.href);
    const response = await fetch(address, { headers: { "If-None-Match": !afresh && address === shown.address ? shown.version : "" } });
    const page = parse(await response.text());
    if (log && following !== isFollowing(log)) return;
    if (response.ok) {
      // The line that a note is being written on must stay the same line.
      if (!afresh && byId("note")) page.getElementById("diff")?.replaceWith(byId("diff").cloneNode(true));
      show(page);
      shown = { address, version: response.headers.get("ETag") };
      logEnd ??= byId("log")?.dataset.end;
      if (following && byId("log")) scrollToEnd(byId("log"));
    }
    sayStale(response.status >= 400 && wordsOf(page));
  } catch {
    sayStale("The server of this page has ended, or cannot be reached.");
  } finally {
    clearTimeout(watchdog);
  }
}

async function poll() {
  const began = performance.now();
  await refresh();
  const rest = Math.min(3 * (performance.now() - began), PATIENCE);  // so that a heavy view leaves the run its machine
  setTimeout(poll, Math.max(rest, document.hidden ? 5 * POLL : POLL));
}

function goInPlace(address) {
  history.replaceState(null, "", address);
  return refresh(true);
}

// Forms

const wordsOf = (page) => page.getElementById("words")?.textContent ?? page.body.textContent;

function say(words, colour) {
  byId("notice").className = colour;
  byId("said").textContent = words;
}

async function send(form, button) {
  const question = button?.dataset.confirm;
  if (isLocked(form) || (question && !confirm(question))) return;
  const address = button?.getAttribute("formaction") ?? form.getAttribute("action");
  sending.add(idOf(form));
  settle();
  say(`${button?.textContent ?? "Sending"}…`, "cyan");
  try {
    const response = await fetch(address, { method: "POST", body: new URLSearchParams(new FormData(form, button)) });
    say(wordsOf(parse(await response.text())), response.ok ? "green" : "red");
    if (response.ok) form.reset();
    await goInPlace((response.ok && form.dataset.then) || location.href);
  } catch {
    say("No reply came, so this may or may not have been done.", "red");
  }
  sending.delete(idOf(form));
  settle();
}

addEventListener("submit", async (event) => {
  const form = event.target;
  if (form.method === "post") {
    event.preventDefault();
    await send(form, event.submitter);
  } else if (idOf(form) === "lines") {
    event.preventDefault();
    await goInPlace(`?${new URLSearchParams(new FormData(form, event.submitter))}`);
    byId("note-words")?.focus();
  }
});

addEventListener("change", ({ target }) => {
  if (target.name !== "without") return;
  const address = new URL(location);
  address.searchParams.delete("without");
  for (const task of new FormData(target.form).getAll("without")) address.searchParams.append("without", task);
  goInPlace(address);
});

addEventListener("click", ({ target }) => {
  if (target.id === "dismiss") say("", "");
  if (target.matches(".copy")) {
    navigator.clipboard.writeText(target.previousElementSibling.textContent).then(() => say("Copied.", "green"));
  }
});

// Each file of a diff is one stop for Tab, and the arrows move within it.
addEventListener("keydown", (event) => {
  const { target, key } = event, step = { ArrowDown: 1, ArrowUp: -1 }[key];
  if (step && target.name === "line") {
    const lines = [...target.closest(".rows").querySelectorAll("button[name=line]")];
    lines[lines.indexOf(target) + step]?.focus();
    event.preventDefault();
  }
  if (key === "Enter" && (event.ctrlKey || event.metaKey) && target.matches("textarea")) {
    target.form.requestSubmit(target.form.querySelector("button.primary"));
  }
});

addEventListener("pointermove", (event) => (pointer = [event.clientX, event.clientY]));

if (byId("log")?.dataset.scroll) scrollToEnd(byId("log"));
poll();
