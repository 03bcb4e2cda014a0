// The maps of an `Atlas` from report/atlas.py.

const RAMP = [[49, 104, 176], [140, 184, 220], [246, 244, 238], [243, 163, 120], [200, 60, 48]];
const MAP_PIXELS = 1440;

function colourAt(share) {
  const position = Math.min(Math.max(share, 0), 1) * (RAMP.length - 1), below = Math.min(Math.floor(position), RAMP.length - 2);
  return `rgb(${RAMP[below].map((part, i) => Math.round(part + (RAMP[below + 1][i] - part) * (position - below)))})`;
}

// A cell reaches halfway to its neighbours.
function edgesOf(axis) {
  const reach = i => ((axis[i + 1] ?? axis[i] + 1) - axis[i]) / 2;
  const last = axis.length - 1;
  return [axis[0] - reach(0), ...axis.map((centre, i) => centre + reach(Math.max(0, Math.min(i, last - 1))))];
}

class Layer {
  constructor([description, values]) {
    Object.assign(this, description, { values, rows: edgesOf(description.latitudes), columns: edgesOf(description.longitudes) });
  }

  value(row, column) {
    const whole = row < 0 || column < 0 ? null : this.values[row * this.longitudes.length + column];
    return whole === null ? null : whole / 10 ** this.digits;
  }

  at({ lat, lon }) {
    const cell = (edges, degrees) => edges.findIndex((edge, i) => edge <= degrees && degrees <= edges[i + 1]);
    const west = this.columns[0], unwrapped = ((((lon - west) % 360) + 360) % 360) + west;
    return this.value(cell(this.rows, lat), cell(this.columns, unwrapped));
  }
}

class Atlas {
  constructor(holder, [layers, coasts, places]) {
    Object.assign(this, { holder, coasts, layers: layers.map(layer => new Layer(layer)) });
    const { rows, columns } = this.layers[0];
    [this.west, this.east, this.south, this.north] = [columns[0], columns.at(-1), Math.max(rows[0], -90), Math.min(rows.at(-1), 90)];
    this.places = places.map(([name, lat, lon]) => ({ name, lat, lon })).filter(place => this.layers[0].at(place) !== null);
    this.names = this.places.map(place => place.name);
    this.pixels = MAP_PIXELS / Math.max(this.east - this.west, 1.6 * (this.north - this.south));

    const [choice, select] = menu("Map", this.layers.map(layer => layer.title), i => this.choose({ layer: this.layers[i] }));
    const search = searchBox("Place, or latitude and longitude", this.names, i => this.choose({ place: this.places[i] }), typed => {
      const place = this.position(typed);
      if (place) this.choose({ place });
      return Boolean(place);
    });
    Object.assign(this, { select, caption: element("figcaption"), scale: element("div", { class: "scale" }), values: element("div") });
    this.readout = element("output", { class: "readout", "aria-live": "off" });
    this.canvas = element("canvas", {
      role: "img",
      width: Math.round((this.east - this.west) * this.pixels),
      height: Math.round((this.north - this.south) * this.pixels),
      onpointermove: event => this.describe(this.pointedAt(event)),
      onclick: event => this.choose({ place: this.pointedAt(event) }),
    });
    const picture = element("figure", {}, this.caption, this.canvas, this.scale, this.readout);
    const save = element("p", { class: "actions" }, element("button", { type: "button", onclick: () => this.save() }, "Download CSV"));
    holder.append(element("div", { class: "controls" }, choice, search), picture, this.values, save);
    followLinks(holder, choices => {
      this.layer = this.layers.find(layer => layer.title === choices.get("map")) ?? this.layers[0];
      const wanted = choices.get("series") ?? "";
      this.place = this.places.find(place => place.name === wanted) ?? this.position(wanted);
      this.draw();
    });
  }

  position(text) {
    const [, lat, lon] = text.replaceAll("−", "-").match(/^\s*(-?\d+\.?\d*)[ ,;]+(-?\d+\.?\d*)\s*$/) ?? [];
    return lat && { name: `${lat}, ${lon}`, lat: Number(lat), lon: Number(lon) };
  }

  pointedAt({ offsetX, offsetY }) {
    const degrees = (this.east - this.west) / this.canvas.clientWidth;
    return this.position(`${(this.north - offsetY * degrees).toFixed(1)}, ${(this.west + offsetX * degrees).toFixed(1)}`);
  }

  choose(changes) {
    Object.assign(this, changes);
    this.draw();
    remember(this.holder, new URLSearchParams({ map: this.layer.title, series: this.place?.name ?? "" }));
  }

  describe(place) {
    this.readout.value = `${place.name}: ${figure(this.layer.at(place), this.layer.digits)} ${this.layer.unit}`;
  }

  draw() {
    const { layer, place } = this, [low, high] = layer.limits;
    this.select.selectedIndex = this.layers.indexOf(layer);
    this.caption.replaceChildren(element("b", {}, layer.title), `, ${layer.unit}`, SIMULATED ? " (simulated)" : "");
    this.canvas.setAttribute("aria-label", `A map: ${layer.title}. Search for a place to read its value.`);
    const marks = [low, (low + high) / 2, high].map(value => element("span", {}, figure(value, layer.digits)));
    const ramp = `background: linear-gradient(to right, ${RAMP.map(colour => `rgb(${colour})`)})`;
    this.scale.replaceChildren(element("i", { style: ramp }), ...marks);
    this.paint();
    const rows = place && this.layers.map(each => [each.title, `${figure(each.at(place), each.digits)} ${each.unit}`]);
    this.values.replaceChildren(place ? table(`The maps at ${place.name}`, ["Map", place.name], rows) : "");
  }

  paint() {
    const { layer, place, canvas } = this, [low, high] = layer.limits, pen = canvas.getContext("2d");
    const x = lon => Math.round((lon - this.west) * this.pixels), y = lat => Math.round((this.north - lat) * this.pixels);
    layer.latitudes.forEach((_, row) => layer.longitudes.forEach((_, column) => {
      const value = layer.value(row, column), left = x(layer.columns[column]), top = y(layer.rows[row + 1]);
      pen.fillStyle = value === null ? "#b9bec4" : colourAt((value - low) / (high - low));
      pen.fillRect(left, top, x(layer.columns[column + 1]) - left, y(layer.rows[row]) - top);
    }));
    pen.beginPath();
    for (const line of this.coasts) {
      for (let i = 0; i < line.length; i += 2) {
        if (line[i] !== null) pen[(line[i - 2] ?? null) === null ? "moveTo" : "lineTo"](x(line[i]), y(line[i + 1]));
      }
    }
    Object.assign(pen, { strokeStyle: "#1c2530", lineWidth: 1.2 }).stroke();
    if (!place) return;
    pen.beginPath();
    for (const turn of [-360, 0, 360]) {
      pen.moveTo(x(place.lon + turn) + 14, y(place.lat));
      pen.arc(x(place.lon + turn), y(place.lat), 14, 0, 2 * Math.PI);
    }
    Object.assign(pen, { lineWidth: 5 }).stroke();
  }

  save() {
    const { layer } = this;
    const rows = layer.latitudes.flatMap((lat, row) => layer.longitudes.map((lon, column) => [lat, lon, layer.value(row, column)]));
    download(layer.title, ["latitude", "longitude", `${layer.title}, ${layer.unit}`], rows);
  }
}
