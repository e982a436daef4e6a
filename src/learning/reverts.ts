/** What a commit's message or a pull request's description says that it undoes. */
export interface Reverted {
  commits: string[];
  pulls: number[];
}

// Git writes the first, with a comma for a merge, and GitHub's button the second. A squash may indent or bullet them.
const COMMIT = /^[ \t*-]*This reverts commit ([0-9a-f]{7,64})\b/gim;
const PULL = /^Reverts (?:([\w.-]+\/[\w.-]+))?#(\d{1,9})\b/gim;

/** `repository` is `owner/name`. Another repository's pull requests are left out. */
export function revertedBy(message: string, repository = ""): Reverted {
  const here = [...message.matchAll(PULL)].filter(
    ([, named]) => (named ?? repository).toLowerCase() === repository.toLowerCase(),
  );
  return {
    commits: [...new Set([...message.matchAll(COMMIT)].map(([, sha = ""]) => sha.toLowerCase()))],
    pulls: [...new Set(here.map(([, , number]) => Number(number)))],
  };
}
