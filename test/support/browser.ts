const ENTITIES = { "&quot;": '"', "&#39;": "'", "&lt;": "<", "&gt;": ">", "&amp;": "&" };
const decode = (text: string) => text.replace(/&[#\w]+;/g, (entity) => ENTITIES[entity]);

/** Sends a page's form with its hidden fields and `fields`, as a browser would, but follows no redirect. */
export async function submit(page: Response, fields: Record<string, string> = {}) {
  const markup = await page.clone().text();
  const [, method, path] = /<form method="(get|post)" action="([^"]*)"/.exec(markup);
  const action = new URL(decode(path), page.url);
  const hidden = [...markup.matchAll(/type="hidden" name="(\w+)" value="([^"]*)"/g)];
  const body = new URLSearchParams({
    ...Object.fromEntries(hidden.map(([, name, value]) => [name, decode(value)])),
    ...fields,
  });
  if (method === "get") return fetch(new URL(`?${body}`, action), { redirect: "manual" });
  return fetch(action, { method: "POST", body, redirect: "manual" });
}

export const follow = (response: Response) => fetch(response.headers.get("location"), { redirect: "manual" });

export async function manifestOn(page: Response) {
  return JSON.parse(decode(/name="manifest" value="([^"]*)"/.exec(await page.clone().text())[1]));
}
