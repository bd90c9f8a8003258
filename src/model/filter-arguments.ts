/** Reads a filter from a command's arguments, from which the shell has removed the quotes around a phrase. */
import { type Filter, parseFilter } from "./filter.js";

const isUnquotedPhrase = (argument: string): boolean => /\s/.test(argument) && !argument.includes('"');

/** Turns `text:two words` back into `text:"two words"`. */
function restoreQuotes(argument: string): string {
  return isUnquotedPhrase(argument) ? argument.replace(/^([!-]?(?:[a-z]+[:=])?)(.*)$/s, '$1"$2"') : argument;
}

/** Each of several arguments is one term. A single argument is a whole filter. */
export function parseFilterArguments(args: readonly string[]): Filter {
  const [first = ""] = args;
  if (args.length > 1) return parseFilter(args.map(restoreQuotes).join(" "));
  const asTerms = parseFilter(first);
  if (!first.startsWith("text:") || !isUnquotedPhrase(first)) return asTerms;
  // The shell passes `text:"does not exist"` and `'text:does not exist'` alike, so either reading may match.
  const asPhrase = parseFilter(restoreQuotes(first));
  return (call, recording) => asPhrase(call, recording) || asTerms(call, recording);
}
