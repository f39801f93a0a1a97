// Ask the server. URLs are relative, so that the map also works below a proxy's path.

const TOKEN = "fingerpost-token";

export class Refusal extends Error {
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

export const hasToken = () => Boolean(sessionStorage.getItem(TOKEN));
export const keepToken = (token) => sessionStorage.setItem(TOKEN, token);

/** The JSON at an address such as `/v1/regions`. */
export async function ask(address, method = "GET", body = undefined) {
  const headers = { Accept: "application/json" };
  if (hasToken()) headers.Authorization = `Bearer ${asBytes(sessionStorage.getItem(TOKEN))}`;
  if (body) headers["Content-Type"] = "application/json";
  const response = await fetch(`.${address}`, { method, headers, body: JSON.stringify(body) }).catch(() => {
    throw new Refusal("The server cannot be reached. That says nothing about what it holds.", 0);
  });
  const answer = await response.json().catch(() => null);
  if (!response.ok || !answer) {
    throw new Refusal(answer?.error ?? `The server answered ${response.status}.`, response.status);
  }
  return answer;
}

function asBytes(text) {
  return String.fromCharCode(...new TextEncoder().encode(text));
}
