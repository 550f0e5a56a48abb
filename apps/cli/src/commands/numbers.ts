import { InvalidArgumentError } from 'commander';

export function decimal(text: string): number {
  if (!/^-?\d+(\.\d+)?$/.test(text)) throw new InvalidArgumentError('Give a number.');
  return Number(text);
}

/** A parser for a flag that takes a whole number. */
export function wholeNumber(what: string, min = 0, max = Infinity) {
  return (text: string): number => {
    if (!/^\d+$/.test(text) || Number(text) < min || Number(text) > max)
      throw new InvalidArgumentError(`Give ${what}.`);
    return Number(text);
  };
}
