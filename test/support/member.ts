/** Makes a call that `next` gave, with a member's own token. A refusal is an error. */
export async function onGitHub(github, login, { method, path, body }, filled = {}) {
  const response = await fetch(`${github.apiUrl}${path}`, {
    method,
    headers: { authorization: `Bearer ${github.tokenFor(login)}`, "content-type": "application/json" },
    body: method === "GET" ? null : JSON.stringify({ ...body, ...filled }),
  });
  const answer = await response.json();
  if (!response.ok) throw new Error(`GitHub refused ${login}'s ${method} ${path}: ${answer.message}`);
  return answer;
}
