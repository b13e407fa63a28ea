
// The page: what needs the user first, then the charts and the tasks.

const POLL = 700, PAGE = 50, MOST_QUESTIONS = 5;
const URGENCY = ["red", "magenta", "cyan", "yellow", "dim", "green"];
const RUN_COLOURS = { running: "cyan", finished: "green", stopped: "yellow" };
const HELD = { drain: "draining", pause: "paused" };
const ANSWERS = {
  approve: "Approve", retry: "Retry", fix_applied: "I have fixed it", use_alternative: "Use my note instead",
  skip: "Skip", abort: "Abort the run",
};
let run = null, chart = "Graph", listed = PAGE;

const foremost = (tasks) => [...tasks].sort((a, b) => URGENCY.indexOf(a.colour) - URGENCY.indexOf(b.colour));

function drawHeader() {
  const live = run.state === "running", held = run.holds.map((hold) => HELD[hold.reason]).find(Boolean);
  const word = run.state === "dead" ? "daemon dead" : (live && held) || run.state;
  const took = run.started_at && duration((run.ended_at ? seconds(run.ended_at) : run.now) - seconds(run.started_at));
  document.title = `${run.questions.length ? `(${run.questions.length}) ` : ""}${run.name}: ${word}`;
  draw("title", [word, took], () =>
    [html("h1", {}, run.name), pill(word, RUN_COLOURS[run.state] ?? "red"), html("span", { class: "quiet" }, took)]);
  draw("goal", run.goal, () => firstLine(run.goal).replace(/^#+ /, "").slice(0, 300));
  draw("controls", [live, held], () => [
    held ? steering("Resume", { action: "resume" }) : live && steering("Pause", { action: "pause" }),
    live && held !== HELD.drain && steering("Drain", { action: "drain" }, { warning: "Let running tasks finish, and then stop the run?" }),
    live && steering("Stop", { action: "stop" }, { kind: "red", warning: "End all sessions now? Their work is kept." }),
  ]);
}

function drawFigures() {
  const done = run.counts.complete ?? 0, asked = run.questions.length, idle = !["running", "finished"].includes(run.state);
  const found = Object.values(run.finding_counts).reduce((sum, count) => sum + count, 0);
  const figures = [
    ["Landed", `${done.toLocaleString()} of ${run.total.toLocaleString()}`, "",
      run.unverified ? `${run.unverified.toLocaleString()} unverified` : done ? "all verified" : "none yet", run.unverified && "yellow"],
    ["Needs you", asked ? counted(asked, "question") : idle ? "A restart" : found ? counted(found, "finding") : "Nothing", asked || idle ? "red" : found && "yellow",
      asked ? `about ${subjectOf(run.questions[0])}${asked > 1 ? " and more" : ""}` : "no open question"],
    ["Cost", run.cost_usd || !run.tokens ? `$${run.cost_usd.toFixed(2)}` : "Not priced", "",
      run.budget_usd ? `of $${run.budget_usd.toFixed(2)}` : run.tokens ? counted(run.tokens, "token") : "as agents report it"],
  ];
  draw("figures", figures, () => figures.map(([label, figure, colour, remark, remarkColour]) =>
    html("div", { class: "card" }, quiet(label), html("b", { class: `toned ${colour || ""}` }, figure),
      html("p", { class: `toned ${remarkColour || "dim"}` }, remark))));
  draw("bar", run.version, () => ["green", "yellow", "red", "magenta", "cyan", "dim"].map((colour) => {
    const flexGrow = run.tasks.filter((task) => task.colour === colour && task.state !== "removed").length;
    return flexGrow && html("span", { class: colour, style: { flexGrow } });
  }));
}

const subjectOf = (question) => (question.task_id === "task-00" ? "the run" : question.task_id);

function questionCard(asked) {
  const [first, ...rest] = asked.problem.split("\n"), more = rest.join("\n").trim();
  const note = `note for question ${asked.id}`;
  const answer = (choice, n) => steering(ANSWERS[choice] ?? choice, { action: "answer", question: asked.id, choice },
    choice === "abort" ? { kind: "red", warning: "Halt the whole run?" } : { note, kind: n ? "" : "primary" });
  // What is to be approved must be in sight.
  const unfolded = asked.subject === "failure" ? {} : { open: "" };
  return html("div", { class: "card alert red stack" },
    html("h2", {}, `Question ${asked.id}, about ${subjectOf(asked)}`),
    html("p", {}, first),
    more && html("details", { "data-key": asked.id, ...unfolded }, html("summary", {}, "Details"), html("pre", {}, more)),
    noteBox(note, asked.subject.startsWith("budget") ? "The new sum" : "A note: the fix, or the new work"),
    html("div", { class: "row" }, asked.choices.map(answer)));
}

function drawNotices() {
  const { state, why, holds, degradations, questions } = run, hidden = questions.length - MOST_QUESTIONS;
  draw("questions", questions.map((asked) => asked.id), () => [
    ...questions.slice(0, MOST_QUESTIONS).map(questionCard),
    hidden > 0 && quiet(`${counted(hidden, "more question")} will follow these.`),
  ]);
  const alert = (colour, ...content) => html("div", { class: `card alert stack ${colour}` }, ...content);
  const cause = state === "dead" ? "The daemon is dead, so nothing starts or lands." : firstLine(why) || "No daemon is up.";
  const more = degradations.length > 3 ? ` and ${degradations.length - 3} more` : "";
  draw("alerts", [state, why, holds, degradations], () => [
    !["running", "finished"].includes(state) &&
      alert(RUN_COLOURS[state] ?? "red", html("p", {}, cause, run.command && " To go on:"), run.command && command(run.command)),
    ...holds.map(({ until, detail }) =>
      alert("yellow", html("p", {}, html("b", {}, until ? `Held until ${clock(seconds(until))}: ` : "Held: "), detail))),
    run.degraded && alert("yellow", html("p", {}, html("b", {}, "Degraded: "), `${degradations.slice(0, 3).join(", ")}${more}.`)),
  ]);
}

function drawChart() {
  drawTabs("chart-tabs", ["Graph", "Timeline"], chart, (chosen) => {
    chart = chosen;
    drawChart();
  });
  const isGraph = chart === "Graph", now = run.ended_at ? seconds(run.ended_at) : run.now;
  draw("chart", [chart, run.version, isGraph || Math.floor(now)], () => (isGraph ? graph(run.tasks) : timeline(run.spans, now)));
  const key = isGraph ? foremost(run.tasks).map((task) => [task.word, task.colour]) : Object.entries(SPAN_COLOURS);
  draw("key", [chart, run.version], () => [...new Map(key)].map(([word, colour]) => html("span", { class: colour }, word)));
}

function drawTasks() {
  const wanted = byId("filter").value.trim().toLowerCase();
  const matching = run.tasks.filter((task) => `${task.id} ${task.title} ${task.word} ${task.state}`.toLowerCase().includes(wanted));
  const sessions = new Map(run.sessions.map((session) => [session.task_id, session]));
  const rows = (matching.length > PAGE ? foremost(matching) : matching).slice(0, listed).map((task) => {
    const session = sessions.get(task.id), place = session?.remote && `on ${session.host}`;
    const doing = session?.action || (task.waits_for ? `waits for ${task.waits_for}` : task.state === "skipped" && task.why);
    const words = [place, doing || (task.title !== task.id && task.title)].filter(Boolean).join(": ");
    return [task.id, task.word, task.colour, words, task.corrections];
  });
  function showMore() {
    listed += 10 * PAGE;
    drawTasks();
  }
  draw("tasks", [rows, matching.length], () => [
    ...rows.map(([id, word, colour, doing, corrections]) =>
      html("button", { class: "task", "data-key": id, onclick: () => openTask(id) },
        html("code", {}, id), pill(word, colour), html("span", { class: "quiet" }, doing),
        html("span", { class: "quiet" }, corrections && counted(corrections, "correction")))),
    !rows.length && quiet("No task matches."),
    matching.length > listed && html("button", { onclick: showMore }, `Show more (${(matching.length - listed).toLocaleString()} left)`),
  ]);
}

async function refresh() {
  try {
    const news = await ask(`/api/run?seen=${run?.version ?? ""}`);
    if (run && news.now < run.now) return;  // overtaken by a later answer
    run = { ...run, ...news };
    for (const part of [drawHeader, drawFigures, drawNotices, drawChart, drawTasks]) part();
    await refreshTask();
    draw("offline", "", () => []);
  } catch (error) {
    const cause = error instanceof TypeError ? "`conductor web` does not answer." : error.message;
    draw("offline", cause, () => `This page is out of date. ${cause}`);
  }
}

async function poll() {
  await refresh();
  setTimeout(poll, document.hidden ? 5 * POLL : POLL);  // a hidden tab's title still tells of a question
}

byId("filter").oninput = drawTasks;
poll();
