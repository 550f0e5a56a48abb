import { InvalidArgumentError } from 'commander';

/** A parser for a flag that takes a whole number. */
export function wholeNumber(what: string, min = 0, max = Infinity) {
  return (text: string): number => {
    if (!/^\d+$/.test(text) || Number(text) < min || Number(text) > max)
      throw new InvalidArgumentError(`Give ${what}.`);
    return Number(text);
  };
}
