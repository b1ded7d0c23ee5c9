// The review card. A press names the source, the target and the revision that were on screen.
const KEYS = { a: "accept", x: "reject", c: "correct", n: "none", u: "unsure", s: "skip", z: "undo", g: "confirm", escape: "keep" };
const BOUNCE = 250; // ms: nobody reads a card this fast, so the same press again is a slip
const PATIENCE = 10_000; // ms until the keys work again though no answer has come
// Kept here, since the page may build the card anew. Only storing a decision uses a note up.
let draft = { about: null, text: "" };

export default function ({ data, parentElement, setTriggerValue }) {
  const card = parentElement.querySelector(".card"), part = (selector) => card.querySelector(selector);
  const state = (card.state ??= {}), note = part(".note");
  const isNew = state.source !== data.source || state.revision !== data.revision;
  if (isNew || state.answers !== data.answers || state.searched !== data.searched) state.sent = null;
  if (isNew) state.asking = null; // or else the action that waits for the answer to its question
  const about = `${data.stored} ${data.source}`;
  note.value = draft.about === about ? draft.text : "";
  note.oninput = () => (draft = { about, text: note.value });
  // A choice stands here until the server has caught up, or the next key could land on an earlier one.
  if (isNew || state.choice === data.chosen) state.choice = null;
  for (const name of ["source", "revision", "answers", "searched"]) state[name] = data[name];
  document.cookie = `${data.cookie[0]}=${encodeURIComponent(data.cookie[1])}; max-age=31536000; path=/; samesite=strict`;

  const chosen = () => data.rows.find((row) => row.target === (state.choice ?? data.chosen));
  const questionOn = (action) => chosen()?.questions?.[action] ?? data.questions?.[action];
  const question = () => questionOn(state.asking);
  const isBusy = () => state.sent != null && performance.now() - state.sent < PATIENCE;
  const send = (action, more) => {
    const { source, revision } = data, row = chosen();
    setTriggerValue("pressed", { action, source, revision, target: row?.target, note: note.value, ...more });
  };
  const allows = (action) => {
    if (!data.source && action !== "undo") return false;
    if (!(action in data.buttons || ["undo", "confirm", "keep"].includes(action))) return false;
    if (action === "skip") return true;
    if (action === "confirm" || action === "keep") return !!question();
    if (action === "undo") return !data.readOnly && !!data.undo;
    // A fact's card is about its first row. Another row can only take that one's place.
    if ("correct" in data.buttons && (action === "correct") === (chosen() === data.rows[0])) return false;
    return !data.readOnly && (!!chosen() || action === "none" || action === "unsure");
  };

  const choose = (row) => {
    if (!row || row === chosen() || isBusy()) return;
    [state.choice, state.asking] = [row.target, null];
    send("choose");
    paint();
  };
  const press = (action) => {
    const now = performance.now(), bounced = state.last?.action === action && now - state.last.time < BOUNCE;
    if (bounced || isBusy() || !allows(action)) return;
    state.last = { action, time: now };
    const [asked, holder] = [state.asking, question()?.holder];
    state.asking = questionOn(action) ? action : null;
    if (!state.asking && action !== "keep") {
      state.sent = now;
      if (action === "confirm") send(asked, { confirmed: true, holder });
      else send(action, { step: data.undo?.step });
    }
    paint();
  };

  const paint = () => {
    card.setAttribute("aria-busy", isBusy());
    const headings = ["", data.prompt ?? "", data.blind ? "" : "Confidence", ...data.columns];
    part("thead").replaceChildren(element("tr", "", ...headings.map((heading) => element("th", "", heading))));
    const rows = data.rows.map((row) => {
      const badges = row.badges.map(([words, tone]) => element("span", `badge ${tone}`, words));
      const page = Object.assign(element("a", "page", "↗"), { href: row.address, target: "_self", title: `Open the page of ${row.label}` });
      page.onclick = (event) => event.stopPropagation();
      const reason = row.reason ? [element("small", "reason", row.reason)] : [];
      const parts = row.parts.map((value, at) => element("span", "", element("span", "part-name", data.columns[at]), value));
      const line = tableRow(row.key || data.blind ? "" : "out", row.key, [element("bdi", "name", row.label), row.address ? page : "", ...badges, ...reason], row, parts);
      line.setAttribute("aria-selected", row === chosen());
      line.onclick = () => choose(row);
      return line;
    });
    if (data.none) {
      const likely = data.none.confidence > 0.5, name = element("span", "name", likely ? "Probably no counterpart" : "No counterpart");
      rows.push(tableRow(likely ? "none likely" : "none", null, [name], data.none, data.columns.map(() => "")));
    }
    part("tbody").replaceChildren(...rows);
    part(".claims").hidden = !question();
    if (question()) {
      const { words, answers } = question();
      const buttons = [["keep", "Esc"], ["confirm", "G"]].map(([action, key], at) => {
        const [choice, grounds] = answers[at];
        const button = element("button", "", element("kbd", "", key), ` ${choice}`, element("small", "", grounds));
        button.dataset.action = action;
        return button;
      });
      part(".claims").replaceChildren(words, ...buttons);
    }
    for (const button of card.querySelectorAll("button")) {
      button.disabled = !allows(button.dataset.action);
      // The second click of a double click may fall on the next card.
      button.onclick = (event) => event.detail < 2 && press(button.dataset.action);
    }
  };

  card.classList.toggle("empty", !data.source);
  part(".source").textContent = data.label;
  if (data.address) part(".source").href = data.address;
  else part(".source").removeAttribute("href");
  for (const button of card.querySelectorAll("menu > button:not([data-action=undo])")) {
    const title = data.buttons[button.dataset.action];
    [button.hidden, button.lastChild.textContent] = [!title, title ?? ""];
  }
  part(".translation").textContent = data.translation;
  part(".status").textContent = data.status || (data.readOnly ? "This app is read-only, so it stores no decisions." : "");
  part(".last").textContent = part(".last").title = data.undo?.summary ?? "";
  note.onkeydown = (event) => {
    event.stopPropagation(); // to Streamlit, which cannot see into the card, R and C would be shortcuts
    if (["Enter", "Escape"].includes(event.key) && !event.isComposing) note.blur();
  };
  paint();

  state.listening?.abort();
  const listening = (state.listening = new AbortController());
  const listen = (type, listener) => document.addEventListener(type, listener, { capture: true, signal: listening.signal });
  takeFocusFromFields(card, listen, (field) => {
    // A search chooses another row. Until that shows, a key would land on the old one.
    if (!field.closest(".st-key-card-search") || (!isMenu(field) && field.value === data.searched)) return;
    [state.sent, state.asking] = [performance.now(), null];
    paint();
  });
  listen("keydown", (event) => {
    const focused = card.getRootNode().activeElement ?? document.activeElement;
    const isTyping = focused.matches("input:not([type=radio], [type=checkbox]), textarea");
    if (event.repeat || event.ctrlKey || event.metaKey || event.altKey || isTyping || !card.checkVisibility()) return;
    const action = KEYS[event.key.toLowerCase()];
    if (action) press(action);
    else choose(data.rows.find((row) => row.key && `${row.key}` === event.key));
  });
  return () => listening.abort();
}

const isMenu = (field) => field.matches("[role=combobox]");
let finished = null; // the field that the user is done with, until they click or press Tab

// From the moment of Enter, or of a choice in a menu, the keys are for the card again.
function takeFocusFromFields(card, listen, onEntered) {
  const OPTION = "[role=option][aria-selected]"; // "No results" is an option too
  const takeFocus = () => document.activeElement === finished && card.focus({ preventScroll: true });
  const finish = (field) => {
    finished = field;
    onEntered(field);
    setTimeout(takeFocus); // once the field has seen this event. A key that comes sooner takes the focus itself.
  };
  const onOption = ({ target }) => {
    const list = target.closest(OPTION)?.closest("[role=listbox]");
    const menu = list && document.querySelector(`input[aria-controls="${list.id}"]`);
    if (menu) finish(menu);
  };
  listen("pointerdown", () => (finished = null));
  listen("click", onOption);
  listen("mouseup", (event) => event.button === 0 && onOption(event)); // a drag from the field to an option is no click
  listen("keydown", ({ key, target, isComposing }) => {
    if (key === "Tab") finished = null;
    takeFocus();
    if (key !== "Enter" || isComposing || target !== document.activeElement) return;
    const list = document.getElementById(target.getAttribute("aria-controls"));
    if (isMenu(target) ? list?.querySelector(OPTION) : target.matches("[data-testid=stTextInput] input")) finish(target);
  });
  listen("focusin", ({ target, isTrusted }) => {
    if (target !== finished || !isTrusted) return;
    // A menu that has closed asks for the focus again, which on a slow machine can be seconds later.
    if (isMenu(target)) takeFocus();
    else finished = null;
  });
}

function tableRow(kind, key, name, { confidence, percent }, parts) {
  const fill = element("span", "");
  fill.style.width = `${100 * confidence}%`;
  const measure = confidence === null ? [] : [element("span", "bar", fill), element("span", "percent", percent)];
  const cells = [key ? [element("kbd", "", key)] : [], name, measure, ...parts.map((value) => [value])];
  return element("tr", kind, ...cells.map((contents) => element("td", "", ...contents)));
}

// Strings go in as text, never as markup.
function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}
