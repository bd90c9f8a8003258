/**
 * Splits the text of a `TF_CLI_ARGS` variable into arguments. Core does that with the library go-shellwords, whose rules
 * differ from a shell's: nothing is expanded, and a backslash escapes any character, even between double quotes.
 */

const SPACES = " \t\r\n";
const QUOTES = "\"'";

/** Core ignores the text from the first of these on, unless it is quoted or escaped. */
const OPERATORS = ";&|<>";

/**
 * What opens and closes a command substitution. Core does not run the command, but keeps it within one word.
 * It takes a stray `)` as opening one too.
 */
const SUBSTITUTION_ENDS: Readonly<Record<string, string>> = { "`": "`", "(": ")", ")": ")" };

/** Core refuses some texts, such as one with an unclosed quote. It then runs nothing, so they are not checked here. */
export function splitShellWords(text: string): string[] {
  const words: string[] = [];
  // This is undefined between words, because a pair of quotes makes a word that is empty.
  let word: string | undefined;
  let isEscaped = false;
  let openQuote: string | undefined;
  let substitutionEnd: string | undefined;

  for (const character of text) {
    const extended = (word ?? "") + character;
    if (isEscaped) {
      word = extended;
      isEscaped = false;
    } else if (character === "\\" && openQuote !== "'") {
      isEscaped = true;
    } else if (character === openQuote) {
      openQuote = undefined;
    } else if (openQuote) {
      word = extended;
    } else if (QUOTES.includes(character) && substitutionEnd !== ")") {
      openQuote = character;
      word ??= "";
    } else if (substitutionEnd) {
      word = extended;
      if (character === substitutionEnd) substitutionEnd = undefined;
    } else if (SPACES.includes(character)) {
      if (word !== undefined) words.push(word);
      word = undefined;
    } else if (OPERATORS.includes(character)) {
      // A word that starts with a digit is taken for the file descriptor of a redirection, as in `2>log`.
      if (character === ">" && /^\d/.test(word ?? "")) word = undefined;
      break;
    } else {
      word = extended;
      substitutionEnd = SUBSTITUTION_ENDS[character];
    }
  }
  return word === undefined ? words : [...words, word];
}
