// The fingerpost: an arm for each of the largest areas, with its concepts where the miles would be.

import { hrefOf } from "../addresses.js";
import { el, svg } from "../dom.js";
import { hueOf } from "../known.js";

const MOST_ARMS = 7;
const TILTS = [-3, 2.5, -0.5, 0, 2, -2.5, 3]; // degrees
const HILLS = [
  "M0 150C180 140 330 118 520 112S800 40 1000 46 1300 92 1440 60V200H0Z",
  "M0 176C240 168 420 160 640 150S900 104 1100 112 1340 140 1440 124V200H0Z",
  "M0 196C300 196 560 196 760 180S980 150 1100 152 1340 186 1440 182V200H0Z",
];

// The cards below carry the same links, so this is hidden from the keyboard and from screen readers.
export function signpost(regions) {
  const largest = new Set([...regions].sort((a, b) => b.concepts - a.concepts).slice(0, MOST_ARMS));
  const arms = regions.filter((region) => largest.has(region)).map(arm);
  return [
    svg(
      "svg.hills",
      { viewBox: "0 0 1440 200", preserveAspectRatio: "none", "aria-hidden": "true" },
      HILLS.map((d) => svg("path", { d })),
    ),
    el("div.signpost", { "aria-hidden": "true" }, el("i.finial"), arms),
  ];
}

function arm(region, at) {
  return el(
    `a.arm.${at % 2 ? "west" : "east"}`,
    {
      href: hrefOf(region.fetch),
      tabindex: -1,
      title: region.use_when,
      "--hue": hueOf(region),
      "--tilt": `${TILTS[at]}deg`,
    },
    el("span", region.title),
    el("b", region.concepts.toLocaleString("en")),
  );
}
