// Brings every explorer and map to life, and then the search of the whole page.

async function start(holder) {
  const folded = holder.closest("details:not([open])");
  if (folded) return folded.addEventListener("toggle", () => start(holder), { once: true });
  const data = await unpacked(holder);
  const isAtlas = holder.matches(".atlas"), made = isAtlas ? new Atlas(holder, data) : new Explorer(holder, new Dataset(data));
  const section = holder.closest("section[data-title]");
  return made.names.filter(name => section && name).map(name => ({
    title: `${isAtlas ? name : made.data.titles.get(name)} · ${section.dataset.title}`,
    address: `#${holder.id}?${new URLSearchParams({ series: name })}`,
    isAtlas,
  }));
}

const found = (await Promise.all([...document.querySelectorAll(".explorer, .atlas")].map(start))).flatMap(each => each ?? []);
found.sort((a, b) => a.isAtlas - b.isAtlas);
const go = position => {
  history.pushState(null, "", found[position].address);
  dispatchEvent(new Event("hashchange"));
};
document.querySelector("#finder")?.append(searchBox("Find a country, city, portfolio or region", found.map(each => each.title), go));

// A link's target may be folded away, and what was drawn above it has moved it.
function reveal() {
  const target = document.getElementById(location.hash.slice(1).split("?")[0]);
  for (let box = target; (box = box?.closest("details:not([open])")); ) box.open = true;
  target?.scrollIntoView();
}
addEventListener("hashchange", reveal);
reveal();
document.body.classList.add("is-ready");
