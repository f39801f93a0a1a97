// Addresses and the map's URLs. A view's URL is `#` and the address that an agent would use.

export const hrefOf = (address) => `#${address}`;
export const withoutAnchor = (address) => address.split("#")[0];

export function decode(text) {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

/** Only a document's address may end in `/body`. */
export function tableOf(id) {
  return `/v1/nodes/${id.split("/").map(encodeURIComponent).join("/")}`.replace(/\/body$/, "/%62ody");
}

/** What a location's hash asks for: a `view`, and its `id`, `anchor` and `query`. */
export function placeOf(hash) {
  const [, path, query = "", anchor = ""] = /^#?([^?#]*)(?:\?([^#]*))?(?:#(.*))?$/s.exec(hash);
  const forms = [
    ["areas", /^\/?$|^\/v1\/regions\/?$/],
    ["area", /^\/v1\/regions\/(.+)$/],
    ["document", /^\/v1\/nodes\/(.+)\/body$/],
    ["table", /^\/v1\/nodes\/(.+)$/],
    ["draft", /^\/overlays\/new$/],
    ["overlay", /^\/overlays\/(.+)$/],
    ...["search", "agent", "lint", "overlays"].map((name) => [name, new RegExp(`^/${name}$`)]),
  ];
  const [view, form] = forms.find(([, each]) => each.test(path)) ?? ["unknown", /^/];
  return {
    view,
    id: decode(form.exec(path)[1] ?? ""),
    anchor: decode(anchor),
    query: new URLSearchParams(query),
  };
}
