export function isSource(path: string): boolean {
  return /\.([cm]?[jt]sx?|pyi?|go|rs|java)$/.test(path);
}
