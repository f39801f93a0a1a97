// Copy text, and say so.

import { el } from "./dom.js";

const TOAST_MS = 3000;
let hiding;

export async function copy(text, what) {
  const written = await navigator.clipboard?.writeText(text).then(
    () => true,
    () => false,
  );
  toast(
    written || copyBySelection(text)
      ? `Copied ${what}.`
      : "The browser refused to copy. The agent’s view has the text.",
  );
}

export function toast(message) {
  const node = document.getElementById("toast");
  node.textContent = message;
  clearTimeout(hiding);
  hiding = setTimeout(() => node.replaceChildren(), TOAST_MS);
}

// A page on plain http has no `navigator.clipboard`.
function copyBySelection(text) {
  const focused = document.activeElement;
  const field = el("textarea.offstage", { readonly: true }, text);
  document.body.append(field);
  field.select();
  const done = document.execCommand("copy");
  field.remove();
  focused?.focus();
  return done;
}
