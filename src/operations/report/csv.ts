import { stringify } from "csv-stringify/sync";
import { withoutControls } from "./controls.js";

// A spreadsheet that splits on semicolons or tabs would start a cell inside someone's words.
const INNER_FORMULA = /([;\t\r\n][\s"]{0,20})([=+\-@＝＋－＠])/g;

/** Some lines of a table. The `first` get the header and a byte order mark, without which Excel does not read UTF-8. */
export function csvLines(columns: readonly string[], records: object[], first: boolean): string {
  const text = stringify(records, {
    ...{ columns, header: first, bom: first, record_delimiter: "windows" },
    ...{ escape_formulas: true, quoted_string: true },
  });
  return withoutControls(text).replace(INNER_FORMULA, "$1'$2");
}
