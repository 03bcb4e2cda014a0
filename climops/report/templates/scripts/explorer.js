// The controls, chart and table of an `Explorer` from report/explorer.py.

const BANDS = ["q05", "q25", "q50", "q75", "q95"];
const OBSERVED_YEARS_TABLED = 3, OBSERVED_YEARS_CHARTED = 50, MOST_ROWS = 24;

class Dataset {
  constructor([description, columns]) {
    Object.assign(this, description, { columns, entries: new Map(), titles: new Map() });
    let start = 0;
    for (const [name, variable, title, count, about, normal] of description.series) {
      this.entries.set(JSON.stringify([name, variable]), { start, count, about, normal });
      this.titles.set(name, title);
      start += count;
    }
  }

  entry(name, measure) {
    return this.entries.get(JSON.stringify([name, measure.name]));
  }

  find(name, measure) {
    const { start = 0, count = 0, about = "", normal = null } = this.entry(name, measure) ?? {};
    const rows = Array.from({ length: count }, (_, i) => this.row(start + i, 10 ** measure.digits));
    return { name, title: this.titles.get(name), rows, about, normal };
  }

  row(position, scale) {
    const { columns, words } = this, median = columns.q50[position];
    const row = { year: columns.year[position] };
    for (const name of [...BANDS, "beside"]) {
      const difference = name === "q50" ? 0 : columns[name]?.[position] ?? null;
      row[name] = difference === null ? null : (median + difference) / scale;
    }
    for (const name in words) row[name] = words[name][columns[name][position]];
    return row;
  }

  label(year) {
    return String(this.dates.length ? this.dates[year] ?? "" : year);
  }
}

class Explorer {
  constructor(holder, data) {
    Object.assign(this, { holder, data, names: [...data.titles.keys()], showsEveryYear: false });
    this.result = element("div");
    holder.append(this.controls(), this.result);
    followLinks(holder, choices => this.restore(choices));
  }

  controls() {
    const { data, names } = this, titles = [...data.titles.values()];
    const [variables, select] = menu("Show", data.measures.map(measure => measure.title), i => this.choose({ measure: data.measures[i] }));
    this.select = select;
    return element(
      "div",
      { class: "controls" },
      names.length > 1 && searchBox(data.subject, titles, i => this.choose({ name: names[i] })),
      data.measures.length > 1 && variables,
      names.length > 1 && searchBox("Compare with", titles, i => this.choose({ others: [...this.others, names[i]] })),
    );
  }

  restore(choices) {
    const { data } = this;
    this.name = data.titles.has(choices.get("series")) ? choices.get("series") : this.names[0];
    const usual = data.measures.find(measure => data.entry(this.name, measure)?.count) ?? data.measures[0];
    this.measure = data.measures.find(measure => measure.name === choices.get("variable")) ?? usual;
    this.others = choices.getAll("with").filter(name => data.titles.has(name));
    this.draw();
  }

  choose(changes) {
    Object.assign(this, changes);
    this.others = [...new Set(this.others)].filter(name => name !== this.name);
    this.draw();
    remember(this.holder, this.choices());
  }

  choices() {
    return new URLSearchParams([["series", this.name], ["variable", this.measure.name], ...this.others.map(name => ["with", name])]);
  }

  draw() {
    const { data, measure } = this;
    const [shown, ...compared] = [this.name, ...this.others].map(name => data.find(name, measure));
    const title = [shown.title, measure.title].filter(Boolean).join(": ");
    const caption = element("figcaption", {}, element("b", {}, title), `, ${measure.unit}`, SIMULATED && " (simulated)");
    const chart = element("div"), about = shown.about || (shown.rows.length ? "" : "There are no figures for this.");
    const hadFocus = this.result.contains(document.activeElement);
    this.select.selectedIndex = data.measures.indexOf(measure);
    this.clearChart?.();
    this.result.replaceChildren(element("figure", {}, caption, chart), element("p", { class: "about" }, about));
    if (!shown.rows.length) return;

    const recent = series => ({ ...series, rows: newest(series.rows, OBSERVED_YEARS_CHARTED) });
    this.clearChart = drawChart(chart, {
      shown: recent(shown),
      compared: compared.map(recent),
      lines: [...Object.entries(measure.lines), ...(shown.normal === null ? [] : [["Mean of 1991–2020", shown.normal]])],
      beside: data.beside,
      label: year => data.label(year),
      describe: year => this.describe(shown.rows.find(row => row.year === year)),
    });
    this.result.append(this.table(title, shown, compared), this.actions(title, [shown, ...compared]));
    if (hadFocus) this.result.querySelector(".actions button").focus({ preventScroll: true });
  }

  range(row) {
    const { digits } = this.measure;
    return row.kind === "observed" ? "" : `${figure(row.q05, digits)} to ${figure(row.q95, digits)}`;
  }

  describe(row) {
    if (!row) return "";
    const median = `${this.data.label(row.year)}, ${row.kind}: ${figure(row.q50, this.measure.digits)}`;
    return row.kind === "observed" ? median : `${median} (90%: ${this.range(row)})`;
  }

  table(title, shown, compared) {
    const { data, measure: { digits, unit } } = this;
    const rows = this.showsEveryYear ? shown.rows : inBrief(shown.rows);
    const extras = data.headings.filter(([name]) => rows.some(row => row[name]));
    const headings = [data.dates.length ? "Outlook of" : "Year", `Median, ${unit}`, "90% range", ...(data.beside ? [data.beside] : [])];
    headings.push(...compared.map(series => series.title), ...extras.map(([, heading]) => heading), "Kind");
    const theirs = (series, year) => {
      const row = series.rows.find(each => each.year === year);
      return row ? figure(row.q50, digits) + (this.range(row) && ` (${this.range(row)})`) : "–";
    };
    const cells = row => [
      data.label(row.year),
      figure(row.q50, digits),
      this.range(row),
      ...(data.beside ? [figure(row.beside, digits)] : []),
      ...compared.map(series => theirs(series, row.year)),
      ...extras.map(([name]) => row[name]),
      row.kind,
    ];
    return table(title, headings, rows.map(cells));
  }

  actions(title, every) {
    const button = (text, onclick) => element("button", { type: "button", onclick }, text);
    const hasMore = inBrief(every[0].rows).length < every[0].rows.length;
    return element(
      "p",
      { class: "actions" },
      hasMore && button(this.showsEveryYear ? "Fewer years" : "Every year", () => this.choose({ showsEveryYear: !this.showsEveryYear })),
      button("Download CSV", () => this.save(title, every)),
      every.slice(1).map(series => button(`Remove ${series.title}`, () => this.choose({ others: this.others.filter(name => name !== series.name) }))),
      element("a", { href: `#${this.holder.id}?${this.choices()}` }, "Link to this"),
    );
  }

  save(title, every) {
    const { data, measure } = this, figures = [...BANDS, ...(data.beside ? ["beside"] : [])];
    const headings = ["series", "variable", "unit", data.dates.length ? "outlook" : "year", "kind", ...BANDS];
    headings.push(...(data.beside ? [data.beside] : []), ...data.headings.map(([, heading]) => heading));
    const cells = (series, row) => [
      series.title, measure.title, measure.unit, data.dates.length ? data.label(row.year) : row.year, row.kind,
      ...figures.map(name => row[name]), ...data.headings.map(([name]) => row[name]),
    ];
    download(title, headings, every.flatMap(series => series.rows.map(row => cells(series, row))));
  }
}

// Of a long table, every fifth year and the last.
function inBrief(every) {
  const rows = newest(every, OBSERVED_YEARS_TABLED);
  return rows.length <= MOST_ROWS ? rows : rows.filter(row => row.year % 5 === 0 || row === rows.at(-1));
}

// Every row that is not observed, and the last `count` that are.
function newest(rows, count) {
  const first = rows.filter(row => row.kind === "observed").slice(-count)[0]?.year;
  return rows.filter(row => row.kind !== "observed" || row.year >= first);
}
