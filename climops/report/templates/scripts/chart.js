// A fan chart, drawn by uPlot. Its colours read on a light and on a dark page.

const COLOURS = { observed: "#7d8894", median: "#2f7fd1", band: "#2f7fd133", beside: "#d9730d", line: "#a3852b" };
const COMPARED = ["#c2478f", "#2a9d6f", "#8c6bd9", "#d9730d", "#1a9bb0"];
const FEWEST_FOR_A_LINE = 4;

// `shown` is a series with its rows. `lines` are pairs of a label and a level.
function drawChart(holder, { shown, compared, lines, beside, label, describe }) {
  const every = [shown, ...compared].flatMap(series => series.rows.map(row => row.year));
  const first = Math.min(...every), last = Math.max(...every);
  const isSparse = shown.rows.length < FEWEST_FOR_A_LINE;
  const years = isSparse ? [...new Set(every)].sort((a, b) => a - b) : Array.from({ length: last - first + 1 }, (_, i) => first + i);
  const column = (series, pick) => {
    const byYear = new Map(series.rows.map(row => [row.year, pick(row)]));
    return years.map(year => byYear.get(year) ?? null);
  };
  const ahead = name => column(shown, row => (row.kind === "observed" ? null : row[name]));

  const edges = ["q95", "q05", "q75", "q25"].map(name => ({ values: ahead(name), stroke: "transparent", points: { show: false } }));
  const drawn = [
    { label: "Observed", values: column(shown, row => (row.kind === "observed" ? row.q50 : null)), stroke: COLOURS.observed },
    { label: "Median", values: ahead("q50"), stroke: COLOURS.median, width: 2.5 },
    { label: beside, values: column(shown, row => row.beside), stroke: COLOURS.beside },
    ...compared.map((series, i) => ({ label: series.title, values: column(series, row => row.q50), stroke: COMPARED[i % COMPARED.length] })),
  ].filter(line => line.values.some(value => value !== null));
  const values = [...edges, ...drawn].flatMap(line => line.values).filter(value => value !== null);
  const low = Math.min(...values), high = Math.max(...values);
  const levels = lines
    .filter(([, level]) => low <= level && level <= high)
    .map(([name, level]) => ({ label: name, values: years.map(() => level), stroke: COLOURS.line, width: 1, dash: [4, 5], points: { show: false } }));

  const all = [...edges, ...drawn, ...levels];
  const axis = { stroke: COLOURS.observed, grid: { stroke: "#7d889426", width: 1 }, ticks: { show: false }, font: "12px system-ui" };
  const size = () => ({ width: holder.clientWidth || 640, height: holder.clientWidth < 500 ? 220 : 290 });
  const readout = element("output", { class: "readout", "aria-live": "off" });
  const plot = element("div", { role: "img", "aria-label": `A chart of the table below: ${shown.title}` });
  const chart = new uPlot(
    {
      ...size(),
      legend: { show: false },
      cursor: { y: false, drag: { x: false }, points: { show: false } },
      scales: { x: { time: false, range: [first - 0.5, last + 0.5] } },
      axes: [
        { ...axis, size: 28, space: label(first).length * 9 + 20, incrs: [1, 2, 5, 10, 20, 50], values: (_, ticks) => ticks.map(label) },
        { ...axis, size: high >= 1e4 ? 62 : 46, values: (_, ticks) => ticks.map(tick => tick.toLocaleString("en").replace("-", "−")) },
      ],
      series: [{}, ...all.map(({ values, ...style }) => ({ width: 1.7, points: { show: isSparse, filter: isSparse ? null : lonePoints }, ...style }))],
      bands: [{ series: [1, 2], fill: COLOURS.band }, { series: [3, 4], fill: COLOURS.band }],
      hooks: { setCursor: [({ cursor }) => { readout.value = describe(years[cursor.idx]); }] },
    },
    [years, ...all.map(line => line.values)],
    plot,
  );
  const swatch = (name, colour, kind = "") => element("li", {}, element("i", { class: kind, style: `--colour: ${colour}` }), name);
  const key = drawn.map(line => swatch(line.label, line.stroke));
  if (edges[0].values.some(value => value !== null)) {
    key.push(swatch(edges[2].values.some(value => value !== null) ? "50% and 90% ranges" : "90% range", "#2f7fd166", "area"));
  }
  if (levels.length) key.push(swatch(levels.map(line => line.label).join(", "), COLOURS.line, "dashed"));
  holder.replaceChildren(plot, element("ul", { class: "legend" }, key), readout);
  const watcher = new ResizeObserver(() => holder.clientWidth && chart.setSize(size()));
  watcher.observe(holder);
  return () => { watcher.disconnect(); chart.destroy(); };
}

// A year between two gaps has no line, so it gets a dot.
function lonePoints(chart, position) {
  const values = chart.data[position];
  const lone = [...values.keys()].filter(i => values[i] !== null && (values[i - 1] ?? values[i + 1] ?? null) === null);
  return lone.length ? lone : null;
}
