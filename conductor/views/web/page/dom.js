"use strict";
// Everything is built from elements and text nodes, never from markup, so what a plan or an agent wrote stays text.

const token = new URLSearchParams(location.search).get("token");
const byId = (id) => document.getElementById(id);
const seconds = (stamp) => Date.parse(stamp.replace(" ", "T") + "Z") / 1000;
const clock = (time) => new Date(time * 1000).toLocaleTimeString([], { hourCycle: "h23" });
const counted = (number, noun) => `${number.toLocaleString()} ${noun}${number === 1 ? "" : "s"}`;
const firstLine = (text) => text.trim().split("\n")[0];
const ESCAPE_SEQUENCE = /\x1b(\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(\x07|\x1b\\)?)/g;
const plain = (text) => String(text).replace(ESCAPE_SEQUENCE, "").replace(/[\x00-\x08\x0b-\x1f\u202a-\u202e\u2066-\u2069]/g, "");

function duration(time) {
  const whole = Math.max(0, Math.round(time)), minutes = Math.floor(whole / 60);
  if (minutes >= 60) return `${Math.floor(minutes / 60)}h ${minutes % 60}m`;
  return minutes ? `${minutes}m ${whole % 60}s` : `${whole}s`;
}

function nodes(children) {
  return children.flat().filter(Boolean).map((child) => (child instanceof Node ? child : plain(child)));
}

function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element[name] = value;
    else if (name === "style") Object.assign(element.style, value);
    else element.setAttribute(name, value);
  }
  element.append(...nodes(children));
  return element;
}

const html = (tag, attributes, ...children) => build(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const pill = (word, colour) => html("span", { class: `pill ${colour}` }, word);
const quiet = (...words) => html("p", { class: "quiet" }, ...words);
const command = (words) => html("code", { class: "command" }, words);

// Draws a part anew only when what it shows has changed, and keeps the focus and what was typed or unfolded.
function draw(id, shown, make) {
  const part = byId(id), signature = JSON.stringify(shown);
  if (part.signature === signature) return;
  part.signature = signature;
  const keyed = () => [...part.querySelectorAll("[data-key]")];
  const before = new Map(keyed().map((element) => [element.dataset.key, element]));
  const focused = document.activeElement;
  part.replaceChildren(...nodes([make()]));
  for (const element of keyed()) {
    const old = before.get(element.dataset.key);
    if (old?.open) element.open = true;
    if (old?.tagName === "TEXTAREA") element.replaceWith(old);
    if (old === focused) (old.isConnected ? old : element).focus({ preventScroll: true });
  }
}

function drawTabs(id, names, chosen, choose) {
  const tab = (name) => html("button", { "data-key": name, "aria-pressed": name === chosen, onclick: () => choose(name) }, name);
  draw(id, chosen, () => names.map(tab));
}

async function ask(path, body) {
  const headers = { Authorization: `Bearer ${token}` };
  const response = await fetch(path, body ? { method: "POST", headers, body: JSON.stringify(body) } : { headers });
  if (response.status === 403) throw new Error(await response.text());
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

function toast(words, colour = "") {
  const place = byId(byId("drawer").open ? "drawer-toast" : "toast");
  place.className = `toast ${colour}`;
  place.textContent = words;
  clearTimeout(place.timer);
  place.timer = setTimeout(() => place.replaceChildren(), colour ? 12000 : 5000);
}

// `note` is the key of a text box whose words go with the request. With a `warning`, the user is asked first.
function steering(label, request, { note, warning, kind = "" } = {}) {
  async function onclick({ currentTarget: button }) {
    if (warning && !confirm(warning)) return;
    const box = note && document.querySelector(`[data-key="${CSS.escape(note)}"]`);
    button.disabled = true;
    try {
      toast((await ask("/api/steer", { ...request, note: box?.value ?? "" })).result);
      if (box) box.value = "";
    } catch (error) {
      toast(error.message, "red");
    }
    button.disabled = false;
    refresh();
  }
  return html("button", { class: kind, "data-key": JSON.stringify(request), onclick }, label);
}

const noteBox = (key, label) => html("textarea", { "data-key": key, rows: 1, placeholder: label, "aria-label": label });
