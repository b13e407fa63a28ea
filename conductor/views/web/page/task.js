
// The drawer: one task's story, diff and log.

const opened = { id: null, part: "Story" };
const STEP_COLOURS = {
  complete: "green", error: "yellow", skipped: "yellow", degraded: "yellow", failed: "red", question: "red",
  awaiting_operator: "red", escalated: "magenta", revision: "magenta", repetiteur: "magenta",
};
const SAID_COLOURS = { session: "heading", end: "dim", does: "cyan", result: "dim", stderr: "dim", notice: "yellow" };

async function openTask(id, part = "Story") {
  Object.assign(opened, { id, part });
  try {
    await refreshTask();
    if (!byId("drawer").open) byId("drawer").showModal();
  } catch (error) {
    toast(error.message, "red");
  }
}

async function refreshTask() {
  const { id, part } = opened;
  if (id === null) return;
  const task = await ask(`/api/task?${new URLSearchParams({ id, part: part.toLowerCase() })}`);
  if (id !== opened.id || part !== opened.part) return;
  const { word, colour } = run.tasks.find((other) => other.id === id);
  draw("task-title", [id, word], () => [html("h2", {}, id), pill(word, colour)]);
  draw("task-facts", [id, task.definition, task.waits_for, task.cost_usd, task.recovery_hints], () => taskFacts(task));
  draw("task-steering", [id, task.state], () => taskSteering(task));
  drawTabs("task-tabs", ["Story", "Diff", "Log"], part, (chosen) => openTask(id, chosen));
  const [shown, make] = { Story: [task.story, story], Diff: [[task.about, task.diff], diff], Log: [task.log, log] }[part];
  draw("task-body", [id, part, shown], () => make(task));
}

function taskFacts({ definition, waits_for, agent, cost_usd, recovery_hints }) {
  const work = definition.prompt ?? definition.run ?? "";
  const folded = (key, summary, ...content) =>
    html("details", { "data-key": key }, html("summary", {}, summary), html("div", { class: "stack" }, ...content));
  const notes = [
    waits_for && `Waits for ${waits_for}`, agent && `Agent: ${agent}`, cost_usd && `$${cost_usd.toFixed(2)}`,
    definition.check && `Check: ${definition.check.join(", ")}`,
  ];
  return [
    work.length > 240 ? folded("work", firstLine(work).slice(0, 120), html("pre", {}, work))
      : definition.run ? command(work) : html("p", {}, work),
    quiet(notes.filter(Boolean).join(" · ")),
    recovery_hints.length && folded("hints", "Commands that go on from here",
      ...recovery_hints.map((hint) => html("div", {}, quiet(hint.label), command(hint.command)))),
  ];
}

function taskSteering({ id: task, state, landing }) {
  const note = `note ${task}`, stuck = ["awaiting_operator", "skipped"].includes(state);
  if (state === "removed" || (state === "complete" && !landing)) return [];
  const buttons = state === "complete"
    ? [steering("Revert", { action: "revert", task }, { note, kind: "red", warning: `Land a revert of ${task}, and open it again?` })]
    : [
      !stuck && steering("Tell", { action: "tell", task }, { note }),
      !["working", "pending"].includes(state) && steering("Retry", { action: "retry", task }, { note }),
      state !== "skipped" && steering("Skip", { action: "skip", task }, { kind: "red", warning: `Go on without ${task}?` }),
    ];
  return html("div", { class: "row" }, html("div", { class: "row grow" }, noteBox(note, "Words for the musician")), buttons);
}

// A long message is folded under its first line.
function passage(text, key) {
  const [first, ...rest] = text.split("\n").filter((line) => line.trim());
  if (rest.length < 4) return html("pre", {}, [first, ...rest].join("\n"));
  return html("details", { "data-key": key }, html("summary", {}, first), html("pre", {}, text.slice(text.indexOf(first) + first.length).trim()));
}

function story(task) {
  const step = ({ timestamp, event, word, text }, n) => html("div", { class: "step" },
    html("time", {}, clock(seconds(timestamp))),
    html("b", { class: `toned ${STEP_COLOURS[event] ?? ""}` }, word),
    text.trim() && passage(text, `step ${task.id} ${n}`));
  return task.story.length ? task.story.map(step) : quiet("Nothing has happened to it yet.");
}

function diff(task) {
  const colour = (line) => (line.startsWith("diff ") ? "heading" : { "+": "green", "-": "red", "@": "cyan" }[line[0]] ?? "");
  const lines = task.diff.split("\n").filter((line) => !/^(index [0-9a-f]|(---|\+\+\+) ([ab]\/|\/dev\/null))/.test(line));
  return [quiet(task.about), html("div", { class: "lines" }, lines.map((line) => html("pre", { class: colour(line) }, line)))];
}

function log(task) {
  const line = ({ kind, text }) => html("pre", { class: SAID_COLOURS[kind] ?? "" }, kind === "does" && "→ ", text);
  return task.log.length ? html("div", { class: "lines" }, task.log.map(line)) : quiet("No session has run for it.");
}

byId("close").onclick = () => byId("drawer").close();
byId("drawer").onclose = () => (opened.id = null);
