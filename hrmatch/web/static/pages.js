// Every page works without this. It adds dropping files, live progress, the live shortlist and suggestions.

const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const sleep = (milliseconds) => new Promise((done) => setTimeout(done, milliseconds));
const parsed = (html) => new DOMParser().parseFromString(html, "text/html");
const problemIn = (html) => parsed(html).querySelector("[data-message]")?.textContent;
const UNREACHABLE = "The server cannot be reached. Check that it is running, and try again.";

function button(selector, act) {
  for (const one of all(selector)) {
    one.hidden = false;
    one.addEventListener("click", () => act(one));
  }
}

function showWaiting() {
  addEventListener("submit", (event) => {
    if (!event.defaultPrevented && !event.target.matches("[data-download]")) document.body.classList.add("busy");
  });
  addEventListener("click", (event) => {
    const isPlain = !(event.ctrlKey || event.metaKey || event.shiftKey);
    if (isPlain && event.target.closest("a:not([download], [href^='#'])")) document.body.classList.add("busy");
  });
  addEventListener("pageshow", () => document.body.classList.remove("busy"));
}

function suggestConcepts(input) {
  input.addEventListener("input", async () => {
    const text = input.value;
    await sleep(150);
    if (text !== input.value || text.trim().length < 2) return;
    const response = await fetch(`${document.body.dataset.root}/concepts?${new URLSearchParams({ text })}`);
    if (response.ok) input.list.replaceChildren(...(await response.json()).map((label) => new Option(label, label)));
  });
}

function upload(form) {
  const [zone, input, bar, status, submit] = [".drop", "[type=file]", "progress", "[data-status]", "button"].map(
    (selector) => form.querySelector(selector),
  );
  const say = (text, isProblem = false) => {
    status.textContent = text;
    status.className = isProblem ? "note bad" : "";
    bar.hidden = isProblem || !text;
    submit.disabled = !bar.hidden;
  };
  addEventListener("dragover", (event) => {
    event.preventDefault();
    zone.classList.add("over");
  });
  addEventListener("dragleave", () => zone.classList.remove("over"));
  addEventListener("drop", async (event) => {
    event.preventDefault();
    zone.classList.remove("over");
    const dropped = [...event.dataTransfer.items].map((item) => [item.webkitGetAsEntry(), item.getAsFile()]);
    const chosen = new DataTransfer();
    for (const [entry, file] of dropped) {
      for (const one of entry?.isDirectory ? await filesIn(entry) : file ? [file] : []) chosen.items.add(one);
    }
    input.files = chosen.files;
    submit.focus();
  });
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const { megabytes, files } = form.dataset;
    const bytes = [...input.files].reduce((sum, file) => sum + file.size, 0);
    if (bytes > megabytes * 2 ** 20 || input.files.length > files) {
      return say(`That is more than ${megabytes} MB or ${files} files. Add them in parts.`, true);
    }
    const request = new XMLHttpRequest(); // fetch does not report an upload's progress
    request.upload.onprogress = ({ loaded, total }) => (bar.value = loaded / total);
    request.onerror = () => say(UNREACHABLE, true);
    request.onload = () => {
      if (request.responseURL.includes("/tasks/")) location.assign(request.responseURL);
      else say(problemIn(request.responseText) ?? `The files were refused (error ${request.status}).`, true);
    };
    request.open("POST", form.action);
    request.send(new FormData(form));
    say("Sending the files…");
  });
  addEventListener("pageshow", () => say(""));
}

async function filesIn(folder) {
  const reader = folder.createReader();
  const files = [];
  for (let entries; (entries = await new Promise((...ends) => reader.readEntries(...ends))).length; ) {
    for (const entry of entries.filter(({ name }) => !/^(\.|~\$|thumbs\.db$|desktop\.ini$)/i.test(name))) {
      files.push(...(entry.isDirectory ? await filesIn(entry) : [await new Promise((...ends) => entry.file(...ends))]));
    }
  }
  return files;
}

async function follow(box) {
  for (;;) {
    await sleep(600);
    try {
      const response = await fetch(box.dataset.follow);
      if (response.status !== 200) return location.reload();
      box.replaceChildren(...parsed(await response.text()).body.children);
    } catch {
      box.textContent = UNREACHABLE;
    }
  }
}

// One request at a time, and always a last one with the latest values.
function livePreview(form) {
  const box = document.getElementById("preview");
  const query = () => new URLSearchParams(new FormData(form)).toString();
  let shown = query();
  const refresh = async () => {
    if (box.ariaBusy === "true") return;
    box.ariaBusy = "true";
    try {
      while (shown !== query()) {
        const response = await fetch(`${form.dataset.preview}?${(shown = query())}`);
        const html = await response.text();
        keepChanges(shown);
        if (html.startsWith("<!doctype")) box.textContent = problemIn(html);
        else reorder(box, parsed(html).body.children);
      }
    } catch {
      [box.textContent, shown] = [UNREACHABLE, ""];
    }
    box.ariaBusy = "false";
  };
  for (const slider of all("[type=range]", form)) {
    const number = slider.nextElementSibling;
    slider.hidden = false;
    slider.addEventListener("input", () => (number.value = slider.value));
    number.addEventListener("input", () => (slider.value = number.value));
    number.addEventListener("keydown", (event) => {
      const step = { ArrowUp: 0.1, ArrowDown: -0.1 }[event.key];
      if (!step) return;
      event.preventDefault();
      number.value = Number((Number(number.value) + step).toFixed(6));
      number.dispatchEvent(new Event("input", { bubbles: true }));
    });
  }
  form.querySelector("[data-refresh]").hidden = true;
  form.elements.name.addEventListener("keydown", (event) => {
    if (event.key !== "Enter") return;
    event.preventDefault();
    form.requestSubmit(form.querySelector("[formaction]"));
  });
  addEventListener("input", (event) => event.target.matches("[type=range], [type=number]") && refresh());
  addEventListener("change", refresh);
}

// Showing or hiding names loads the page again, and must not lose what has been changed.
function keepChanges(query) {
  const link = document.querySelector("[data-names]");
  const kept = new URLSearchParams(query);
  kept.set("names", link.dataset.names);
  link.search = kept;
}

function reorder(box, children) {
  const tops = new Map(all("[data-key]", box).map((row) => [row.dataset.key, row.offsetTop]));
  box.replaceChildren(...children);
  if (matchMedia("(prefers-reduced-motion: reduce)").matches) return;
  for (const row of all("[data-key]", box)) {
    const top = tops.get(row.dataset.key);
    const start = top === undefined ? { opacity: 0 } : { translate: `0 ${top - row.offsetTop}px` };
    row.animate([start, { opacity: 1, translate: "0 0" }], { duration: 280, easing: "ease-out" });
  }
}

function linkPassages(item) {
  const passages = all(`[data-items~="${item.dataset.item}"]`);
  const light = (elements, isLit) => elements.forEach((one) => one.classList.toggle("lit", isLit));
  for (const [name, isLit] of [["mouseenter", true], ["focusin", true], ["mouseleave", false], ["focusout", false]]) {
    item.addEventListener(name, () => light(passages, isLit));
    for (const passage of passages) passage.addEventListener(name, () => light([item], isLit));
  }
  for (const passage of all(`[href="#${item.id}"]`)) {
    passage.addEventListener("click", (event) => {
      event.preventDefault();
      item.open = true;
      item.querySelector("[name=label]").focus();
    });
  }
}

function runOnControlEnter(editor) {
  editor.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) editor.form.requestSubmit();
  });
}

showWaiting();
button("[data-back]", () => history.back());
button("[data-print]", () => print());
if (navigator.clipboard) {
  button("[data-copy]", async (one) => {
    await navigator.clipboard.writeText(document.getElementById(one.dataset.copy).textContent);
    one.textContent = "Copied";
  });
}
all("input[list=concepts]").forEach(suggestConcepts);
all("[data-upload]").forEach(upload);
all("[data-follow]").forEach(follow);
all("[data-preview]").forEach(livePreview);
all("[data-item]").forEach(linkPassages);
all("[data-run]").forEach(runOnControlEnter);
for (const time of all("time")) {
  time.textContent = new Date(time.dateTime).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
}
