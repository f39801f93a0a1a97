// What every view knows of the bundle: its areas, and what its agents are told.

import { ask } from "./api.js";

const HUES = [165, 55, 255, 20, 305, 125, 215, 85, 345, 280, 190, 38, 235];

export const known = { areas: null, agent: null };

export async function learn() {
  [known.areas, known.agent] = await Promise.all([ask("/v1/regions"), ask("/v1/map/agent")]);
}

export const regionOf = (id) => known.areas.regions.find((region) => region.id === id);

/** The area whose folder holds an id. */
export function regionHolding(id) {
  const holding = known.areas.regions.filter(({ source }) => !source || `${id}/`.startsWith(`${source}/`));
  return holding.sort((a, b) => b.source.length - a.source.length)[0];
}

export function hueOf(region) {
  return HUES[Math.max(0, known.areas.regions.indexOf(region)) % HUES.length];
}
