const CONTROLS = /(?![\t\n]|\r\n)\p{Cc}/gu;

/** A report may be printed to a terminal, which would act on the control characters in someone's words. */
export const withoutControls = (text: string) => text.replace(CONTROLS, "\ufffd");

/** The same for JSON, which can keep them. `JSON.stringify` escapes only those below the space. */
export const escapeControls = (json: string) =>
  json.replace(CONTROLS, (found) => `\\u${found.charCodeAt(0).toString(16).padStart(4, "0")}`);
