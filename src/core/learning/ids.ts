/** A valid protocol id that is like `wanted`, and is not taken. */
export function freeId(wanted: string, taken: readonly string[]): string {
  const stem = wanted
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, "-")
    .slice(0, 58)
    .replace(/^-|-$/g, "");
  let id = stem;
  for (let nth = 2; taken.includes(id); nth++) id = `${stem}-${nth}`;
  return id;
}
