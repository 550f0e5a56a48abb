/** What is voiced in one piece, and the seconds of quiet after it. `chapter` is the title of one that starts here. */
export type Line = { text: string; pause: number; chapter?: string };

/** Speech models lose their way in longer pieces. */
export const MAX_LINE_CHARACTERS = 400;
export const PAUSES = { clause: 0.1, sentence: 0.3, paragraph: 0.6, heading: 1 };

const SENTENCES = new Intl.Segmenter('und', { granularity: 'sentence' });
/** Unicode's rules end a sentence at any full stop before a capital. */
const ABBREVIATION = /(?:^|[\s(“"‘.])(?:Mrs?|Ms|Dr|Prof|St|Mt|Capt|Gen|Rev|Sr|Jr|vs|e\.g|i\.e|(?!I)\p{Lu})\.\s*$/u;
/** No script puts more on one letter, and normalising a long run of them takes quadratic time. */
const PILED_ACCENTS = /(\p{M}{30})\p{M}+/gu;
const SPEAKABLE = /[\p{L}\p{N}]/u;

/** Plain text as lines. A blank line ends a paragraph, and any other line break is a space. */
export function linesOf(text: string): Line[] {
  return text
    .replaceAll(/\r\n?/g, '\n')
    .split(/\n\s*\n/)
    .flatMap((paragraph) => {
      const tidy = paragraph
        .replaceAll(PILED_ACCENTS, '$1')
        .normalize()
        .replaceAll(/[\s\p{Cc}]+/gu, ' ');
      const lines = sentencesOf(tidy).flatMap((sentence) => {
        const clauses = clausesOf(sentence).filter((clause) => SPEAKABLE.test(clause));
        return endingIn(
          clauses.map((clause) => ({ text: clause, pause: PAUSES.clause })),
          PAUSES.sentence,
        );
      });
      return endingIn(lines, PAUSES.paragraph);
    });
}

export function endingIn(lines: Line[], pause: number): Line[] {
  const last = lines.at(-1);
  return last ? lines.with(-1, { ...last, pause }) : lines;
}

function sentencesOf(paragraph: string): string[] {
  const sentences: string[] = [];
  let carriesOn = false;
  for (const { segment } of SENTENCES.segment(paragraph)) {
    sentences.push((carriesOn ? sentences.pop() : '') + segment);
    carriesOn = ABBREVIATION.test(segment.slice(-12));
  }
  return sentences;
}

/** Cuts an overlong sentence after punctuation, else at a space, else between any two characters. */
function clausesOf(sentence: string): string[] {
  const clauses = [];
  let rest = sentence.trim();
  while (rest.length > MAX_LINE_CHARACTERS) {
    const room = rest.slice(0, MAX_LINE_CHARACTERS);
    const [clause = room] = /^.{100,}(?:[,;:] |[—、，；])/.exec(room) ?? /^.{100,} /.exec(room) ?? [];
    const length = clause.isWellFormed() ? clause.length : clause.length - 1;
    clauses.push(rest.slice(0, length).trim());
    rest = rest.slice(length).trimStart();
  }
  return [...clauses, rest];
}
