// The explorer looks commands up in window.SCAN, which book/tools/explorer_data.py writes.
// It knows no grammar: what may follow a word is read off the list of all commands.
"use strict";

(() => {
  const { moves, commands, targets, networks, boards, rules, parses } = window.SCAN;
  const { element, grid, frameOf, play } = window.AGENT;
  const numberOf = new Map(commands.map((command, n) => [command, n]));
  const part = (name) => document.getElementById(`explorer-${name}`);
  const fields = ["first", "second"].map((name) => ({ name, input: part(name), shown: null }));
  let active = fields[1];

  // Typing

  const wordsOf = (text) => text.toLowerCase().split(/[\s.,;:!?"'“”‘’]+/).filter(Boolean);

  function nextWords(start) {
    const prefix = start.map((word) => `${word} `).join("");
    const longer = commands.filter((command) => command.startsWith(prefix));
    return [...new Set(longer.map((command) => command.split(" ")[start.length]))];
  }

  function button(label, words) {
    const node = element("button", { type: "button" }, label);
    node.addEventListener("click", (event) => {
      active.input.value = words.map((word) => `${word} `).join("");
      update();
      if (event.detail === 0) active.input.focus(); // by keyboard. After a tap it would hide the page
    });
    node.addEventListener("keydown", ({ key }) => key.length === 1 && active.input.focus());
    return node;
  }

  // A suggestion takes the place of the first word that does not fit, and the rest stays.
  function suggest() {
    const typed = wordsOf(active.input.value);
    let good = 0;
    while (good < typed.length && nextWords(typed.slice(0, good)).includes(typed[good])) good++;
    const next = nextWords(typed.slice(0, good));
    const endings = good < typed.length ? next.filter((word) => word.startsWith(typed[good])) : [];
    const offered = endings.length ? endings : next;
    const withWord = (word) => [...typed.slice(0, good), word, ...typed.slice(good + 1)];
    part("words").replaceChildren(...offered.map((word) => button(word, withWord(word))));
    if (typed.length) part("words").append(button("← Undo", typed.slice(0, -1)), button("Clear", []));

    let status = numberOf.has(typed.join(" ")) ? "" : "Type or choose the next word.";
    if (good < typed.length && !endings.length) {
      const choices = next.length ? `Try ${next.join(", ")}.` : "The command must end before it.";
      status = `Word ${good + 1}, “${typed[good]}”, cannot stand there. ${choices}`;
    }
    part("status").textContent = status;
    for (const field of fields) field.input.classList.toggle("active", field === active);
  }

  // Answers

  // Answers are stored as 0 where they are right.
  function judged(stored, n) {
    const actions = stored === 0 ? targets[n] : stored;
    const names = [...actions].map((letter) => moves[letter]?.name ?? letter);
    let wrong = null;
    if (stored !== 0) for (wrong = 0; actions[wrong] === targets[n][wrong]; ) wrong++;
    if (wrong === actions.length) names.push(actions ? "(stops)" : "(no answer)");
    const listed = names.flatMap((name, k) => [k === wrong ? element("mark", {}, name) : name, " "]);
    const verdict = wrong === null ? "✓ Right." : `✗ Wrong at action ${wrong + 1}.`;
    return {
      actions,
      wrong,
      verdict: element("strong", { class: wrong === null ? "right" : "wrong" }, verdict),
      list: element("p", { class: "actions" }, ...listed),
    };
  }

  function card({ answers, trained }, n) {
    const { actions, wrong, verdict, list } = judged(answers[n], n);
    const frame = frameOf([targets[n], actions]);
    const seen = trained[n] === "1" ? " In its training set." : " Not in its training set.";
    const pane = (label, ...drawn) => element("div", {}, grid(...drawn, frame), label);
    return element(
      "div",
      { class: "explorer-card" },
      element("p", { class: "command" }, `“${commands[n]}”`),
      element("p", { class: "note" }, verdict, seen),
      element("div", { class: "panes" }, pane("Target", targets[n], null), pane("Answer", actions, wrong)),
      list,
    );
  }

  function networkRow(network, numbers) {
    return element(
      "section",
      { class: "explorer-network" },
      element("p", { class: "title" }, element("strong", {}, network.title), ` ${network.about}`),
      element("div", { class: "pair" }, ...numbers.map((n) => card(network, n))),
    );
  }

  function methodRows(numbers) {
    const { tested, methods } = boards[part("split").value];
    const cell = (answers, n) => {
      if (tested[n] === "0") return element("div", {}, "Not in this split's test set.");
      const { verdict, list, wrong } = judged(answers[n] ?? 0, n);
      return element("div", {}, verdict, wrong === null ? "" : list);
    };
    return methods.flatMap(({ name, note, answers }) => [
      element("p", { class: "title" }, element("strong", {}, name), note && ` (${note})`),
      element("div", { class: "pair" }, ...numbers.map((n) => cell(answers, n))),
    ]);
  }

  // A parse is stored as the numbers of its rules, each before those that fill its slots.
  function parseTree(numbers) {
    const rule = rules[numbers.next().value];
    const slots = rule.split(" → ")[0].split(" ").filter((word) => word === "X" || word === "Y");
    const parts = slots.map(() => parseTree(numbers));
    return element("li", {}, element("code", {}, rule), element("ul", {}, ...parts));
  }

  function show() {
    const numbers = fields.map((field) => field.shown);
    part("networks").replaceChildren(...networks.map((network) => networkRow(network, numbers)));
    part("methods").replaceChildren(...methodRows(numbers));
    part("parses").replaceChildren(...numbers.map((n) => element("ul", {}, parseTree(parses[n].values()))));
    if (!matchMedia("(prefers-reduced-motion: reduce)").matches) play(part("networks"));
  }

  // The address

  // While a command is unfinished, the last whole one stays on show.
  function update({ remember = true } = {}) {
    const before = fields.map((field) => field.shown).join();
    for (const field of fields) {
      const whole = numberOf.get(wordsOf(field.input.value).join(" "));
      field.shown = whole ?? field.shown ?? numberOf.get(field.input.defaultValue);
    }
    suggest();
    if (before === fields.map((field) => field.shown).join()) return;
    show();
    const query = new URLSearchParams(fields.map(({ name, shown }) => [name, commands[shown]]));
    if (remember) history.pushState(null, "", `?${query}`);
  }

  function readAddress() {
    const query = new URLSearchParams(location.search);
    for (const { name, input } of fields) input.value = query.get(name) ?? input.defaultValue;
    update({ remember: false });
  }

  for (const field of fields) {
    for (const kind of ["input", "focus"]) {
      field.input.addEventListener(kind, () => {
        active = field;
        update();
      });
    }
  }
  part("split").append(...boards.map(({ title }, n) => element("option", { value: n }, title)));
  part("split").addEventListener("change", () => {
    part("methods").replaceChildren(...methodRows(fields.map((field) => field.shown)));
  });
  part("play").addEventListener("click", () => play(part("networks")));
  addEventListener("popstate", readAddress);
  readAddress();
})();
