
// The dependency graph and the timeline.

const MOST_LABELLED = 48, MOST_NODES = 3000, MOST_LANES = 300;
const ROOMY = { width: 150, height: 44, across: 44, down: 12, rows: 8 };
const DENSE = { width: 13, height: 13, across: 26, down: 4, rows: 16 };

// A column that is too tall is folded into several, side by side.
function layOut(tasks, size) {
  const columns = new Map(), places = new Map();
  for (const task of [...tasks].sort((a, b) => a.column - b.column)) {
    columns.set(task.column, columns.get(task.column) ?? []).get(task.column).push(task);
  }
  const pitch = size.height + size.down, fold = size.width + size.down;
  const tallest = Math.min(size.rows, Math.max(...[...columns.values()].map((column) => column.length)));
  let left = 1;
  for (const column of columns.values()) {
    // Near what it needs, so that few edges cross.
    const pull = (task) => task.needs.reduce((sum, id) => sum + (places.get(id)?.y ?? 0), 0) / (task.needs.length || 1);
    column.sort((a, b) => pull(a) - pull(b));
    const folds = Math.ceil(column.length / size.rows), rows = Math.ceil(column.length / folds);
    const top = 1 + ((tallest - rows) * pitch) / 2;
    column.forEach((task, n) => places.set(task.id, { x: left + Math.floor(n / rows) * fold, y: top + (n % rows) * pitch }));
    left += folds * fold - size.down + size.across;
  }
  return { places, width: left - size.across + 1, height: tallest * pitch - size.down + 2 };
}

function graph(all) {
  const present = all.filter((task) => task.state !== "removed");
  const tasks = present.length > MOST_NODES ? foremost(present).slice(0, MOST_NODES) : present;
  if (!tasks.length) return quiet("There is no task yet.");
  const labelled = tasks.length <= MOST_LABELLED, size = labelled ? ROOMY : DENSE;
  const { places, width, height } = layOut(tasks, size);

  function edge(from, to) {
    const x = from.x + size.width, y = from.y + size.height / 2, end = to.y + size.height / 2, bend = to.x - size.across / 2;
    return svg("path", { class: "edge", d: `M${x} ${y}H${Math.max(x, to.x - size.across)}C${bend} ${y} ${bend} ${end} ${to.x} ${end}` });
  }
  function node(task) {
    const { x, y } = places.get(task.id), onclick = () => openTask(task.id);
    function onkeydown(event) {
      if (!["Enter", " "].includes(event.key)) return;
      event.preventDefault();
      onclick();
    }
    // Hundreds of stops would trap the keyboard, which reaches each task in the list below.
    const reachable = labelled ? { tabindex: 0, role: "button", "data-key": task.id, onkeydown } : {};
    return svg("g", { class: `node ${task.colour}`, transform: `translate(${x} ${y})`, onclick, ...reachable },
      svg("title", {}, `${task.id}: ${task.word}${task.waits_for ? `, waits for ${task.waits_for}` : ""}`),
      svg("rect", { width: size.width, height: size.height, rx: labelled ? 7 : 3 }),
      labelled && [
        svg("text", { x: 10, y: 19 }, task.id.length > 16 ? `${task.id.slice(0, 15)}…` : task.id),
        svg("text", { x: 10, y: 35, class: "word" }, task.word),
      ]);
  }
  // Among hundreds, all edges together are noise. Those from tasks that are stuck or underway show what is held up.
  const sources = new Set(tasks.filter((task) => labelled || !["complete", "pending"].includes(task.state)).map((task) => task.id));
  const edges = tasks.flatMap((task) =>
    task.needs.filter((id) => sources.has(id)).map((id) => edge(places.get(id), places.get(task.id))));
  return [
    svg("svg", { width, height, class: labelled ? "" : "dense" }, edges.slice(0, 4 * MOST_NODES), tasks.map(node)),
    tasks.length < present.length && quiet(`${counted(present.length - tasks.length, "more task")} left out.`),
  ];
}

const SPAN_COLOURS = { "musician": "cyan", "check": "green", "helper or hook": "magenta", "failed": "red", "stopped": "dim" };

function spanKind(span) {
  if (span.outcome === "stopped") return "stopped";
  if (span.ended_at && span.exit_status !== 0 && span.outcome !== "lingered") return "failed";
  return span.role in SPAN_COLOURS ? span.role : "helper or hook";
}

function timeline(spans, now) {
  if (!spans.length) return quiet("No session has run yet.");
  const endOf = (span) => (span.ended_at ? seconds(span.ended_at) : now);
  const lanes = new Map();
  for (const span of spans) lanes.set(span.task_id, lanes.get(span.task_id) ?? []).get(span.task_id).push(span);
  const shown = [...lanes].slice(-MOST_LANES), all = shown.flatMap(([, own]) => own);
  const first = Math.min(...all.map((span) => seconds(span.started_at))), last = Math.max(...all.map(endOf));
  const share = (time) => `${(100 * time) / Math.max(last - first, 0.001)}%`;

  function bar(span) {
    const began = seconds(span.started_at), took = endOf(span) - began;
    const title = `${span.role} at ${clock(began)}, ${duration(took)}`;
    return html("span", { class: SPAN_COLOURS[spanKind(span)], title, style: { left: share(began - first), width: share(took) } });
  }
  const lane = (label, content) => html("div", { class: "lane" }, html("code", {}, label), content);
  const ticks = [clock(first), duration(last - first), clock(last)].map((words) => html("span", {}, words));
  return [
    shown.length < lanes.size && quiet(`The newest ${MOST_LANES} tasks.`),
    lane("", html("div", { class: "axis" }, ticks)),
    ...shown.map(([id, own]) => lane(id, html("div", { class: "track" }, own.map(bar)))),
  ];
}
