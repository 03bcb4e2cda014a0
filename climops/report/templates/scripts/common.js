// What explorers and maps share. Text from the data only ever enters the page as text nodes.

const SIMULATED = document.body.classList.contains("is-simulated");

function element(tag, properties = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(properties)) {
    if (name.startsWith("on")) made.addEventListener(name.slice(2), value);
    else made.setAttribute(name, value);
  }
  made.append(...children.flat().filter(child => child !== null && child !== false));
  return made;
}

async function unpacked(holder) {
  const letters = atob(holder.querySelector("script").textContent);
  const bytes = new Uint8Array(letters.length);
  for (let i = 0; i < letters.length; i++) bytes[i] = letters.charCodeAt(i);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

const numberFormats = [0, 1, 2, 3].map(
  digits => new Intl.NumberFormat("en", { minimumFractionDigits: digits, maximumFractionDigits: digits }),
);

function figure(value, digits) {
  return value === null ? "–" : numberFormats[digits].format(value + 0).replace("-", "−");
}

function plain(name) {
  return name.normalize("NFD").replace(/\p{Mark}/gu, "").toLowerCase().trim();
}

// The name that is typed or, failing that, the first that starts with it or holds it.
function bestMatch(names, typed) {
  const wanted = plain(typed), known = names.map(plain);
  if (names.includes(typed)) return names.indexOf(typed);
  const tests = [name => name === wanted, name => name.startsWith(wanted), name => name.includes(wanted)];
  return wanted ? tests.map(test => known.findIndex(test)).find(position => position >= 0) ?? -1 : -1;
}

let listCount = 0;

// `choose` gets the position of a name. `other` may deal with text that is no name, and returns whether it has.
function searchBox(label, names, choose, other = () => false) {
  const list = element("datalist", { id: `names-${listCount++}` });
  const input = element("input", { type: "search", list: list.id, autocomplete: "off", placeholder: "Type a name" });
  const message = element("span", { role: "status", class: "key" });
  const fillList = () => list.replaceChildren(...names.map(name => element("option", { value: name })));
  input.addEventListener("focus", fillList, { once: true });
  input.addEventListener("change", () => {
    const typed = input.value, position = bestMatch(names, typed);
    input.value = message.textContent = "";
    if (other(typed)) return;
    if (position >= 0) choose(position);
    else if (typed) message.textContent = `Nothing here is called “${typed}”.`;
  });
  return element("div", {}, element("label", {}, label, input), list, message);
}

function menu(label, titles, choose) {
  const select = element("select", { autocomplete: "off", onchange: () => choose(select.selectedIndex) });
  select.append(...titles.map(title => element("option", {}, title)));
  return [element("label", {}, label, select), select];
}

function table(caption, headings, rows) {
  const head = element("tr", {}, headings.map(heading => element("th", { scope: "col" }, heading)));
  const body = rows.map(([name, ...cells]) =>
    element("tr", {}, element("th", { scope: "row" }, name), cells.map(cell => element("td", {}, cell))),
  );
  const region = { class: "wide", tabindex: 0, role: "group", "aria-label": caption };
  return element("div", region, element("table", {}, element("thead", {}, head), element("tbody", {}, body)));
}

// Text that a spreadsheet would run as a formula gets a leading apostrophe.
function download(name, headings, rows) {
  const inert = text => text.replace(/^(?='*[=+\-@\t\r])/, "'").replaceAll('"', '""');
  const cell = value => (typeof value === "string" ? `"${inert(value)}"` : value ?? "");
  const lines = [[...headings, ...(SIMULATED ? ["data"] : [])], ...rows.map(row => (SIMULATED ? [...row, "simulated"] : row))];
  const file = new Blob(["\ufeff", lines.map(line => line.map(cell).join(",")).join("\n"), "\n"], { type: "text/csv" });
  const slug = plain(name).replace(/[^\p{Letter}\p{Number}]+/gu, "-").replace(/^-|-$/g, "");
  element("a", { href: URL.createObjectURL(file), download: `climops-${slug}.csv` }).click();
}

// An address such as `#city?series=Jakarta` says what one explorer or map shows.
function remember(holder, choices) {
  history.replaceState(null, "", `#${holder.id}?${choices}`);
}

function followLinks(holder, show) {
  const follow = () => {
    const [name, choices] = location.hash.slice(1).split("?");
    if (name !== holder.id || choices === undefined) return false;
    show(new URLSearchParams(choices));
    return true;
  };
  addEventListener("hashchange", follow);
  if (!follow()) show(new URLSearchParams());
}
