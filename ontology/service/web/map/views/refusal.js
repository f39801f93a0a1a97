// What is shown when a view cannot be had: the form for the token, or the server's own words.

import { hrefOf } from "../addresses.js";
import { hasToken, keepToken } from "../api.js";
import { el } from "../dom.js";
import { heading } from "../rows.js";

export function refusalView(error, retry) {
  if (error.status === 401) return tokenView(retry);
  const title = error.status === 404 ? "Nothing is at this address" : "This cannot be shown just now";
  const words = error.message
    .split(/(\/v1\/\S+)/)
    .map((piece, at) => (at % 2 ? el("a", { href: hrefOf(piece) }, piece) : piece));
  const content = el(
    "div.page.slim",
    heading(title),
    el("p.notice", { role: "alert" }, words),
    el(
      "div.tools",
      el("button.button", { onclick: () => retry() }, "Try again"),
      el("a.button", { href: "#/" }, "Go to the areas"),
    ),
  );
  return { title, content };
}

function tokenView(retry) {
  const input = el("input", {
    type: "password",
    required: true,
    autofocus: true,
    autocomplete: "current-password",
  });
  function submit(event) {
    event.preventDefault();
    keepToken(input.value.trim());
    retry();
  }
  const content = el(
    "form.page.slim.form.gate",
    { onsubmit: submit },
    heading("This map needs a token", "It is the server’s `KNOWLEDGE_TOKEN`, and is kept in this tab only."),
    hasToken() && el("p.notice.bad", { role: "alert" }, "The server did not accept that token."),
    el("label.field", "Token", input),
    el("button.button.primary", "Open the map"),
  );
  return { title: "Token", content };
}
